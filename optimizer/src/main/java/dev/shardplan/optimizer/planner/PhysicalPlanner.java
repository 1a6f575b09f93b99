package dev.shardplan.optimizer.planner;

import static dev.shardplan.algebra.Immutables.concat;
import static dev.shardplan.algebra.Immutables.mapAll;

import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.rows.RowEstimator;
import dev.shardplan.optimizer.distribution.Planning;
import dev.shardplan.optimizer.distribution.Sites;
import dev.shardplan.optimizer.distribution.Topology;
import java.util.Optional;
import java.util.Set;

/** Finds the cheapest fragments for one rewritten plan, within the memory of each machine. */
public record PhysicalPlanner(
    Topology topology,
    RowEstimator estimator,
    CostModel model,
    int budget,
    boolean triesPricedRewrites) {
  /** The plan, with no planning time yet. */
  public Plan plan(LogicalPlan rewritten) {
    LogicalNode root = CallerWork.fenced(rewritten.root());
    // A priced rewrite could move a lambda out of its fences.
    boolean triesVariants = triesPricedRewrites && root == rewritten.root();
    Survey query = Survey.of(root, topology);
    Sites sites = query.sites(topology);
    Set<Column> outputs =
        ImmutableSet.copyOf(mapAll(rewritten.outputs(), LogicalPlan.Output::column));
    for (CostModel prices = model; ; ) {
      Planning planning = new Planning(topology, estimator, prices, budget, sites);
      Fragmenter fragmenter =
          new Fragmenter(VariantSearch.cheapest(query, outputs, planning, triesVariants));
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
}
