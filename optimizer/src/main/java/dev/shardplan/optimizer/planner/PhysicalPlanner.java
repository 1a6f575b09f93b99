package dev.shardplan.optimizer.planner;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.cost.CostModel;
import dev.shardplan.optimizer.context.PlanningContext;
import dev.shardplan.optimizer.context.Progress;
import dev.shardplan.optimizer.context.Settings;
import dev.shardplan.optimizer.distribution.ExchangeTargets;
import dev.shardplan.optimizer.distribution.Topology;
import dev.shardplan.optimizer.physical.Fragmenter;
import dev.shardplan.optimizer.physical.Orders;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Finds the cheapest fragments for a rewritten query, within the memory of each machine. */
public record PhysicalPlanner(
    Topology topology, Settings settings, Delivery delivery, Progress progress) {
  /** Plans each of the query's forms, by its name in a trace. */
  public PlanningResult plan(Map<String, LogicalPlan> forms) {
    PlanningResult best = null;
    InvalidQueryException refusal = null;
    for (Map.Entry<String, LogicalPlan> form : forms.entrySet()) {
      if (best != null && progress.mustStop()) {
        break;
      }
      try {
        PlanningResult own = plan(form.getKey(), form.getValue(), settings);
        // No runtime filter can stand where an order is relied on, and one may save far more.
        if (settings.triesPricedRewrites() && own.joinsByIndexOrder() && !progress.mustStop()) {
          own =
              own.or(
                  plan(
                      "without the orders of indexes",
                      form.getValue(),
                      settings.withoutRule(Orders.OF_INDEXES)));
        }
        best = best == null ? own : best.or(own);
      } catch (InvalidQueryException unplannable) {
        // Another form may still be within the hints and the engine.
        refusal = unplannable;
      }
    }
    if (best == null) {
      throw requireNonNull(refusal);
    }
    return best;
  }

  private PlanningResult plan(String name, LogicalPlan rewritten, Settings given) {
    LogicalNode root = CallerBarriers.around(rewritten.root());
    QueryInputs query = QueryInputs.of(root, topology);
    ExchangeTargets targets = query.targets(topology);
    Set<Column> outputs =
        ImmutableSet.copyOf(mapAll(rewritten.outputs(), LogicalPlan.Output::column));
    // A priced rewrite could move a lambda past its barriers.
    Settings tried = root == rewritten.root() ? given : given.withoutPricedRewrites();
    while (true) {
      VariantSearch search =
          new VariantSearch(
              name,
              query,
              outputs,
              delivery,
              new PlanningContext(topology, tried, targets, progress));
      Fragmenter fragments = new Fragmenter(search.best().winner());
      Optional<CostModel> thriftier =
          fragments.fitsInMemory() ? Optional.empty() : tried.model().withLessMemory();
      if (thriftier.isEmpty()) {
        return new PlanningResult(search.best(), fragments, search.variants());
      }
      tried = tried.withModel(thriftier.get());
      name = "with less memory for each operator";
    }
  }
}
