package dev.shardplan.optimizer.planner;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.optimizer.context.PlanningContext;
import dev.shardplan.optimizer.physical.Candidate;
import java.util.List;

/** Brings a query's rows to where they are wanted in the end. */
public interface Delivery {
  /** To any one machine. */
  Delivery GATHER =
      (rows, planning) ->
          rows.partitioning().isSingle()
              ? List.of(rows)
              : mapAll(
                  planning.targets().gathers(),
                  machine -> planning.pricer().sent(rows, machine, List.of()));

  /** The ways to finish a plan that holds each row once. */
  List<Candidate> of(Candidate rows, PlanningContext planning);

  /** Those of the query's outputs that the plan has. */
  default ImmutableList<LogicalPlan.Output> shown(ImmutableList<LogicalPlan.Output> outputs) {
    return outputs;
  }
}
