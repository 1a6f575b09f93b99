package dev.shardplan.optimizer.planner;

import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.GroupLimit;
import dev.shardplan.algebra.physical.LimitOperator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.optimizer.context.PlanningContext;
import dev.shardplan.optimizer.distribution.Partitioning;
import dev.shardplan.optimizer.physical.Candidate;
import dev.shardplan.optimizer.physical.Candidates;
import dev.shardplan.optimizer.physical.Output;
import dev.shardplan.optimizer.physical.Pricer;
import java.util.List;

/** Plans the first rows of each group: each machine may keep its own first, before they meet. */
public final class GroupLimitPlanner {
  private GroupLimitPlanner() {}

  static Candidates plan(
      PlanningContext planning, GroupLimit limit, Candidates input, List<Column> columns) {
    Candidates result = new Candidates(planning.estimate(limit, List.of(input.estimate())));
    Pricer pricer = planning.pricer();
    Operator operator =
        new LimitOperator.GroupLimit(
            limit.partition(), limit.order(), limit.ranking(), limit.limit());
    Output output = Output.of(columns, result.estimate());
    for (Candidate rows : input.unreplicated()) {
      if (rows.distribution().keepsTogether(limit.partition())) {
        result.offer(pricer.then(rows, operator, output));
        continue;
      }
      Candidate first =
          pricer.then(rows, operator, rows.output().withRows(rowsKept(rows, result.estimate())));
      for (Partitioning target : planning.targets().targetsFor(limit.partition())) {
        result.offer(
            pricer.laterPhase(pricer.sent(first, target, limit.partition()), operator, output));
      }
    }
    return result;
  }

  /**
   * How many rows are left when each machine keeps its own first, given the estimate of the first
   * of all.
   */
  public static double rowsKept(Candidate rows, RelationEstimate first) {
    return Math.min(rows.output().rows(), first.rows() * rows.spread().machines().size());
  }
}
