package dev.shardplan.optimizer.planner;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Operator.Phase;
import dev.shardplan.cost.Spread;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.optimizer.context.PlanningContext;
import dev.shardplan.optimizer.distribution.Partitioning;
import dev.shardplan.optimizer.normalize.AggregatePhases;
import dev.shardplan.optimizer.physical.Candidate;
import dev.shardplan.optimizer.physical.Candidates;
import dev.shardplan.optimizer.physical.Output;
import dev.shardplan.optimizer.physical.Pricer;
import java.util.List;

/**
 * Plans a grouping: in place if groups are already whole, and else in one phase or two around a
 * send.
 */
public final class AggregatePlanner {
  private final PlanningContext planning;
  private final Pricer pricer;
  private final Aggregate aggregate;
  private final Candidates input;
  private final Candidates result;
  private final Output output;

  private AggregatePlanner(
      PlanningContext planning, Aggregate aggregate, Candidates input, List<Column> columns) {
    this.planning = planning;
    this.pricer = planning.pricer();
    this.aggregate = aggregate;
    this.input = input;
    this.result = new Candidates(planning.estimate(aggregate, ImmutableList.of(input.estimate())));
    this.output = Output.of(columns, result.estimate());
  }

  static Candidates plan(
      PlanningContext planning, Aggregate aggregate, Candidates input, List<Column> columns) {
    return new AggregatePlanner(planning, aggregate, input, columns).plan();
  }

  private Candidates plan() {
    Operator whole = new Operator.Aggregate(Phase.COMPLETE, aggregate.keys(), aggregate.calls());
    AggregatePhases phases = null;
    List<Partitioning> targets = planning.targets().targetsFor(aggregate.keys());
    for (Candidate rows : input.unreplicated()) {
      if (rows.distribution().keepsTogether(aggregate.keys())) {
        Candidate hashed = pricer.onGroups(rows, whole, output, input.estimate());
        result.offer(hashed, planning.orders().onSortedInput(hashed));
        continue;
      }
      if (phases == null
          && Iterables.all(
              aggregate.calls(),
              call -> planning.engine().splits(call) || AggregatePhases.isSplitByEngine(call))) {
        phases = AggregatePhases.aroundSend(aggregate.calls());
      }
      Candidate partial = phases == null ? null : partial(rows, phases);
      for (Partitioning target : targets) {
        result.offer(
            pricer.onGroups(
                pricer.sent(rows, target, aggregate.keys()), whole, output, input.estimate()));
        if (phases != null && partial != null) {
          result.offer(
              pricer.finishGroups(
                  pricer.sent(partial, target, aggregate.keys()),
                  aggregate.keys(),
                  phases,
                  output,
                  merged -> Output.of(merged, result.estimate())));
        }
      }
    }
    return result;
  }

  private Candidate partial(Candidate rows, AggregatePhases phases) {
    Operator.Aggregate partial =
        new Operator.Aggregate(Phase.PARTIAL, aggregate.keys(), phases.partial());
    return pricer.then(
        rows, partial, partialGroups(rows, partial, input.estimate(), result.estimate()));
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
          call.function().has(AggregateFunction.Trait.LISTS_VALUES)
              ? before.width(call.arguments().get(0).columns())
                  * rows.output().rows()
                  / partialGroups
              : before
                  .column(picksColumn ? (Column) call.arguments().get(0) : call.column())
                  .width();
    }
    return new Output(
        concat(partial.keys(), mapAll(partial.calls(), AggregateCall::column)),
        partialGroups,
        width);
  }
}
