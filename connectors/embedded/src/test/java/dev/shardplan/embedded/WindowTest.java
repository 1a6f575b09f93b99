package dev.shardplan.embedded;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.embedded.Plans.row;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Frame;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.expression.WindowCall;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.type.Interval;
import dev.shardplan.algebra.type.Type;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class WindowTest {
  private static final Column ID = new Column("id", Type.INTEGER);
  private static final Column KEY = new Column("key", Type.INTEGER);
  private static final Column VALUE = new Column("value", Type.INTEGER);

  private static WindowCall call(AggregateCall call, Frame frame) {
    return new WindowCall(call.column(), call.function(), call.arguments(), call.filter(), frame);
  }

  private static List<List<Object>> run(
      PhysicalNode input, List<Column> partition, SortKey order, WindowCall... calls) {
    Operator.Window window =
        new Operator.Window(
            ImmutableList.copyOf(partition), ImmutableList.of(order), ImmutableList.copyOf(calls));
    return new Plans()
        .run(
            Plans.node(
                window,
                concat(input.columns(), mapAll(List.of(calls), WindowCall::column)),
                Plans.FIRST,
                input))
        .rows();
  }

  @Provide
  Arbitrary<List<List<Long>>> tables() {
    return Arbitraries.longs().between(0, 6).injectNull(0.2).list().ofSize(2).list().ofMaxSize(12);
  }

  @Provide
  Arbitrary<Frame> frames() {
    Arbitrary<Frame.Bound> bounds =
        Combinators.combine(
                Arbitraries.of(Frame.Direction.class),
                Arbitraries.of(0L, 1L, 2L, 3L, Long.MAX_VALUE))
            .as(
                (direction, offset) ->
                    new Frame.Bound(
                        direction,
                        direction == Frame.Direction.PRECEDING
                                || direction == Frame.Direction.FOLLOWING
                            ? offset
                            : null));
    return Combinators.combine(Arbitraries.of(Frame.Unit.class), bounds, bounds)
        .as(Frame::new)
        .ignoreException(InvalidQueryException.class);
  }

  /** No offset leads away from NULL, so a RANGE bound that has one stays at the tied rows. */
  private static double limitOf(Frame.Bound bound, boolean measuresFromNull) {
    return switch (measuresFromNull && bound.offset() != null
        ? Frame.Direction.CURRENT_ROW
        : bound.direction()) {
      case UNBOUNDED_PRECEDING -> Double.NEGATIVE_INFINITY;
      case PRECEDING -> -((Long) bound.offset()).doubleValue();
      case CURRENT_ROW -> 0;
      case FOLLOWING -> ((Long) bound.offset()).doubleValue();
      case UNBOUNDED_FOLLOWING -> Double.POSITIVE_INFINITY;
    };
  }

  /** How far one of the sorted rows is after another. NULL is infinitely far from any value. */
  private static double distance(List<Object> keys, int from, int to, Frame.Unit unit) {
    Object one = keys.get(from);
    Object other = keys.get(to);
    List<Object> groups = keys.stream().distinct().toList();
    return switch (unit) {
      case ROWS -> to - from;
      case GROUPS -> groups.indexOf(other) - groups.indexOf(one);
      case RANGE ->
          Objects.equals(one, other)
              ? 0
              : Integer.signum(to - from)
                  * (one == null || other == null
                      ? Double.POSITIVE_INFINITY
                      : Math.abs((Long) other - (Long) one));
    };
  }

  @Property(tries = 3000, seed = "3")
  void aFrameHoldsTheRowsWithinItsBounds(
      @ForAll("tables") List<List<Long>> table,
      @ForAll("frames") Frame frame,
      @ForAll boolean descending,
      @ForAll boolean nullsFirst) {
    AggregateCall sum = Plans.aggregate("sum", VALUE);
    AggregateCall undecomposed =
        AggregateCall.of(
            new AggregateFunction("sum", sum.function().signature(), sum.function().accumulators()),
            List.of(VALUE));
    AggregateCall large =
        Plans.aggregate("count")
            .filteredBy(new Comparison(Comparison.Comparator.GT, VALUE, Literal.of(3)));
    SortKey order = new SortKey(KEY, descending, nullsFirst);
    List<List<Object>> rows =
        run(
            Plans.values(List.of(KEY, VALUE), table),
            List.of(),
            order,
            call(sum, frame),
            call(undecomposed, frame),
            call(Plans.aggregate("max", VALUE), frame),
            call(large, frame));
    List<Object> keys = rows.stream().map(row -> row.get(0)).toList();
    assertThat(keys)
        .hasSameSizeAs(table)
        .isSortedAccordingTo((one, other) -> Layout.compare(order, one, other));
    for (int i = 0; i < rows.size(); i++) {
      int row = i;
      boolean fromNull = frame.unit() == Frame.Unit.RANGE && keys.get(row) == null;
      List<Long> framed =
          IntStream.range(0, rows.size())
              .filter(
                  other ->
                      distance(keys, row, other, frame.unit()) >= limitOf(frame.start(), fromNull)
                          && distance(keys, row, other, frame.unit())
                              <= limitOf(frame.end(), fromNull))
              .mapToObj(other -> (Long) rows.get(other).get(1))
              .filter(Objects::nonNull)
              .toList();
      Long total = framed.stream().reduce(Long::sum).orElse(null);
      assertThat(rows.get(row).subList(2, 6))
          .containsExactly(
              total,
              total,
              framed.stream().reduce(Long::max).orElse(null),
              framed.stream().filter(value -> value > 3).count());
    }
  }

  @Test
  void ranksCountWithinEachPartition() {
    WindowCall[] calls =
        Stream.of("row_number", "rank", "dense_rank")
            .map(
                name ->
                    new WindowCall(
                        new Column(name, Type.BIGINT),
                        Functions.standard().resolve(name, List.of()).function(),
                        ImmutableList.of(),
                        Literal.TRUE,
                        Frame.DEFAULT))
            .toArray(WindowCall[]::new);
    assertThat(
            run(
                Plans.values(
                    List.of(ID, KEY), List.of(row(null, 7), row(1, 5), row(null, 5), row(null, 5))),
                List.of(ID),
                new SortKey(KEY, false, false),
                calls))
        .containsExactlyInAnyOrder(
            row(null, 5, 1, 1, 1),
            row(null, 5, 2, 1, 1),
            row(null, 7, 3, 3, 2),
            row(1, 5, 1, 1, 1));
  }

  @Test
  void aMonthEarlierCanMoveAFrameBackwards() {
    Column time = new Column("time", Type.TIMESTAMP);
    List<List<Object>> times =
        mapAll(
            List.of("2023-02-28T12:00", "2023-03-30T23:00", "2023-03-31T01:00"),
            text -> row(LocalDateTime.parse(text)));
    Frame month =
        new Frame(
            Frame.Unit.RANGE,
            new Frame.Bound(Frame.Direction.PRECEDING, new Interval(1, 0, 0)),
            Frame.Bound.CURRENT_ROW);
    assertThat(
            run(
                Plans.values(List.of(time), times),
                List.of(),
                new SortKey(time, false, false),
                call(Plans.aggregate("count"), month)))
        .extracting(row -> row.get(1))
        .containsExactly(1L, 1L, 3L);
  }

  @Test
  @Timeout(20)
  void runningAndSlidingSumsTakeLinearTime() {
    Frame sliding =
        new Frame(
            Frame.Unit.ROWS,
            Frame.Bound.CURRENT_ROW,
            new Frame.Bound(Frame.Direction.FOLLOWING, 99_999));
    List<List<Object>> rows =
        run(
            Plans.values(List.of(KEY), IntStream.range(0, 200_000).mapToObj(Plans::row).toList()),
            List.of(),
            new SortKey(KEY, false, false),
            call(Plans.aggregate("sum", KEY), Frame.DEFAULT),
            call(Plans.aggregate("sum", KEY), sliding));
    assertThat(rows.get(100_000)).isEqualTo(row(100_000, 5_000_050_000L, 14_999_950_000L));
  }
}
