package dev.shardplan.optimizer.planner;

import dev.shardplan.algebra.expression.Column;
import dev.shardplan.optimizer.context.PlanningContext;
import dev.shardplan.optimizer.join.JoinHints;
import dev.shardplan.optimizer.physical.Candidate;
import dev.shardplan.optimizer.pushdown.Pushdown;
import dev.shardplan.optimizer.runtimefilter.RuntimeFilters;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/**
 * One form of a query, planned.
 *
 * @param searched the search's plans, one for each way to have the result on one machine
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
      QueryInputs query, Set<Column> outputs, OperatorPlanner operators, PlanningContext planning) {
    JoinHints.checkFit(planning.settings().hints(), query.root());
    List<Candidate> searched = operators.planResult(query, outputs);
    Candidate reduced = Collections.min(searched, Comparator.comparingDouble(Candidate::cost));
    if (planning.settings().triesPricedRewrites() && !planning.progress().mustStop()) {
      reduced = RuntimeFilters.apply(reduced, planning, operators::originOf);
    }
    return new PlannedVariant(
        query,
        planning,
        searched,
        reduced,
        Pushdown.apply(reduced, planning, query.reads().values(), true));
  }

  double cost() {
    return winner.costWithTemps();
  }

  /**
   * Another plan of this form as it would run, which is no cheaper than the least cost if that can
   * be helped.
   */
  Candidate finish(Candidate other, double leastCost) {
    Candidate pushed = Pushdown.apply(other, planning, query.reads().values(), true);
    return pushed.costWithTemps() >= leastCost
        ? pushed
        : Pushdown.apply(other, planning, query.reads().values(), false);
  }
}
