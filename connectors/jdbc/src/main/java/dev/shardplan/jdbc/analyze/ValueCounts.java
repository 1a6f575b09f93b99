package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** How often each value occurs in a column of a working copy, by its type's equality and order. */
sealed interface ValueCounts {
  /**
   * Of the rows that are not NULL.
   *
   * @param mayBeCut whether any value may have lost its end
   */
  record Summary(
      double rows,
      double values,
      double valuesSeenOnce,
      double mostRowsOfAValue,
      double width,
      boolean mayBeCut) {}

  /** A value and the number of its rows. */
  record Counted(Object value, long rows) {}

  Summary summary();

  /** The commonest first. */
  List<Counted> commonest(double leastRows, int most);

  /** The bounds of so many buckets of equally many rows. */
  List<Object> quantiles(int buckets);

  static List<Object> quantiles(Collection<Counted> values, Type type, int buckets) {
    long rows = values.stream().mapToLong(Counted::rows).sum();
    List<Object> bounds = new ArrayList<>();
    long upTo = 0;
    for (Counted value :
        ImmutableList.sortedCopyOf(Comparator.comparing(Counted::value, type::compare), values)) {
      upTo += value.rows;
      while (bounds.size() * rows <= upTo * buckets) {
        bounds.add(value.value);
      }
    }
    return bounds;
  }

  private static String groups(WorkingCopy copy, int column) {
    return "(SELECT c%s AS v, count(*) AS n FROM %s WHERE v IS NOT NULL GROUP BY v)"
        .formatted(column, copy.name);
  }

  /** For the types that the scratch database has too, which is the faster way. */
  record InScratch(WorkingCopy copy, int column) implements ValueCounts {
    @Override
    public Summary summary() {
      return copy.scratch
          .list(
              "SELECT coalesce(COLUMNS(*), 0) FROM (SELECT sum(n), count(*), count_if(n = 1), max(n), "
                  + (copy.type(column).isText()
                      ? "sum(n * strlen(v)) / sum(n), max(strlen(v))"
                      : "0, 0")
                  + " FROM "
                  + groups(copy, column)
                  + ")",
              row ->
                  new Summary(
                      row.getDouble(1),
                      row.getDouble(2),
                      row.getDouble(3),
                      row.getDouble(4),
                      row.getDouble(5),
                      row.getDouble(6) >= WorkingCopy.LONGEST_TEXT))
          .get(0);
    }

    @Override
    public List<Counted> commonest(double leastRows, int most) {
      return present(
          copy.scratch.list(
              "SELECT v::text, n FROM %s WHERE n >= %s AND length(v::text) < %s ORDER BY n DESC, v LIMIT %s"
                  .formatted(groups(copy, column), leastRows, WorkingCopy.LONGEST_TEXT, most),
              row -> {
                long rows = row.getLong(2);
                return value(row.getString(1)).map(value -> new Counted(value, rows));
              }));
    }

    @Override
    public List<Object> quantiles(int buckets) {
      String shares =
          IntStream.rangeClosed(0, buckets)
              .mapToObj(i -> Double.toString((double) i / buckets))
              .collect(joining(", "));
      return present(
          copy.scratch.list(
              "SELECT unnest(quantile_disc(c%s, [%s]))::text FROM %s"
                  .formatted(column, shares, copy.name),
              row -> value(row.getString(1))));
    }

    private Optional<Object> value(String text) {
      return Optional.ofNullable(copy.value(column, text));
    }

    private static <T> List<T> present(List<Optional<T>> items) {
      return items.stream().flatMap(Optional::stream).toList();
    }
  }

  /**
   * For all other types. A text that was cut, or is no value, counts as a value unlike any other.
   */
  final class ByType implements ValueCounts {
    private final Type type;
    private final Map<Object, Counted> values = new LinkedHashMap<>();
    private final List<Long> unread = new ArrayList<>();
    private double bytes;
    private boolean mayBeCut;

    ByType(WorkingCopy copy, int column) {
      type = copy.type(column);
      for (Map.Entry<String, Long> group :
          copy.scratch.list(
              "FROM " + groups(copy, column) + " ORDER BY n DESC, v",
              row -> Map.entry(row.getString(1), row.getLong(2)))) {
        String text = group.getKey();
        long rows = group.getValue();
        boolean isCut = text.length() >= WorkingCopy.LONGEST_TEXT;
        Object value = isCut || !type.isOrdered() ? null : copy.value(column, text);
        mayBeCut |= isCut;
        bytes += (double) rows * (value == null ? text.length() : type.bytes(value));
        if (value == null) {
          unread.add(rows);
        } else {
          values.merge(
              type.key(value),
              new Counted(value, rows),
              (one, other) -> new Counted(one.value, one.rows + other.rows));
        }
      }
    }

    @Override
    public Summary summary() {
      List<Long> counts = new ArrayList<>(unread);
      values.values().forEach(value -> counts.add(value.rows));
      double rows = counts.stream().mapToDouble(Long::doubleValue).sum();
      return new Summary(
          rows,
          counts.size(),
          keepIf(counts, count -> count == 1).size(),
          counts.stream().mapToDouble(Long::doubleValue).max().orElse(0),
          bytes / Math.max(1, rows),
          mayBeCut);
    }

    @Override
    public List<Counted> commonest(double leastRows, int most) {
      return values.values().stream()
          .filter(value -> value.rows >= leastRows)
          .sorted(Comparator.comparingLong(Counted::rows).reversed())
          .limit(most)
          .toList();
    }

    @Override
    public List<Object> quantiles(int buckets) {
      return ValueCounts.quantiles(values.values(), type, buckets);
    }
  }
}
