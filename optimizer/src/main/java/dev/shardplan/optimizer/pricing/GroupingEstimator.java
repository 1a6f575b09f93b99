package dev.shardplan.optimizer.pricing;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Cast;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Origin;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.optimizer.physical.Output;
import dev.shardplan.optimizer.planner.AggregatePlanner;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Estimates the phases of a grouping as the one grouping that they stand for, so that its size does
 * not depend on how it is run.
 *
 * <pre>
 * Project   avg := sum / count       finishes
 *   Final   sum, count               merges
 *     Send, or Pushed
 *       Partial   sum(x), count(x)
 * </pre>
 */
final class GroupingEstimator {
  private GroupingEstimator() {}

  static PlanEstimator.Estimated of(PhysicalNode top, PlanEstimator operators) {
    List<PhysicalNode> phases = new ArrayList<>(List.of(top));
    while (operators.origins.originOf(phases.get(0)) == Origin.Step.LATER_PHASE) {
      phases.add(0, operators.origins.earlierPhase(phases.get(0)));
    }
    PlanEstimator.Estimated input = operators.of(phases.get(0).input());
    Aggregate whole =
        new Aggregate(input.logical(), grouping(phases.get(0)).keys(), callsOf(phases));
    RelationEstimate estimate = operators.planning.estimate(whole, List.of(input.estimate()));
    // Nothing is known of what is derived from several parts, as an average is.
    LogicalNode logical =
        Project.of(
            whole,
            mapAll(
                keepIf(top.columns(), column -> !whole.columns().contains(column)),
                column -> new Assignment(column, new Literal(null, column.type()))));
    // A grouping that is split only for its source's sake keeps the size that it had as one.
    boolean isInPlace =
        phases.size() > 1
            && operators.origins.inputsOf(phases.get(1)).get(0).operator()
                instanceof Operator.Pushed;
    for (PhysicalNode phase : phases) {
      Output size = Output.of(isInPlace ? top.columns() : phase.columns(), estimate);
      if (!isInPlace
          && phase.operator() instanceof Operator.Aggregate partial
          && partial.phase() == Operator.Phase.PARTIAL) {
        size =
            AggregatePlanner.partialGroups(input.candidate(), partial, input.estimate(), estimate);
      }
      Output output = new Output(phase.columns(), size.rows(), size.width());
      operators.remember(
          phase,
          new PlanEstimator.Estimated(
              logical,
              estimate,
              phase == phases.get(0)
                      && (isInPlace || grouping(phase).phase() == Operator.Phase.COMPLETE)
                  ? operators.onGroups(phase, output)
                  : operators.priced(phase, output)));
    }
    return operators.of(top);
  }

  /** The call that starts each result, where one call does. */
  private static List<AggregateCall> callsOf(List<PhysicalNode> phases) {
    List<AggregateCall> calls = grouping(phases.get(0)).calls();
    for (PhysicalNode phase : phases.subList(1, phases.size())) {
      Map<Expression, AggregateCall> parts = Maps.uniqueIndex(calls, AggregateCall::column);
      Map<Column, Expression> madeOf = new LinkedHashMap<>();
      if (phase.operator() instanceof Operator.Project finishing) {
        phase.columns().forEach(column -> madeOf.put(column, column));
        finishing
            .assignments()
            .forEach(
                result ->
                    madeOf.put(
                        result.column(),
                        result.value() instanceof Cast cast ? cast.operand() : result.column()));
      } else {
        grouping(phase)
            .calls()
            .forEach(merge -> madeOf.put(merge.column(), merge.arguments().get(0)));
      }
      madeOf.values().retainAll(parts.keySet());
      calls =
          mapAll(
              madeOf.entrySet(),
              result -> requireNonNull(parts.get(result.getValue())).into(result.getKey()));
    }
    return calls;
  }

  private static Operator.Aggregate grouping(PhysicalNode node) {
    return (Operator.Aggregate) node.operator();
  }
}
