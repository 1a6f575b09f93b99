package dev.shardplan.cluster;

import com.google.common.collect.ImmutableList;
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
}
