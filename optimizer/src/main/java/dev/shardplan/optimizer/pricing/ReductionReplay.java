package dev.shardplan.optimizer.pricing;

import static dev.shardplan.algebra.Immutables.mapAll;

import com.google.common.collect.Sets;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.function.KeyFilters;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.cost.CostModel;
import dev.shardplan.optimizer.distribution.Candidate;
import dev.shardplan.optimizer.distribution.Distribution;
import dev.shardplan.optimizer.distribution.Output;
import dev.shardplan.optimizer.distribution.Planning;
import dev.shardplan.optimizer.planner.AggregatePlanner;
import dev.shardplan.optimizer.planner.KeyReducer;
import dev.shardplan.optimizer.planner.Reductions;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Puts a plan's reductions back, from the top down as they were made: how many keys one finds
 * depends on what those before it have left.
 */
final class ReductionReplay {
  /** A reduction that is back in, with what its collector reads and finds. */
  private record Replayed(Reduction reduction, Output collected, double keys) {}

  private final PlanTree tree;
  private final Rebuilder operators;
  private final Planning planning;
  private final CostModel model;

  /** By their semi joins. */
  private final Map<PhysicalNode, Replayed> replayed = new IdentityHashMap<>();

  private final Set<PhysicalNode> detoursTaken = Sets.newIdentityHashSet();
  private final Map<PhysicalNode, Double> reducedRows = new IdentityHashMap<>();
  private final Map<PhysicalNode, Candidate> built = new IdentityHashMap<>();

  ReductionReplay(PlanTree tree, Rebuilder operators, Planning planning) {
    this.tree = tree;
    this.operators = operators;
    this.planning = planning;
    this.model = planning.model();
  }

  /** The whole plan. */
  Candidate replay() {
    tree.reductions().forEach(this::replay);
    return build(tree.root());
  }

  private void replay(Reduction reduction) {
    Candidate source = build(reduction.origin());
    Reductions.Overlap overlap =
        Reductions.overlap(
            source, reduction.key(), reduction.target(), planning, operators::originOf);
    double fraction =
        reduction.usesBloomFilter()
            ? KeyReducer.withFalsePositives(overlap.fraction())
            : overlap.fraction();
    for (PhysicalNode node : reduction.path()) {
      if (!PlanTree.isTest(node) || replayed.containsKey(node)) {
        reduce(node, fraction);
      }
    }
    reduce(reduction.test(), fraction);
    replayed.put(
        reduction.test(),
        new Replayed(reduction, KeyReducer.justKeys(source, reduction.key()), overlap.keys()));
    detoursTaken.add(reduction.origin());
    built.clear();
  }

  private void reduce(PhysicalNode node, double fraction) {
    // A detour has the rows of what it keeps.
    if (!tree.isDetour(node) && !tree.keepsForKeys(node)) {
      reducedRows.put(node, Math.max(1, build(node).output().rows() * fraction));
    }
  }

  private Candidate build(PhysicalNode node) {
    Candidate candidate = built.get(node);
    if (candidate == null) {
      candidate = buildAnew(node);
      built.put(node, candidate);
    }
    return candidate;
  }

  private Candidate buildAnew(PhysicalNode node) {
    if (PlanTree.isTest(node)) {
      Replayed reduction = replayed.get(node);
      return reduction == null ? build(node.input()) : test(node, reduction);
    }
    List<PhysicalNode> sources = tree.sourcesOf(node);
    if (tree.isDetour(node)) {
      Candidate temp = build(sources.get(0));
      return detoursTaken.contains(node)
          ? temp.readAs(node.columns(), node.columns(), outputOf(node, temp.output()), model)
          : temp.input();
    }
    if (tree.keepsForKeys(node)) {
      return build(node.input()).keptAs(((Operator.Temp) node.operator()).name(), model);
    }
    Candidate unreduced = operators.rebuild(node).candidate();
    return unreduced.with(mapAll(sources, this::build), outputOf(node, unreduced.output()));
  }

  private Output outputOf(PhysicalNode node, Output unreduced) {
    Double rows = reducedRows.get(node);
    return rows == null && node.columns().equals(unreduced.columns())
        ? unreduced
        : new Output(node.columns(), rows == null ? unreduced.rows() : rows, unreduced.width());
  }

  private Candidate test(PhysicalNode node, Replayed reduction) {
    Candidate rows = build(node.input());
    Operator.Join test = (Operator.Join) node.operator();
    return new Candidate(
        test,
        List.of(rows, collecting(node.inputs().get(1), reduction)),
        outputOf(node, rows.output()),
        rows.distribution(),
        KeyReducer.testPrice(rows.spread(), test, model));
  }

  /** An operator on the way from a reduction's collector to its test. */
  private Candidate collecting(PhysicalNode node, Replayed reduction) {
    List<PhysicalNode> sources = tree.sourcesOf(node);
    if (node.operator() instanceof Operator.Receive) {
      return operators
          .places()
          .received(
              collecting(sources.get(0).input(), reduction),
              (Operator.Send) sources.get(0).operator());
    }
    if (node.operator() instanceof Operator.Aggregate grouping) {
      Candidate rows = collecting(node.input(), reduction);
      return AggregatePlanner.group(
          rows, grouping, groups(node, grouping, rows, reduction.keys), model);
    }
    if (node.operator() instanceof Operator.TempScan reader) {
      return build(sources.get(0))
          .readAs(reader.outputs(), reader.sources(), reduction.collected, model);
    }
    Candidate scan = operators.rebuild(node).candidate();
    Distribution asOrigin =
        Distribution.of(operators.rebuild(reduction.reduction.origin()).candidate().layout());
    return new Candidate(
        scan.operator(),
        List.of(),
        reduction.collected,
        operators.places().on(node.machines(), asOrigin),
        scan.price());
  }

  /** Each machine gives its distinct keys, or one filter of the size that the plan asks for. */
  private static Output groups(
      PhysicalNode node, Operator.Aggregate grouping, Candidate rows, double keys) {
    int machines = rows.spread().machines().size();
    Output in = rows.output();
    if (grouping.calls().isEmpty()) {
      return new Output(node.columns(), Math.min(in.rows(), keys * machines), in.width());
    }
    AggregateCall call = grouping.calls().get(0);
    boolean isSized =
        call.function() == KeyFilters.BUILD && call.arguments().get(1) instanceof Literal;
    Object size = isSized ? ((Literal) call.arguments().get(1)).value() : null;
    return new Output(
        node.columns(),
        machines,
        size instanceof Long expected ? KeyFilters.bytesFor(expected.doubleValue()) : in.width());
  }
}
