package dev.shardplan.embedded;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Lists;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.AggregateFunction.Accumulator;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Frame;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.WindowCall;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate over each row's frame, in linear time where the function allows it.
 *
 * <p>An accumulator takes rows but cannot give them back, which is enough for a frame that only
 * grows. A frame whose start moves is cut at a pivot. The rows before the pivot were accumulated
 * backwards, leaving a partial result for every possible start; those after it are accumulated as
 * they come; and the function's decomposition merges the two. When the start passes the pivot, the
 * pivot jumps to the frame's end, so each row is accumulated at most twice. A function with no
 * decomposition starts afresh whenever the start moves, and a frame that excludes rows for each
 * row.
 */
final class FrameAggregates {
  /** One partial aggregate of a decomposition. */
  private record Part(Column column, AggregateFeed partial, AggregateFeed merge) {}

  private FrameAggregates() {}

  static Function<Partition, @Nullable Object[]> of(
      AggregateFunction function, WindowCall call, Layout input) {
    if (call.frame().exclusion() != Frame.Exclusion.NO_OTHERS) {
      AggregateFeed feed =
          new AggregateFeed(function, call.arguments(), List.of(), call.filter(), input);
      return partition -> afresh(feed, partition, call.frame());
    }
    AggregateFunction.Decomposition decomposition = function.decomposition();
    // In a number the order of rows shows only as rounding.
    boolean canRunBackwards =
        !function.has(AggregateFunction.Trait.ORDER_SENSITIVE) || call.column().type().isNumber();
    if (decomposition == null
        || !canRunBackwards
        || call.frame().start().equals(Frame.Bound.UNBOUNDED_PRECEDING)) {
      AggregateFeed feed =
          new AggregateFeed(function, call.arguments(), List.of(), call.filter(), input);
      return partition -> growing(feed, partition, call.frame());
    }
    List<Part> parts = new ArrayList<>();
    Expression whole =
        decomposition.apply(
            call.arguments(),
            (partial, arguments, merge) -> {
              Column each = AggregateCall.of(partial, arguments).column();
              Column merged = AggregateCall.of(merge, List.of(each)).column();
              parts.add(
                  new Part(
                      merged,
                      new AggregateFeed(partial, arguments, List.of(), call.filter(), input),
                      new AggregateFeed(
                          merge,
                          List.of(each),
                          List.of(),
                          Literal.TRUE,
                          new Layout(List.of(each)))));
              return merged;
            });
    Evaluator combine = new Layout(mapAll(parts, Part::column)).evaluator(whole);
    return partition -> {
      List<@Nullable Object[]> merged =
          mapAll(parts, part -> sliding(part, partition, call.frame()));
      @Nullable Object[] results = new Object[partition.size()];
      Arrays.setAll(
          results,
          row -> combine.evaluate(Lists.transform(merged, values -> values[row]).toArray()));
      return results;
    };
  }

  private static @Nullable Object[] afresh(AggregateFeed feed, Partition partition, Frame frame) {
    @Nullable Object[] results = new Object[partition.size()];
    Arrays.setAll(
        results,
        row -> {
          RowStreams.checkInterrupt();
          Accumulator accumulator = feed.start();
          int[] parts = partition.frameParts(row, frame);
          for (int part = 0; part < parts.length; part += 2) {
            for (int other = parts[part]; other < parts[part + 1]; other++) {
              feed.add(accumulator, partition.row(other));
            }
          }
          return feed.result(accumulator);
        });
    return results;
  }

  private static @Nullable Object[] growing(AggregateFeed feed, Partition partition, Frame frame) {
    @Nullable Object[] results = new Object[partition.size()];
    Accumulator accumulator = feed.start();
    int from = 0;
    int to = 0;
    for (int row = 0; row < results.length; row++) {
      int start = partition.frameStart(row, frame);
      int end = partition.frameEnd(row, frame);
      if (row > 0 && start == from && end == to) {
        results[row] = results[row - 1];
        continue;
      }
      if (start != from || end < to) {
        accumulator = feed.start();
        from = start;
        to = start;
      }
      while (to < end) {
        feed.add(accumulator, partition.row(to++));
      }
      results[row] = feed.result(accumulator);
    }
    return results;
  }

  private static @Nullable Object[] sliding(Part part, Partition partition, Frame frame) {
    AggregateFeed feed = part.partial();
    @Nullable Object[] results = new Object[partition.size()];
    @Nullable Object[] upToPivot = new Object[partition.size()];
    Accumulator afterPivot = feed.start();
    int from = 0;
    int pivot = 0;
    int to = 0;
    for (int row = 0; row < results.length; row++) {
      int start = partition.frameStart(row, frame);
      int end = partition.frameEnd(row, frame);
      // Adding months can move a bound backwards: January 30 and 31 both become February 28.
      if (start > pivot || start < from || end < to) {
        Accumulator backwards = feed.start();
        for (int earlier = end - 1; earlier >= start; earlier--) {
          feed.add(backwards, partition.row(earlier));
          upToPivot[earlier] = feed.result(backwards);
        }
        afterPivot = feed.start();
        from = start;
        pivot = end;
        to = end;
      }
      while (to < end) {
        feed.add(afterPivot, partition.row(to++));
      }
      Accumulator both = part.merge().start();
      if (start < pivot) {
        part.merge().add(both, new @Nullable Object[] {upToPivot[start]});
      }
      part.merge().add(both, new @Nullable Object[] {feed.result(afterPivot)});
      results[row] = part.merge().result(both);
    }
    return results;
  }
}
