package dev.shardplan.optimizer.planner;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cost.CostModel;
import dev.shardplan.optimizer.context.Progress;
import dev.shardplan.optimizer.physical.Alternatives;
import dev.shardplan.optimizer.physical.Fragmenter;
import dev.shardplan.optimizer.physical.Orders;
import java.util.List;

/** The cheapest plan of one or more rewritten forms of a query, and all that was tried for it. */
public final class PlanningResult {
  private final PlannedVariant best;
  private final Fragmenter fragments;
  private final List<PlannedVariant> variants;

  PlanningResult(PlannedVariant best, Fragmenter fragments, List<PlannedVariant> variants) {
    this.best = best;
    this.fragments = fragments;
    this.variants = variants;
  }

  /** The prices under which the winner was found. */
  public CostModel model() {
    return best.planning().model();
  }

  boolean joinsByIndexOrder() {
    return best.winner().hasJoin()
        && best.query().reads().values().stream()
            .anyMatch(read -> !read.table().readableIndexes().isEmpty())
        && Orders.reliesOnIndex(best.winner());
  }

  PlanningResult or(PlanningResult other) {
    boolean isBetter =
        other.fragments.fitsInMemory() == fragments.fitsInMemory()
            ? other.fragments.estimate().seconds() < fragments.estimate().seconds()
            : other.fragments.fitsInMemory();
    PlanningResult better = isBetter ? other : this;
    return new PlanningResult(better.best, better.fragments, concat(variants, other.variants));
  }

  /**
   * The winner and, if alternatives were recorded, its runners-up, for a call that began at this
   * {@link System#nanoTime}.
   */
  public ImmutableList<Plan> plans(ImmutableList<LogicalPlan.Output> outputs, long start) {
    Progress progress = best.planning().progress();
    Alternatives alternatives = progress.alternatives();
    List<TopKPlans.Finalist> finalists =
        concat(
            List.of(new TopKPlans.Finalist(best, fragments)),
            alternatives == null
                ? List.of()
                : new TopKPlans(alternatives, best, fragments.fitsInMemory()).among(variants));
    Plan.Planning planning =
        new Plan.Planning((System.nanoTime() - start) / 1e6, progress.isExact());
    return mapAll(
        finalists,
        finalist ->
            finalist
                .fragments()
                .plan(outputs, planning, finalist.variant().planning().allAssumptions()));
  }
}
