package dev.shardplan.jdbc.analyze;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import dev.shardplan.cluster.ColumnStatistics.CommonValue;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One column's statistics: first as its working copy shows them, then corrected by a whole scan.
 */
final class ColumnProfile {
  private static final int MOST_COMMON = 100;
  private static final int BUCKETS = 50;

  /**
   * In a sample, a value is common if its count is this many standard deviations above the mean.
   */
  private static final double SIGNIFICANT = 5;

  /** A column is skewed if its commonest value is this many times as frequent as the mean. */
  private static final double SKEWED = 5;

  private static final MathContext DIGITS = new MathContext(6);
  private static final List<String> FIELDS =
      List.of("distinct", "nullFraction", "avgWidth", "min", "max", "mostCommon", "histogram");

  final WorkingCopy copy;
  final int position;

  /** The rows that are not NULL, and their different values. */
  double present;

  double distinct;
  @Nullable Object min;
  @Nullable Object max;

  /** In the copy: the rows that are not NULL, their different values, and those that occur once. */
  private final double copied;

  private final double seen;
  private final double seenOnce;
  private double width;

  /**
   * Whether any value in the copy may have lost its end, so that the copy understates the width.
   */
  final boolean mayBeCut;

  /** With the share of the rows that are not NULL. */
  private final List<CommonValue> common = new ArrayList<>();

  private final List<Object> histogram = new ArrayList<>();

  ColumnProfile(WorkingCopy copy, int position) {
    this.copy = copy;
    this.position = position;
    String groups =
        "(SELECT c"
            + position
            + " AS v, count(*) AS n FROM "
            + copy.name
            + " WHERE v IS NOT NULL GROUP BY v)";
    double[] summary =
        copy.scratch
            .list(
                "SELECT coalesce(COLUMNS(*), 0) FROM (SELECT sum(n), count(*), count_if(n = 1), max(n), "
                    + (type().isText() || type().equals(Type.OPAQUE)
                        ? "sum(n * strlen(v)) / sum(n), max(strlen(v))"
                        : "0, 0")
                    + " FROM "
                    + groups
                    + ")",
                row ->
                    new double[] {
                      row.getDouble(1),
                      row.getDouble(2),
                      row.getDouble(3),
                      row.getDouble(4),
                      row.getDouble(5),
                      row.getDouble(6)
                    })
            .get(0);
    copied = summary[0];
    seen = summary[1];
    seenOnce = summary[2];
    width = summary[4];
    mayBeCut = summary[5] >= WorkingCopy.LONGEST_TEXT;
    present = copied;
    distinct = seen;
    if (hasValues() && copied > 0) {
      if (summary[3] >= leastCommonCount()) {
        readCommon(groups);
      }
      if (common.size() < seen) {
        readHistogram();
      } else {
        histogramFromCommon();
      }
      histogram.forEach(this::widenTo);
    }
  }

  String name() {
    return copy.table.columns().get(position).name();
  }

  Type type() {
    return copy.type(position);
  }

  /** Whether its values, and not only their number, are of use to estimates. */
  boolean hasValues() {
    return type().isOrdered() && !type().equals(Type.INTERVAL);
  }

  double width() {
    return width;
  }

  /** Whether the copy holds only the beginnings of many of its values. */
  boolean isMostlyCut() {
    return width > WorkingCopy.LONGEST_TEXT / 2.0;
  }

  /** How often a value must occur in the copy to be listed as common. */
  private double leastCommonCount() {
    double mean = copied / seen;
    return seen <= MOST_COMMON
        ? 1
        : copy.isComplete() ? Math.max(2, 2 * mean) : mean + SIGNIFICANT * (Math.sqrt(mean) + 1);
  }

