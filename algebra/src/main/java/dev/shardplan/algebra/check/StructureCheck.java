package dev.shardplan.algebra.check;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import dev.shardplan.algebra.InvalidPlanException;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.expression.WindowCall;
import dev.shardplan.algebra.logical.ForeignOperator;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.logical.Recursion;
import dev.shardplan.algebra.physical.CallOperator;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.LimitOperator;
import dev.shardplan.algebra.physical.LoopOperator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.physical.Sink;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Checks that fragments fit together, and that each operator has the columns that it uses. An
 * executor that ran a plan which fails this could lose rows unseen.
 */
public final class StructureCheck {
  private final Plan plan;
  private final Set<Recursion.Label> labels = new HashSet<>();

  /** Those whose loops are yet to come. */
  private final ListMultimap<Recursion.Label, PhysicalNode> workingScans =
      ArrayListMultimap.create();

  private StructureCheck(Plan plan) {
    this.plan = plan;
  }

  public static void check(Plan plan) {
    if (plan.fragments().isEmpty()) {
      throw new InvalidPlanException("a plan needs a fragment");
    }
    StructureCheck check = new StructureCheck(plan);
    for (int id = 0; id < plan.fragments().size(); id++) {
      Fragment fragment = plan.fragments().get(id);
      new Rules(fragment, fragment.root())
          .require(fragment.id() == id, "fragments are numbered from 0, in order");
      fragment.nodes().forEach(node -> check.node(new Rules(fragment, node)));
    }
    Rules result = new Rules(plan.result(), plan.result().root());
    result.require(check.workingScans.isEmpty(), "a working table is read outside its loop");
    result.require(
        plan.result().machines().size() == 1 || plan.result().root().operator() instanceof Sink,
        "the result must be on one machine");
    result.require(
        plan.result()
            .root()
            .columns()
            .containsAll(mapAll(plan.outputs(), LogicalPlan.Output::column)),
        "the result lacks an output column");
  }

  private void node(Rules rules) {
    PhysicalNode node = rules.node();
    Operator operator = node.operator();
    boolean endsFragment = operator instanceof Operator.Send || operator instanceof Operator.Temp;
    rules.require(
        endsFragment == (node == rules.fragment().root() && rules.fragment() != plan.result()),
        "each fragment but the last ends in a send or a temp, and they stand nowhere else");
    rules.require(
        node.inputs().size() == inputCount(operator)
            || (operator instanceof CallOperator.Foreign foreign
                && foreign.operator().scope() == ForeignOperator.Scope.ALL),
        "wrong number of inputs");
    for (PhysicalNode input : node.inputs()) {
      rules.require(
          operator instanceof Operator.Union
              ? node.machines().equals(input.machines())
                  || ImmutableSet.copyOf(node.machines()).containsAll(input.machines())
              : node.machines().equals(input.machines()),
          "an input runs on other machines, with no send between");
    }
    rules.require(
        !(operator instanceof Sink) || node == plan.result().root(),
        "a write or a store stands only at the end of a plan");
    parts(rules);
    Set<Column> readable = new HashSet<>();
    node.inputs().forEach(input -> readable.addAll(input.columns()));
    if (operator instanceof Operator.Scan scan) {
      readable.addAll(scan.positions().keySet());
    }
    for (Expression expression : operator.expressions()) {
      if (!expression.readsOnly(readable)) {
        throw rules.broken(expression + " reads a column that no input has");
      }
    }
    rules.require(
        available(rules, readable).containsAll(node.columns()),
        "it gives a column that it does not have");
  }

  /** Checks that the operator's own parts agree with each other. */
  private static void parts(Rules rules) {
    Operator operator = rules.node().operator();
    if (operator instanceof Operator.Scan scan) {
      rules.require(
          ImmutableSet.copyOf(rules.node().machines())
              .containsAll(mapAll(scan.shards(), Operator.ShardRead::machine)),
          "a shard is read outside the scan's machines");
      rules.require(
          rules
              .node()
              .columns()
              .containsAll(concat(scan.lookupKeys(), SortKey.columnsOf(scan.sortedBy()))),
          "a scan gives the columns that it is looked up or sorted by");
    } else if (operator instanceof Sink.Write write) {
      rules.require(
          ImmutableSet.copyOf(rules.node().machines())
              .containsAll(mapAll(write.copies(), Operator.ShardRead::machine)),
          "a copy is written outside the write's machines");
      rules.require(
          write.row().keySet().containsAll(concat(write.key(), write.shardKey())),
          "a write has a value for each column of its key and its shard key");
    } else if (operator instanceof Sink.Store store) {
      rules.require(
          Set.copyOf(store.shards()).equals(Set.copyOf(rules.node().machines())),
          "rows are stored on just the machines that have them");
    } else if (operator instanceof Operator.Send send) {
      rules.require(
          switch (send.routing()) {
            case HASH -> !send.keys().isEmpty() && !send.targets().isEmpty();
            case BROADCAST -> !send.targets().isEmpty();
            case GATHER, ORDERED_GATHER -> send.targets().size() == 1;
          },
          "a send needs a target, a hash send a key, and a gather just one target");
      rules.require(
          send.table() == null
              ? !send.toCopies()
              : send.routing() == Operator.Routing.HASH
                  && send.heavy() == null
                  && (send.toCopies() || send.targets().size() == send.table().shardCount()),
          "a send to the shards of a table is a hash send, with a target for each");
    } else if (operator instanceof LimitOperator.FirstShards) {
      rules.require(
          rules.node().input().operator() instanceof Operator.Scan, "only a scan has first shards");
    } else if (operator instanceof Operator.Union union) {
      rules.require(
          union.sources().stream().allMatch(sources -> sources.size() == union.outputs().size()),
          "a union needs a source for each output");
    }
  }

