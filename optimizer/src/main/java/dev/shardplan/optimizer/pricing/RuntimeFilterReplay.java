package dev.shardplan.optimizer.pricing;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Sets;
import dev.shardplan.algebra.check.RuntimeFilterLink;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.function.KeyFilters;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Origin;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.optimizer.distribution.Distribution;
import dev.shardplan.optimizer.physical.Candidate;
import dev.shardplan.optimizer.physical.Output;
import dev.shardplan.optimizer.physical.Pricer;
import dev.shardplan.optimizer.runtimefilter.RuntimeFilterBuilder;
import dev.shardplan.optimizer.runtimefilter.RuntimeFilters;
import dev.shardplan.optimizer.runtimefilter.RuntimePruning;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Puts a plan's runtime filters back, from the top down as they were made: how many keys one finds
 * depends on what those before it have left.
 */
final class RuntimeFilterReplay {
  /**
   * A filter that is back in, with the rows that its keys are collected from, and how many it
   * finds.
   */
  private record Replayed(Candidate source, Output collected, double keys) {}

  private final Plan plan;
  private final PlanEstimator operators;
  private final Pricer pricer;

  /** By their semi joins. */
  private final Map<PhysicalNode, Replayed> replayed = new IdentityHashMap<>();

  private final Set<PhysicalNode> sources = Sets.newIdentityHashSet();
  private final Map<PhysicalNode, Double> reducedRows = new IdentityHashMap<>();
  private final Map<PhysicalNode, Candidate> prunedScans = new IdentityHashMap<>();
  private final Map<PhysicalNode, Candidate> built = new IdentityHashMap<>();

  private RuntimeFilterReplay(Plan plan, PlanEstimator operators) {
    this.plan = plan;
    this.operators = operators;
    this.pricer = operators.planning.pricer();
  }

  /** The whole plan. */
  static Candidate of(Plan plan, PlanEstimator operators) {
    List<RuntimeFilterLink> links = RuntimeFilterLink.allOf(plan, operators.origins);
    operators.estimateAll(plan);
    RuntimeFilterReplay replay = new RuntimeFilterReplay(plan, operators);
    links.forEach(replay::replay);
    keepIf(plan.nodes(), node -> operators.origins.originOf(node) instanceof Origin.Join)
        .forEach(replay::build);
    return replay.build(plan.result().root());
  }

  private void replay(RuntimeFilterLink link) {
    Candidate source = build(link.source());
    Optional<Comparison> test = RuntimePruning.testOf((Operator.Join) link.test().operator());
    RuntimeFilters.Overlap overlap =
        RuntimeFilters.overlap(
            source,
            link.key(),
            test.orElse(Comparison.equal(link.target(), link.key())),
            operators.planning,
            operators::originOf);

    double fraction =
        test.isEmpty()
            ? RuntimeFilterBuilder.withFalsePositives(overlap.fraction())
            : overlap.fraction();
    for (PhysicalNode node : link.path()) {
      // A temp that is kept for its keys, and its reader, have the rows of what is kept.
      boolean hasOwnRows =
          node.isRuntimeFilter()
              ? replayed.containsKey(node)
              : !(node.operator() instanceof Operator.Temp || isKept(node));
      if (hasOwnRows) {
        reduce(node, fraction);
      }
    }
    reduce(link.test(), fraction);
    PhysicalNode below = link.test().input();
    // Filters that are not back in yet were put between the two later.
    while (below.isRuntimeFilter() && !replayed.containsKey(below)) {
      below = below.input();
    }
    if (test.isPresent() && below.operator() instanceof Operator.Scan) {
      prunedScans.put(
          below,
          RuntimePruning.apply(
              build(below), test.get(), overlap.keys(), fraction, operators.planning.engine()));
    }
    replayed.put(
        link.test(),
        new Replayed(source, RuntimeFilterBuilder.justKeys(source, link.key()), overlap.keys()));
    sources.add(link.source());
    built.clear();
  }

  private boolean isKept(PhysicalNode node) {
    return operators.origins.originOf(node) == Origin.Step.KEPT_FOR_KEYS;
  }

  private void reduce(PhysicalNode node, double fraction) {
    reducedRows.put(node, Math.max(1, build(node).output().rows() * fraction));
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
    List<PhysicalNode> inputs = plan.sourcesOf(node);
    if (node.isRuntimeFilter()) {
      Candidate rows = build(node.input());
      Replayed filter = replayed.get(node);
      return filter == null
          ? rows
          : derive(node, List.of(rows, collecting(inputs.get(1), filter)), rows.output());
    }
    if (isKept(node)) {
      Candidate temp = build(inputs.get(0));
      return sources.contains(node) ? derive(node, List.of(temp), temp.output()) : temp.input();
    }
    if (node.operator() instanceof Operator.Temp) {
      Candidate rows = build(node.input());
      return derive(
          node, List.of(rows), operators.of(node.input()).with(rows).narrowedTo(node.columns()));
    }
    Candidate unfiltered = prunedScans.getOrDefault(node, operators.of(node).candidate());
    return unfiltered.with(mapAll(inputs, this::build), outputOf(node, unfiltered.output()));
  }

  private Candidate derive(PhysicalNode node, List<Candidate> inputs, Output size) {
    return pricer.derive(node, inputs, outputOf(node, size), operators.origins.originOf(node));
  }

  private Output outputOf(PhysicalNode node, Output size) {
    return new Output(node.columns(), reducedRows.getOrDefault(node, size.rows()), size.width());
  }

  /** An operator on the way from a filter's collector to its test. */
  private Candidate collecting(PhysicalNode node, Replayed filter) {
    if (node.operator() instanceof Operator.Scan
        || node.operator() instanceof Operator.InlineRows) {
      return operators
          .of(node)
          .candidate()
          .with(
              filter.collected,
              pricer.topology().on(node.machines(), Distribution.of(filter.source.partitioning())));
    }
    PhysicalNode input = plan.sourcesOf(node).get(0);
    if (node.operator() instanceof Operator.TempScan) {
      return derive(node, List.of(build(input)), filter.collected);
    }
    Candidate rows = collecting(input, filter);
    return derive(
        node,
        List.of(rows),
        node.operator() instanceof Operator.Aggregate grouping
            ? groups(grouping, rows, filter.keys)
            : rows.output());
  }

  /** Each machine gives its distinct keys, or one filter of the size that the plan asks for. */
  private static Output groups(Operator.Aggregate grouping, Candidate rows, double keys) {
    int machines = rows.spread().machines().size();
    Output in = rows.output();
    if (grouping.calls().isEmpty()) {
      return in.withRows(Math.min(in.rows(), keys * machines));
    }
    AggregateCall call = grouping.calls().get(0);
    double bytes =
        call.function() == KeyFilters.BUILD
                && call.arguments().get(1) instanceof Literal size
                && size.value() instanceof Long expected
            ? KeyFilters.bytesFor(expected.doubleValue())
            : in.width();
    return new Output(in.columns(), machines, bytes);
  }
}