  private void readCommon(String groups) {
    for (List<String> row :
        copy.scratch.list(
            "SELECT v::text, n FROM "
                + groups
                + " WHERE n >= "
                + leastCommonCount()
                + " AND length(v::text) < "
                + WorkingCopy.LONGEST_TEXT
                + " ORDER BY n DESC, v LIMIT "
                + MOST_COMMON,
            row -> List.of(row.getString(1), row.getString(2)))) {
      Object value = copy.value(position, row.get(0));
      if (value != null) {
        common.add(new CommonValue(value, Double.parseDouble(row.get(1)) / copied));
      }
    }
  }

  private void readHistogram() {
    String shares =
        IntStream.rangeClosed(0, BUCKETS)
            .mapToObj(i -> Double.toString((double) i / BUCKETS))
            .collect(joining(", "));
    for (String bound :
        copy.scratch.list(
            "SELECT unnest(quantile_disc(c"
                + position
                + ", ["
                + shares
                + "]))::text FROM "
                + copy.name,
            row -> row.getString(1))) {
      Object value = copy.value(position, bound);
      if (value != null) {
        histogram.add(value);
      }
    }
  }

  /** Where the common values are all of the copy's, its quantiles need no query. */
  private void histogramFromCommon() {
    double upTo = 0;
    for (CommonValue value :
        ImmutableList.sortedCopyOf(
            Comparator.comparing(CommonValue::value, Values::compare), common)) {
      upTo += value.fraction() * copied;
      while (histogram.size() * copied <= Math.rint(upTo) * BUCKETS) {
        histogram.add(value.value());
      }
    }
  }

  void widenTo(Object value) {
    min = min == null || Values.compare(value, min) < 0 ? value : min;
    max = max == null || Values.compare(value, max) > 0 ? value : max;
  }

  /** No more values than this are to be expected in the whole table. */
  double mostValues() {
    return seen + seenOnce * copy.rows / Math.max(1, copied);
  }

  /** Takes the results of a whole scan, whose count of values may be a little off. */
  void correct(double presentRows, double values, double bytes) {
    present = presentRows;
    width = mayBeCut ? bytes / Math.max(1, present) : width;
    boolean looksUnique = seenOnce == copied && values > 0.95 * present;
    distinct = looksUnique ? present : Math.min(present, Math.max(seen, values));
  }

  boolean isKey() {
    return copy.rows > 1 && distinct == copy.rows;
  }

  boolean isSkewed() {
    return !common.isEmpty() && common.get(0).fraction() * distinct > SKEWED;
  }

  List<CommonValue> common() {
    return common;
  }

  /** Replaces the statistics of a column in a cluster state. */
  void writeTo(ObjectNode json) {
    json.remove(FIELDS);
    if (copy.rows == 0) {
      return;
    }
    json.put("distinct", Math.round(distinct));
    json.set("nullFraction", rounded(1 - present / copy.rows));
    if (type().isText() || type().equals(Type.OPAQUE)) {
      json.set("avgWidth", rounded(Math.round(width * 10) / 10.0));
    }
    if (min == null || max == null) {
      return;
    }
    json.set("min", Json.value(min));
    json.set("max", Json.value(max));
    // One value of average frequency says that none stands out, which an empty list would leave
    // open.
    List<CommonValue> listed =
        common.isEmpty() && distinct < present && !histogram.isEmpty()
            ? List.of(new CommonValue(histogram.get(histogram.size() / 2), 1 / distinct))
            : common;
    if (!listed.isEmpty()) {
      json.set(
          "mostCommon",
          Json.array(
              listed,
              value ->
                  Json.object()
                      .<ObjectNode>set("value", Json.value(value.value()))
                      .set("fraction", rounded(value.fraction() * present / copy.rows))));
    }
    if (common.size() < distinct && histogram.size() > 2) {
      histogram.set(0, min);
      histogram.set(histogram.size() - 1, max);
      json.set("histogram", Json.array(histogram, Json::value));
    }
  }

  /** A number without the digits that would only clutter a diff. */
  static JsonNode rounded(double number) {
    BigDecimal digits = BigDecimal.valueOf(number).round(DIGITS).stripTrailingZeros();
    return Json.value(digits.scale() <= 0 ? (Object) digits.longValue() : digits);
  }
}
