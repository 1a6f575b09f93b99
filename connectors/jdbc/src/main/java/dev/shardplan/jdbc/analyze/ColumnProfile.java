package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.ColumnStatistics.CommonValue;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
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
  static final ImmutableList<String> FIELDS =
      ImmutableList.of(
          "distinct", "nullFraction", "avgWidth", "min", "max", "mostCommon", "histogram");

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
    ValueCounts counts =
        WorkingCopy.isBasic(type())
            ? new ValueCounts.InScratch(copy, position)
            : new ValueCounts.ByType(copy, position);
    ValueCounts.Summary summary = counts.summary();
    copied = summary.rows();
    seen = summary.values();
    seenOnce = summary.valuesSeenOnce();
    width = summary.width();
    mayBeCut = summary.mayBeCut();
    present = copied;
    distinct = seen;
    if (hasValues() && copied > 0) {
      if (summary.mostRowsOfAValue() >= leastCommonCount()) {
        counts
            .commonest(leastCommonCount(), MOST_COMMON)
            .forEach(value -> common.add(new CommonValue(value.value(), value.rows() / copied)));
      }
      if (common.size() < seen) {
        histogram.addAll(counts.quantiles(BUCKETS));
      } else {
        histogram.addAll(
            ValueCounts.quantiles(
                mapAll(common, value -> new ValueCounts.Counted(value.value(), rowsOf(value))),
                type(),
                BUCKETS));
      }
      histogram.forEach(this::widenTo);
    }
  }

  /** How many of the copied rows have a value. */
  long rowsOf(CommonValue value) {
    return Math.round(value.fraction() * copied);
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

  void widenTo(Object value) {
    min = min == null || type().compare(value, min) < 0 ? value : min;
    max = max == null || type().compare(value, max) > 0 ? value : max;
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
    if (type().hasVaryingWidth()) {
      json.set("avgWidth", rounded(Math.round(width * 10) / 10.0));
    }
    if (min == null || max == null) {
      return;
    }
    json.set("min", toJson(min));
    json.set("max", toJson(max));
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
                      .<ObjectNode>set("value", toJson(value.value()))
                      .set("fraction", rounded(value.fraction() * present / copy.rows))));
    }
    if (common.size() < distinct && histogram.size() > 2) {
      histogram.set(0, min);
      histogram.set(histogram.size() - 1, max);
      json.set("histogram", Json.array(histogram, this::toJson));
    }
  }

  JsonNode toJson(@Nullable Object value) {
    return Json.value(value, WorkingCopy.loosened(type()));
  }

  /** A number without the digits that would only clutter a diff. */
  static JsonNode rounded(double number) {
    BigDecimal digits = BigDecimal.valueOf(number).round(DIGITS).stripTrailingZeros();
    return Json.value(digits.scale() <= 0 ? (Object) digits.longValue() : digits);
  }
}
