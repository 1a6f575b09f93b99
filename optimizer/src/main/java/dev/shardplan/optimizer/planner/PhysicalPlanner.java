package dev.shardplan.optimizer.planner;

import static dev.shardplan.algebra.Immutables.concat;
import static dev.shardplan.algebra.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.logical.Rename;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.rows.RowEstimator;
import dev.shardplan.optimizer.distribution.Candidate;
import dev.shardplan.optimizer.distribution.Candidates;
import dev.shardplan.optimizer.distribution.Planning;
import dev.shardplan.optimizer.distribution.Sites;
import dev.shardplan.optimizer.distribution.Topology;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Finds the cheapest fragments for one rewritten plan. */
public final class PhysicalPlanner {
  private final Topology topology;
  private final RowEstimator estimator;
  private final CostModel model;
  private final int budget;

  public PhysicalPlanner(Topology topology, RowEstimator estimator, CostModel model, int budget) {
    this.topology = topology;
    this.estimator = estimator;
    this.model = model;
    this.budget = budget;
  }

  /** The plan, with no planning time yet. */
  public Plan plan(LogicalPlan rewritten) {
    Map<Scan, TableRead> reads = new LinkedHashMap<>();
    Map<LogicalNode, Set<Column>> tempColumns = new HashMap<>();
    survey(rewritten.root(), reads, tempColumns);
    Sites sites =
        Sites.around(
            mapAll(
                ImmutableList.sortedCopyOf(
                    Comparator.comparingDouble(read -> -read.rows()), reads.values()),
                TableRead::layout),
            topology);
    Set<Column> needed =
        ImmutableSet.copyOf(mapAll(rewritten.outputs(), LogicalPlan.Output::column));
    for (CostModel prices = model; ; ) {
      Planning planning = new Planning(topology, estimator, prices, budget, sites);
      Candidate winner =
          onOneMachine(
              new OperatorPlanner(planning, reads, tempColumns).plan(rewritten.root(), needed),
              planning);
      Fragmenter fragmenter = new Fragmenter(Pushdown.apply(winner, planning, reads.values()));
      Optional<CostModel> thriftier =
          fragmenter.fitsInMemory() ? Optional.empty() : prices.withLessMemory();
      if (thriftier.isEmpty()) {
        return new Plan(
            fragmenter.fragments(),
            rewritten.outputs(),
            fragmenter.estimate(),
            new Plan.Planning(0, planning.isExact()),
            concat(topology.cluster().assumptions(), planning.assumptions()));
      }
      prices = thriftier.get();
    }
  }

  /** Finds what each scan reads, and what each temp's readers need of it. */
  private void survey(
      LogicalNode node, Map<Scan, TableRead> reads, Map<LogicalNode, Set<Column>> tempColumns) {
    if ((node instanceof Filter ? node.input() : node) instanceof Scan scan) {
      reads.put(
          scan,
          TableRead.of(
              scan, node instanceof Filter filter ? filter.condition() : Literal.TRUE, topology));
      return;
    }
    if (node instanceof Rename reader) {
      boolean isKnown = tempColumns.containsKey(reader.input());
      tempColumns
          .computeIfAbsent(reader.input(), unused -> new HashSet<>())
          .addAll(reader.sources());
      if (isKnown) {
        return;
      }
    }
    for (LogicalNode input : node.inputs()) {
      survey(input, reads, tempColumns);
    }
  }

  private static Candidate onOneMachine(Candidates root, Planning planning) {
    Candidates gathered = new Candidates(root.estimate());
    for (Candidate rows : root.unreplicated()) {
      if (rows.layout().isSingle()) {
        gathered.offer(rows);
      } else {
        planning
            .sites()
            .gathers()
            .forEach(
                machine ->
                    gathered.offer(rows.sentTo(machine, ImmutableList.of(), planning.model())));
      }
    }
    return gathered.cheapest();
  }
}
