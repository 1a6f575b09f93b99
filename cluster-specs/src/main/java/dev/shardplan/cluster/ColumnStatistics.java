package dev.shardplan.cluster;

import static dev.shardplan.algebra.internal.Immutables.concat;

import com.google.common.collect.ImmutableList;
import java.util.List;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * What is believed of a column's values. Any of it may be missing, or wrong.
 *
 * @param distinct the number of different values, NULL not counted
 * @param histogram equi-depth bounds over all rows that are not NULL, common values included
 */
public record ColumnStatistics(
    OptionalDouble distinct,
    OptionalDouble nullFraction,
    OptionalDouble averageWidth,
    @Nullable Object min,
    @Nullable Object max,
    ImmutableList<Object> histogram,
    ImmutableList<CommonValue> mostCommon) {
  /** A value and the fraction of all rows that hold it. */
  public record CommonValue(Object value, double fraction) {}

  /** Nothing is known. The methods below each add to that. */
  public static final ColumnStatistics UNKNOWN =
      new ColumnStatistics(
          OptionalDouble.empty(),
          OptionalDouble.empty(),
          OptionalDouble.empty(),
          null,
          null,
          ImmutableList.of(),
          ImmutableList.of());

  public ColumnStatistics withDistinct(double count) {
    return new ColumnStatistics(
        OptionalDouble.of(count), nullFraction, averageWidth, min, max, histogram, mostCommon);
  }

  public ColumnStatistics withNullFraction(double fraction) {
    return new ColumnStatistics(
        distinct, OptionalDouble.of(fraction), averageWidth, min, max, histogram, mostCommon);
  }

  public ColumnStatistics withAverageWidth(double bytes) {
    return new ColumnStatistics(
        distinct, nullFraction, OptionalDouble.of(bytes), min, max, histogram, mostCommon);
  }

  public ColumnStatistics withRange(Object least, Object greatest) {
    return new ColumnStatistics(
        distinct, nullFraction, averageWidth, least, greatest, histogram, mostCommon);
  }

  public ColumnStatistics withHistogram(List<?> bounds) {
    return new ColumnStatistics(
        distinct, nullFraction, averageWidth, min, max, ImmutableList.copyOf(bounds), mostCommon);
  }

  /** These, with one more of the most common values. */
  public ColumnStatistics withCommonValue(Object value, double fraction) {
    return new ColumnStatistics(
        distinct,
        nullFraction,
        averageWidth,
        min,
        max,
        histogram,
        concat(mostCommon, List.of(new CommonValue(value, fraction))));
  }
}