  private static int inputCount(Operator operator) {
    boolean isLeaf =
        operator instanceof Operator.Scan
            || operator instanceof Operator.InlineRows
            || operator instanceof Operator.Receive
            || operator instanceof Operator.TempScan
            || operator instanceof LoopOperator.WorkingScan;
    return isLeaf
        ? 0
        : operator instanceof Operator.Union union
            ? union.sources().size()
            : operator instanceof Operator.Join || operator instanceof LoopOperator.Loop ? 2 : 1;
  }

  private Collection<Column> available(Rules rules, Set<Column> readable) {
    PhysicalNode node = rules.node();
    Operator operator = node.operator();
    if (operator instanceof Operator.InlineRows rows) {
      return rows.header();
    }
    if (operator instanceof Operator.Project project) {
      return concat(readable, mapAll(project.assignments(), Assignment::column));
    }
    if (operator instanceof Operator.Window window) {
      return concat(readable, mapAll(window.calls(), WindowCall::column));
    }
    if (operator instanceof Operator.Aggregate aggregate) {
      return concat(aggregate.keys(), mapAll(aggregate.calls(), AggregateCall::column));
    }
    if (operator instanceof Operator.Union union) {
      return union.outputs();
    }
    if (operator instanceof CallOperator.Generate generate) {
      return concat(readable, generate.call().results());
    }
    if (operator instanceof LoopOperator.Loop loop) {
      return loop(rules, loop);
    }
    if (operator instanceof LoopOperator.WorkingScan scan) {
      rules.require(
          scan.outputs().containsAll(scan.keys())
              && Set.copyOf(scan.buckets()).equals(Set.copyOf(node.machines()))
              && (!scan.keys().isEmpty() || scan.buckets().size() == 1),
          "a working table lies on one machine, or is hashed on its own columns");
      workingScans.put(scan.label(), node);
      return scan.outputs();
    }
    if (operator instanceof CallOperator.Foreign foreign) {
      return concat(foreign.isPerRow() ? readable : foreign.keys(), foreign.results());
    }
    if (operator instanceof Operator.Join join) {
      return join(rules, join, readable);
    }
    if (operator instanceof Operator.Receive receive) {
      PhysicalNode sender = earlier(rules, receive.fragment());
      rules.require(
          sender.operator() instanceof Operator.Send send
              && Set.copyOf(send.targets()).equals(Set.copyOf(node.machines())),
          "a receive runs on just the machines that a send names");

      return sender.columns();
    }
    if (operator instanceof Operator.TempScan scan) {
      PhysicalNode temp = earlier(rules, scan.fragment());
      rules.require(
          temp.operator() instanceof Operator.Temp && temp.machines().equals(node.machines()),
          "a temp is read on just the machines that hold it");
      rules.require(
          temp.columns().containsAll(scan.sources())
              && scan.sources().size() == scan.outputs().size(),
          "it reads a column that the temp lacks");

      return scan.outputs();
    }
    return readable;
  }

  private Collection<Column> loop(Rules rules, LoopOperator.Loop loop) {
    PhysicalNode node = rules.node();
    List<Column> outputs = loop.union().outputs();
    rules.require(labels.add(loop.label()), "two loops have one name");
    rules.require(
        loop.union().sources().size() == 2
            && Iterables.all(loop.union().sources(), sources -> sources.size() == outputs.size()),
        "a loop needs two sources for each output");
    rules.require(
        !plan.workingTablesOf(node.input()).contains(loop.label()),
        "only the step of a loop reads its working table");
    for (PhysicalNode scan : workingScans.removeAll(loop.label())) {
      rules.require(
          scan.machines().equals(node.machines())
              && ((LoopOperator.WorkingScan) scan.operator()).outputs().size() == outputs.size(),
          "a working table has the machines and the columns of its loop");
    }
    return outputs;
  }

  private static Collection<Column> join(Rules rules, Operator.Join join, Set<Column> readable) {
    Set<Column> left = Set.copyOf(rules.node().input().columns());
    rules.require(
        join.keys().stream()
            .allMatch(key -> key.left().readsOnly(left) && !key.right().readsAny(left)),
        "each side of a key reads only its own input");
    rules.require(
        join.algorithm() != Operator.JoinAlgorithm.MERGE || !join.keys().isEmpty(),
        "a merge join needs a key");
    rules.require(
        join.algorithm() != Operator.JoinAlgorithm.HASH
            || !join.keys().isEmpty()
            || (join.test() instanceof Comparison test && test.isEquality()),
        "a hash join needs a key, or an equality as its test");
    if (join.algorithm() == Operator.JoinAlgorithm.LOOKUP) {
      List<Expression> keys =
          mapAll(keepIf(join.keys(), key -> !key.nullsMatch()), key -> key.on(join.build()));
      rules.require(
          join.build().of(rules.node().inputs()).operator() instanceof Operator.Scan scan
              && !scan.lookupKeys().isEmpty()
              && keys.containsAll(scan.lookupKeys())
              && !scan.filter().isVolatile(),
          "a lookup join stands on a scan that is looked up by its keys");
      rules.require(
          join.build().canBeLookedUpIn(join.kind()),
          "it would lose the rows of the table that are not looked up");
    }
    rules.require(
        (join.mark() != null) == (join.kind() == JoinKind.MARK),
        "a mark join, and no other, has a mark");
    return join.kind().keepsRight()
        ? readable
        : join.mark() == null ? left : concat(left, List.of(join.mark()));
  }

  private PhysicalNode earlier(Rules rules, int fragment) {
    rules.require(
        fragment >= 0 && fragment < rules.fragment().id(), "a fragment reads only earlier ones");
    return plan.fragments().get(fragment).root();
  }
}
