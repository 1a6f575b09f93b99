package dev.shardplan.optimizer.planner;

import dev.shardplan.algebra.expression.Column;
import dev.shardplan.optimizer.distribution.Candidate;
import dev.shardplan.optimizer.distribution.Planning;
import dev.shardplan.optimizer.join.JoinHints;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/**
 * One form of a query, planned.
 *
 * @param searched the search's plans, one for each way to have the result on one machine
 * @param reduced the cheapest of them, with the reductions that pay
 * @param winner that plan as it will run
 */
record Attempt(
    Survey query,
    Planning planning,
    List<Candidate> searched,
    Candidate reduced,
    Candidate winner) {
  static Attempt of(
      Survey query, Set<Column> outputs, OperatorPlanner operators, Planning planning) {
    JoinHints.checkFit(planning.settings().hints(), query.root());
    List<Candidate> searched = operators.planResult(query, outputs);
    Candidate reduced = Collections.min(searched, Comparator.comparingDouble(Candidate::cost));
    if (planning.settings().triesPricedRewrites() && !planning.progress().mustStop()) {
      reduced = Reductions.apply(reduced, planning, operators::originOf);
    }
    return new Attempt(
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
