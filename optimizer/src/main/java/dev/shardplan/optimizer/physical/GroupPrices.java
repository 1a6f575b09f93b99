package dev.shardplan.optimizer.physical;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cost.Spread;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.optimizer.distribution.Distribution;
import dev.shardplan.optimizer.distribution.Partitioning;
import java.util.List;

/**
 * What a window, or a grouping in one phase, costs on rows that have an estimate. The machine with
 * the largest group takes longest to receive it, and to work on it.
 */
record GroupPrices(Pricer pricer, RelationEstimate estimate) {
  Candidate of(Candidate rows, Operator operator, Output output) {
    if (!operator.sortedBy().isEmpty()) {
      return pricer.then(rows, operator, output);
    }
    List<Column> keys =
        operator instanceof Operator.Window window
            ? window.partition()
            : operator instanceof Operator.Aggregate grouping ? grouping.keys() : List.of();
    Partitioning load =
        keys.isEmpty()
            ? rows.partitioning()
            : Skews.loadOfGroups(rows.partitioning(), estimate, keys);
    boolean holdsValues =
        operator instanceof Operator.Aggregate grouping
            && Iterables.any(grouping.calls(), call -> call.distinct() || !call.order().isEmpty());
    if (load == rows.partitioning() && !holdsValues) {
      return pricer.then(rows, operator, output);
    }
    Candidate received = rows;
    if (load != rows.partitioning()
        && rows.operator() instanceof Operator.Receive
        && rows.input().operator() instanceof Operator.Send send) {
      received =
          rows.with(
              List.of(pricer.sender(rows.input().input(), send, load, 1, rows.input().output())),
              rows.output());
    }
    Price busiest =
        pricer
            .then(received.with(received.output(), Distribution.of(load)), operator, output)
            .price();
    return pricer
        .then(received, operator, output)
        .pricedAs(
            holdsValues
                ? withHeldValues((Operator.Aggregate) operator, busiest, load.spread())
                : busiest);
  }

  /**
   * A DISTINCT aggregate holds each different value of each group, and an ordered one sorts all.
   */
  private Price withHeldValues(Operator.Aggregate grouping, Price plain, Spread on) {
    return (in, out, meter) -> {
      double seconds = plain.seconds(in, out, meter);
      double rows = in.get(0).output().rows();
      for (AggregateCall call : grouping.calls()) {
        List<Column> held =
            ImmutableSet.copyOf(Iterables.concat(mapAll(call.expressions(), Expression::columns)))
                .asList();
        seconds +=
            !call.order().isEmpty()
                ? pricer.model().sort(on, rows, estimate.width(held), rows, meter)
                : call.distinct()
                    ? pricer
                        .model()
                        .aggregate(
                            on,
                            rows,
                            0,
                            Math.min(rows, estimate.groups(concat(grouping.keys(), held))),
                            estimate.width(held),
                            meter)
                    : 0;
      }
      return seconds;
    };
  }
}
