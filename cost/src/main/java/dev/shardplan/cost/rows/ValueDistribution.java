package dev.shardplan.cost.rows;

import dev.shardplan.algebra.type.Values;
import dev.shardplan.cluster.ColumnStatistics;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.OptionalDouble;

/**
 * Reads fractions of a column's rows, NULLs left out, from its common values, histogram and range.
 */
final class ValueDistribution {
  private static final int LEADING_CHARACTERS = 6;
  private static final double TEXT_RADIX = 128;

  private ValueDistribution() {}

  static double fractionEqualTo(ColumnEstimate column, Object value) {
    ColumnStatistics statistics = column.statistics();
    double even = 1 / Math.max(1, column.domain());
    if (statistics == null || statistics.mostCommon().isEmpty()) {
      return even;
    }
    double notNull = Math.max(Double.MIN_NORMAL, 1 - statistics.nullFraction().orElse(0));
    double common = 0;
    for (ColumnStatistics.CommonValue candidate : statistics.mostCommon()) {
      if (Values.equal(candidate.value(), value)) {
        return Math.min(1, candidate.fraction() / notNull);
      }
      common += candidate.fraction();
    }
    return Math.max(0, 1 - common / notNull)
        / Math.max(1, column.domain() - statistics.mostCommon().size());
  }

  /** The fraction below the value, or at or below it; empty if nothing is known of the order. */
  static OptionalDouble fractionBelow(ColumnEstimate column, Object value, boolean inclusive) {
    ColumnStatistics statistics = column.statistics();
    if (statistics == null) {
      return OptionalDouble.empty();
    }
    List<Object> bounds = statistics.histogram();
    if (bounds.size() < 2 && statistics.min() != null && statistics.max() != null) {
      bounds = List.of(statistics.min(), statistics.max());
    }
    double notNull = Math.max(Double.MIN_NORMAL, 1 - statistics.nullFraction().orElse(0));
    double commonBelow = 0;
    double commonAbove = 0;
    for (ColumnStatistics.CommonValue common : statistics.mostCommon()) {
      if (isBelow(common.value(), value, inclusive)) {
        commonBelow += common.fraction() / notNull;
      } else {
        commonAbove += common.fraction() / notNull;
      }
    }
    if (bounds.size() < 2) {
      return commonBelow + commonAbove > 0
          ? OptionalDouble.of(commonBelow + Math.max(0, 1 - commonBelow - commonAbove) / 2)
          : OptionalDouble.empty();
    }
    // The common values are exact, so they overrule the interpolation where it contradicts them.
    return OptionalDouble.of(
        Math.min(
            1,
            Math.max(
                commonBelow,
                Math.min(1 - commonAbove, interpolate(column, bounds, value, inclusive)))));
  }

  private static boolean isBelow(Object candidate, Object value, boolean inclusive) {
    return Values.compare(candidate, value) < (inclusive ? 1 : 0);
  }

  private static double interpolate(
      ColumnEstimate column, List<Object> bounds, Object value, boolean inclusive) {
    int below = 0;
    while (below < bounds.size() && isBelow(bounds.get(below), value, inclusive)) {
      below++;
    }
    if (below == 0 || below == bounds.size()) {
      return below == 0 ? 0 : 1;
    }
    double low = position(bounds.get(below - 1));
    double high = position(bounds.get(below));
    double within = (position(value) - low) / (high - low);
    double fraction =
        (below - 1 + (within >= 0 && within <= 1 ? within : 0.5)) / (bounds.size() - 1);
    // Each value is a step, so the line runs from the top of the first step to the top of the last.
    double step = 1 / Math.max(2, column.domain());
    return fraction * (1 - step) + (inclusive ? step : 0);
  }

  static boolean isDiscrete(Object value) {
    return value instanceof Long || value instanceof LocalDate;
  }

  /** The value's place on a line, in which neighbouring integers or dates are 1 apart. */
  static double position(Object value) {
    if (value instanceof Number number) {
      return number.doubleValue();
    }
    if (value instanceof LocalDate date) {
      return (double) date.toEpochDay();
    }
    if (value instanceof LocalDateTime time) {
      return (double) time.toEpochSecond(ZoneOffset.UTC);
    }
    String text = value.toString();
    double position = 0;
    for (int i = 0; i < LEADING_CHARACTERS; i++) {
      position =
          position * TEXT_RADIX
              + (i < text.length() ? Math.min(text.charAt(i), TEXT_RADIX - 1) : 0);
    }
    return position;
  }
}
