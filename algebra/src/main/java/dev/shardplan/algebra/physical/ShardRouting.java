package dev.shardplan.algebra.physical;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Narrows a plan to the shards that its constants leave, without planning it again. A plan for all
 * shards stays right when some of them turn out to have nothing to do.
 *
 * <pre>
 * Limit             on m-1             Limit     on m-7
 *   Gather                               Scan    of shard 6
 *     Scan id = $1  on m-1..16   =>
 * </pre>
 */
public final class ShardRouting {
  private final Plan plan;
  private final List<PhysicalNode> roots = new ArrayList<>();
  private final IdentityHashMap<PhysicalNode, Origin> origins = new IdentityHashMap<>(8);

  private ShardRouting(Plan plan) {
    this.plan = plan;
  }

  /** The plan with each operator changed by the function, and routed by what that gives. */
  public static Plan of(Plan plan, UnaryOperator<Operator> change) {
    ShardRouting routing = new ShardRouting(plan);
    boolean hasShrunk = false;
    for (Fragment fragment : plan.fragments()) {
      if (fragment == plan.result()) {
        routing.addResult(fragment, change, hasShrunk);
      } else {
        hasShrunk = routing.add(fragment, change);
      }
    }
    Plan routed = routing.finished();
    return routed.result().root().operator() instanceof Sink.Write write
        ? routing.narrowed(write, writtenBy(routed))
        : routed;
  }

  /** The plan with each operator changed by the function, on the machines that it has. */
  static Plan unrouted(Plan plan, UnaryOperator<Operator> change) {
    ShardRouting routing = new ShardRouting(plan);
    for (Fragment fragment : plan.fragments()) {
      routing.roots.add(
          fragment.rewrite(
              (node, inputs) ->
                  routing.replacing(node, node.with(change.apply(node.operator()), inputs))));
    }
    return routing.finished();
  }

  /** Says whether the fragment now runs on fewer machines. */
  @CanIgnoreReturnValue
  private boolean add(Fragment fragment, UnaryOperator<Operator> change) {
    List<Operator.Scan> sharded = new ArrayList<>(2);
    PhysicalNode root =
        fragment.rewrite(
            (node, inputs) -> {
              Operator operator = change.apply(node.operator());
              if (operator instanceof Operator.Scan scan && scan.table().shardCount() > 1) {
                sharded.add(
                    operator == node.operator()
                        ? scan
                        : pruned(scan, scan.table().shardsRead(scan.positions(), scan.filter())));
                operator = sharded.get(sharded.size() - 1);
              }
              return replacing(node, node.with(operator, inputs));
            });
    Set<String> readers = new HashSet<>();
    sharded.forEach(scan -> scan.shards().forEach(read -> readers.add(read.machine())));
    boolean shrinks =
        !readers.isEmpty() && readers.size() < root.machines().size() && canShrink(root);
    roots.add(shrinks ? onlyOn(keepIf(root.machines(), readers::contains), root) : root);
    return shrinks;
  }

  /** One shard is always left, since a grouping that runs in it gives a row even from none. */
  static Operator.Scan pruned(Operator.Scan scan, @Nullable BitSet shards) {
    if (shards == null || scan.shards().isEmpty()) {
      return scan;
    }
    ImmutableList<Operator.ShardRead> left =
        keepIf(scan.shards(), read -> shards.get(read.shard()));
    return scan.withShards(left.isEmpty() ? scan.shards().subList(0, 1) : left);
  }

  /**
   * Whether a machine that reads no shard gives nothing of use. All else that it has must be a copy
   * of what the others have.
   */
  private boolean canShrink(PhysicalNode root) {
    return Iterables.all(
        new Fragment(0, root).nodes(),
        node ->
            node.operator() instanceof Operator.Receive receive
                ? sendOf(receive).routing() == Operator.Routing.BROADCAST
                : node.operator() instanceof Operator.Scan
                    || node.operator() instanceof Operator.InlineRows
                    || node.operator() instanceof Operator.Join
                    || node.operator() instanceof Operator.Pushed
                    || node.operator() instanceof LimitOperator.FirstShards
                    || node.operator() instanceof Operator.Send
                    || node.operator() instanceof Sink.Write
                    || runsAnywhere(node.operator()));
  }

