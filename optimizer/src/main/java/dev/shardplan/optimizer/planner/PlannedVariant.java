package dev.shardplan.optimizer.planner;

import dev.shardplan.algebra.expression.Column;
import dev.shardplan.optimizer.access.IndexHints;
import dev.shardplan.optimizer.context.PlanningContext;
import dev.shardplan.optimizer.join.JoinHints;
import dev.shardplan.optimizer.physical.Candidate;
import dev.shardplan.optimizer.physical.FirstRows;
import dev.shardplan.optimizer.pushdown.Pushdown;
import dev.shardplan.optimizer.runtimefilter.RuntimeFilters;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/**
 * One form of a query, planned.
 *
 * @param searched the search's plans, one for each way to deliver the result
 * @param reduced the cheapest of them, with the runtime filters that pay
 * @param winner that plan as it will run
 */
record PlannedVariant(
    QueryInputs query,
    PlanningContext planning,
    List<Candidate> searched,
    Candidate reduced,
    Candidate winner) {
  static PlannedVariant of(
      QueryInputs query,
      Set<Column> outputs,
      Delivery delivery,
      OperatorPlanner operators,
      PlanningContext planning) {
    JoinHints.checkFit(planning.settings().hints(), query.root());
    IndexHints.checkFit(planning.settings().hints(), query.reads().values());
    List<Candidate> searched = operators.planResult(query, outputs, delivery);
    Candidate plain = Collections.min(searched, Comparator.comparingDouble(Candidate::cost));
    Candidate reduced =
        planning.settings().triesPricedRewrites()
                && !planning.progress().mustStop()
                && plain.hasJoin()
            ? RuntimeFilters.apply(plain, planning, operators::originOf)
            : plain;
    Candidate winner = finished(reduced, query, planning, true);
    // A runtime filter can keep a join out of its database.
    if (winner != reduced && reduced != plain) {
      Candidate unreduced = finished(plain, query, planning, true);
      if (unreduced.costWithTemps() < winner.costWithTemps()) {
        return new PlannedVariant(query, planning, searched, plain, unreduced);
      }
    }
    return new PlannedVariant(query, planning, searched, reduced, winner);
  }

  double cost() {
    return winner.costWithTemps();
  }

  /**
   * Another plan of this form as it would run, which is no cheaper than the least cost if that can
   * be helped.
   */
  Candidate finish(Candidate other, double leastCost) {
    Candidate pushed = finished(other, query, planning, true);
    return pushed.costWithTemps() >= leastCost ? pushed : finished(other, query, planning, false);
  }

  private static Candidate finished(
      Candidate plan, QueryInputs query, PlanningContext planning, boolean mayPush) {
    Candidate pushed = Pushdown.apply(plan, planning, query.reads().values(), mayPush);
    return pushed.hasLimit() ? FirstRows.apply(pushed, planning.engine()) : pushed;
  }
}
