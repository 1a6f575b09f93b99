package dev.shardplan.optimizer.planner;

import static dev.shardplan.algebra.Immutables.concat;
import static dev.shardplan.algebra.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cost.CostModel;
import dev.shardplan.optimizer.distribution.Planning;
import dev.shardplan.optimizer.distribution.Progress;
import dev.shardplan.optimizer.distribution.Rivals;
import java.util.List;

/** The cheapest plan of one or more rewritten forms of a query, and all that was tried for it. */
public final class Outcome {
  private final Attempt best;
  private final Fragmenter fragments;
  private final List<Attempt> attempts;

  Outcome(Attempt best, Fragmenter fragments, List<Attempt> attempts) {
    this.best = best;
    this.fragments = fragments;
    this.attempts = attempts;
  }

  /** The prices under which the winner was found. */
  public CostModel model() {
    return best.planning().model();
  }

  Outcome or(Outcome other) {
    boolean isBetter =
        other.fragments.fitsInMemory() == fragments.fitsInMemory()
            ? other.fragments.estimate().seconds() < fragments.estimate().seconds()
            : other.fragments.fitsInMemory();
    Outcome better = isBetter ? other : this;
    return new Outcome(better.best, better.fragments, concat(attempts, other.attempts));
  }

  /**
   * The winner and, if rivals were recorded, its runners-up, for a call that began at this {@link
   * System#nanoTime}.
   */
  public ImmutableList<Plan> plans(LogicalPlan query, long start) {
    Progress progress = best.planning().progress();
    Rivals rivals = progress.rivals();
    List<RunnersUp.Finalist> finalists =
        concat(
            List.of(new RunnersUp.Finalist(best, fragments)),
            rivals == null
                ? List.of()
                : new RunnersUp(rivals, best, fragments.fitsInMemory()).among(attempts));
    Plan.Planning planning =
        new Plan.Planning((System.nanoTime() - start) / 1e6, progress.isExact());
    return mapAll(
        finalists,
        finalist -> {
          Planning its = finalist.attempt().planning();
          return new Plan(
              finalist.fragments().fragments(),
              query.outputs(),
              finalist.fragments().estimate(),
              planning,
              concat(its.topology().cluster().assumptions(), its.assumptions()));
        });
  }
}
