package dev.shardplan.embedded;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Streams;
import dev.shardplan.algebra.physical.Operator;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sorts and limits, each on every machine by itself. */
final class Sorting {
  private static final int FEWEST_TRIMMED = 1024;

  private Sorting() {}

  /** With a limit, holds about twice that many rows, however many there are. */
  static Stream<Row> sort(Stream<Row> input, Comparator<@Nullable Object[]> order, long limit) {
    PerMachine<List<@Nullable Object[]>> held = new PerMachine<>(ArrayList::new);
    RowStreams.drain(
        input,
        row -> {
          List<@Nullable Object[]> rows = held.on(row.machine());
          rows.add(row.values());
          if (rows.size() >= FEWEST_TRIMMED && rows.size() / 2 >= limit) {
            keepFirst(rows, order, limit);
          }
        });
    return held.finish(
        (machine, rows) -> {
          keepFirst(rows, order, limit);
          return rows.stream().map(values -> new Row(machine, values));
        });
  }

  /** Mingles the machines' rows, so that a limit above fills on all of them at about one time. */
  static Stream<Row> sortTogether(Stream<Row> input, Comparator<@Nullable Object[]> order) {
    List<Row> rows = new ArrayList<>();
    RowStreams.drain(input, rows::add);
    rows.sort(Comparator.comparing(Row::values, order));
    return rows.stream();
  }

  private static void keepFirst(
      List<@Nullable Object[]> rows, Comparator<@Nullable Object[]> order, long limit) {
    rows.sort(order);
    rows.subList((int) Math.min(limit, rows.size()), rows.size()).clear();
  }

  /** Reads no further once each of the machines has all its rows. */
  static Stream<Row> limit(Stream<Row> input, Operator.Limit limit, int machines) {
    Iterator<Row> rows = input.iterator();
    PerMachine<long[]> seen = new PerMachine<>(() -> new long[1]);
    Iterator<Row> kept =
        new AbstractIterator<>() {
          private int unfilled = machines;

          @Override
          protected @Nullable Row computeNext() {
            while (unfilled > 0 && rows.hasNext()) {
              Row row = rows.next();
              long place = ++seen.on(row.machine())[0] - limit.offset();
              if (place == limit.limit()) {
                unfilled--;
              }
              if (place >= 1 && place <= limit.limit()) {
                return row;
              }
            }
            return endOfData();
          }
        };
    return Streams.stream(kept).onClose(input::close);
  }
}