  private static boolean runsAnywhere(Operator operator) {
    return operator instanceof Operator.Filter
        || operator instanceof Operator.Project
        || operator instanceof Operator.Aggregate
        || operator instanceof Operator.Window
        || operator instanceof Operator.Sort
        || operator instanceof Operator.Limit
        || operator instanceof LimitOperator.GenericLimit
        || operator instanceof LimitOperator.GroupLimit
        || operator instanceof CallOperator.Generate;
  }

  private Operator.Send sendOf(Operator.Receive receive) {
    return (Operator.Send) roots.get(receive.fragment()).operator();
  }

  private PhysicalNode onlyOn(ImmutableList<String> machines, PhysicalNode root) {
    return new Fragment(0, root)
        .rewrite(
            (node, inputs) -> {
              Operator operator = node.operator();
              if (operator instanceof Operator.Scan scan && scan.table().shardCount() == 1) {
                operator = scan.withShards(heldBy(machines, scan.shards()));
              } else if (operator instanceof Sink.Write write) {
                operator = write.withCopies(heldBy(machines, write.copies()));
              } else if (operator instanceof Operator.Receive receive) {
                PhysicalNode sender = roots.get(receive.fragment());
                roots.set(
                    receive.fragment(),
                    sender.with(sendOf(receive).withTargets(machines), sender.inputs()));
              }
              return moved(node, operator, inputs, machines);
            });
  }

  private static ImmutableList<Operator.ShardRead> heldBy(
      List<String> machines, List<Operator.ShardRead> copies) {
    return keepIf(copies, copy -> machines.contains(copy.machine()));
  }

  /** A result that is gathered from one machine is finished there instead. */
  private void addResult(Fragment result, UnaryOperator<Operator> change, boolean hasSenderShrunk) {
    add(result, change);
    int last = roots.size() - 1;
    PhysicalNode leaf = roots.get(last);
    while (runsAnywhere(leaf.operator())) {
      leaf = leaf.input();
    }
    if (hasSenderShrunk
        && leaf.operator() instanceof Operator.Receive receive
        && receive.fragment() == last - 1
        && roots.get(last - 1).machines().size() == 1) {
      PhysicalNode rows = roots.get(last - 1).input();
      roots.set(
          last - 1,
          new Fragment(last, roots.remove(last))
              .rewrite(
                  (node, inputs) ->
                      inputs.isEmpty()
                          ? rows
                          : moved(node, node.operator(), inputs, rows.machines())));
    }
  }

  private PhysicalNode moved(
      PhysicalNode node,
      Operator operator,
      ImmutableList<PhysicalNode> inputs,
      ImmutableList<String> machines) {
    PhysicalNode moved =
        new PhysicalNode(operator, inputs, node.columns(), machines, node.estimate());
    Origin origin = origins.remove(node);
    if (origin != null) {
      origins.put(moved, origin);
    }
    return moved;
  }

  private PhysicalNode replacing(PhysicalNode node, PhysicalNode other) {
    Origin origin = plan.origins().originOf(node);
    if (origin != Origin.Step.OWN) {
      origins.put(other, origin);
    }
    return other;
  }

  private Plan finished() {
    ImmutableList.Builder<Fragment> numbered = ImmutableList.builderWithExpectedSize(roots.size());
    for (int id = 0; id < roots.size(); id++) {
      numbered.add(new Fragment(id, roots.get(id)));
    }
    ImmutableList<Fragment> fragments = numbered.build();
    return new Plan(
        fragments,
        plan.outputs(),
        plan.estimate(),
        plan.planning(),
        plan.assumptions(),
        plan.origins().areOf(plan) ? new Origins(fragments, origins) : Origins.UNKNOWN);
  }

