package dev.shardplan.optimizer.planner;

import static dev.shardplan.algebra.Immutables.concat;
import static dev.shardplan.algebra.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Operator.Phase;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.Operations;
import dev.shardplan.cost.Spread;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.optimizer.distribution.Candidate;
import dev.shardplan.optimizer.distribution.Candidates;
import dev.shardplan.optimizer.distribution.Layout;
import dev.shardplan.optimizer.distribution.Output;
import dev.shardplan.optimizer.distribution.Planning;
import dev.shardplan.optimizer.rewrite.AggregatePhases;
import java.util.List;

/**
 * Plans a grouping: in place if groups are already whole, and else in one phase or two around a
 * send.
 */
public final class AggregatePlanner {
  private final Planning planning;
  private final CostModel model;
  private final Aggregate aggregate;
  private final Candidates input;
  private final Candidates result;
  private final Output output;

  private AggregatePlanner(
      Planning planning, Aggregate aggregate, Candidates input, List<Column> columns) {
    this.planning = planning;
    this.model = planning.model();
    this.aggregate = aggregate;
    this.input = input;
    this.result = new Candidates(planning.estimate(aggregate, ImmutableList.of(input.estimate())));
    this.output = Output.of(columns, result.estimate());
  }

  static Candidates plan(
      Planning planning, Aggregate aggregate, Candidates input, List<Column> columns) {
    return new AggregatePlanner(planning, aggregate, input, columns).plan();
  }

  private Candidates plan() {
    AggregatePhases phases = null;
    List<Layout> targets = planning.sites().targetsFor(aggregate.keys());
    for (Candidate rows : input.unreplicated()) {
      if (rows.distribution().keepsTogether(aggregate.keys())) {
        result.offer(group(rows, Phase.COMPLETE, aggregate.calls(), output));
        continue;
      }
      if (phases == null && Iterables.all(aggregate.calls(), AggregateCall::isDecomposable)) {
        phases = AggregatePhases.of(aggregate.calls());
      }
      Candidate partial = phases == null ? null : partial(rows, phases);
      for (Layout target : targets) {
        result.offer(
            group(
                rows.sentTo(target, aggregate.keys(), model),
                Phase.COMPLETE,
                aggregate.calls(),
                output));
        if (phases != null && partial != null) {
          result.offer(finish(partial.sentTo(target, aggregate.keys(), model), phases));
        }
      }
    }
    return result;
  }

  private Candidate partial(Candidate rows, AggregatePhases phases) {
    Operator.Aggregate partial =
        new Operator.Aggregate(Phase.PARTIAL, aggregate.keys(), phases.partial());
    return group(
        rows, partial, partialGroups(rows, partial, input.estimate(), result.estimate()), model);
  }

  /**
   * What is left when each machine groups its own rows, given the estimates before and after the
   * whole grouping.
   */
  public static Output partialGroups(
      Candidate rows, Operator.Aggregate partial, RelationEstimate before, RelationEstimate after) {
    double groups = after.rows();
    double rowsPerGroup = Math.max(1, rows.output().rows() / groups);
    double partialGroups = 0;
    for (Spread.Group machines : rows.spread().groups()) {
      double presence =
          partial.keys().isEmpty()
              ? 1
              : 1
                  - Math.pow(
                      Math.max(0, 1 - machines.totalShare() / machines.machines()), rowsPerGroup);
      partialGroups += machines.machines() * groups * presence;
    }
    double width = after.width(partial.keys());
    for (AggregateCall call : partial.calls()) {
      boolean picksColumn =
          call.function().has(AggregateFunction.Trait.PICKS_A_VALUE)
              && call.arguments().get(0) instanceof Column;
      width +=
          before.column(picksColumn ? (Column) call.arguments().get(0) : call.column()).width();
    }
    return new Output(
        concat(partial.keys(), mapAll(partial.calls(), AggregateCall::column)),
        partialGroups,
        width);
  }

  private Candidate finish(Candidate partials, AggregatePhases phases) {
    if (phases.finishing().isEmpty()) {
      return group(partials, Phase.FINAL, phases.merging(), output);
    }
    Output merged =
        Output.of(
            concat(aggregate.keys(), mapAll(phases.merging(), AggregateCall::column)),
            result.estimate());
    return RowPlanner.project(
        group(partials, Phase.FINAL, phases.merging(), merged), phases.finishing(), output, model);
  }

  private Candidate group(
      Candidate rows, Phase phase, ImmutableList<AggregateCall> calls, Output groups) {
    return group(rows, new Operator.Aggregate(phase, aggregate.keys(), calls), groups, model);
  }

  public static Candidate group(
      Candidate rows, Operator.Aggregate operator, Output groups, CostModel model) {
    Operations operations = Operations.ofGrouping(operator);
    return rows.then(
        operator,
        groups,
        (in, out, meter) ->
            model.aggregate(
                    rows.spread(),
                    in.get(0).output().rows(),
                    operations.plain(),
                    out.rows(),
                    out.width(),
                    meter)
                + model.evaluateDecimals(
                    rows.spread(), in.get(0).output().rows(), operations.decimal(), meter));
  }
}