  /** The plan of a write that lists only the copies of some shards, and sends only to those. */
  private Plan narrowed(Sink.Write write, @Nullable BitSet shards) {
    ImmutableList<Operator.ShardRead> copies =
        keepIf(write.copies(), copy -> shards == null || shards.get(copy.shard()));
    int last = roots.size() - 1;
    PhysicalNode root = roots.get(last);
    if (!copies.isEmpty() && copies.size() < write.copies().size()) {
      root = root.with(write.withCopies(copies), root.inputs());
      Set<String> holders = Set.copyOf(mapAll(copies, Operator.ShardRead::machine));
      roots.set(
          last,
          root.input().operator() instanceof Operator.Receive
              ? onlyOn(keepIf(root.machines(), holders::contains), root)
              : root);
    }
    return finished();
  }

  /** The shards that the plan of a write can change, or null for all. */
  public static @Nullable BitSet writtenBy(Plan plan) {
    Sink.Write write = (Sink.Write) plan.result().root().operator();
    if (write.shardKey().isEmpty()) {
      return null;
    }
    for (PhysicalNode node : plan.nodes()) {
      // An insert may take its key from the side that a join pads.
      if (node.operator() instanceof Operator.Scan scan
          && !Sink.Write.INSERT.equals(
              write.action() instanceof Literal action ? action.value() : null)
          && write.takesFrom(scan, write.shardKey())) {
        return scan.table().shardsRead(scan.positions(), scan.filter());
      }
    }
    return write.action() instanceof Literal && write.mayInsert()
        ? ofListedRows(
            plan,
            write.table(),
            plan.result().root().input(),
            mapAll(write.shardKey(), position -> requireNonNull(write.row().get(position))))
        : null;
  }

  /** The shards of the rows that an insert lists, if their keys are constants. */
  private static @Nullable BitSet ofListedRows(
      Plan plan, Table table, PhysicalNode node, List<Expression> key) {
    Operator operator = node.operator();
    if (operator instanceof Operator.InlineRows listed) {
      return ofRows(table, listed, key);
    }
    if (operator instanceof Operator.Union union) {
      BitSet shards = new BitSet();
      for (int i = 0; i < node.inputs().size(); i++) {
        List<Column> own = union.sources().get(i);
        Map<Column, Column> sources =
            Maps.toMap(union.outputs(), output -> own.get(union.outputs().indexOf(output)));
        BitSet more =
            ofListedRows(
                plan, table, node.inputs().get(i), mapAll(key, part -> part.substitute(sources)));
        if (more == null) {
          return null;
        }
        shards.or(more);
      }
      return shards;
    }
    if (operator instanceof Operator.Project project) {
      Map<Column, Expression> values = Assignment.asMap(project.assignments());
      return ofListedRows(plan, table, node.input(), mapAll(key, part -> part.substitute(values)));
    }
    return operator instanceof Operator.Receive || operator instanceof Operator.Send
        ? ofListedRows(plan, table, plan.sourcesOf(node).get(0), key)
        : null;
  }

  private static @Nullable BitSet ofRows(
      Table table, Operator.InlineRows listed, List<Expression> key) {
    BitSet shards = new BitSet();
    for (List<Literal> row : listed.rows()) {
      Map<Column, Literal> values = new HashMap<>();
      Streams.forEachPair(listed.header().stream(), row.stream(), values::put);
      List<Optional<Literal>> constants =
          mapAll(key, part -> Evaluator.constant(part.substitute(values)));
      if (Iterables.any(constants, Optional::isEmpty)) {
        return null;
      }
      shards.set(
          table.shardOf(constants.stream().map(part -> part.orElseThrow().value()).toList()));
    }
    return shards;
  }
}
