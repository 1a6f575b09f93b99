package dev.shardplan.cost.rows;

import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.ColumnStatistics;
import org.jspecify.annotations.Nullable;

/**
 * What is expected of one column's values.
 *
 * @param distinct the different values that are present, NULL not counted
 * @param domain the values that could be present. A filter on another column lowers the distinct
 *     count but not this, since it does not make two tables' keys any likelier to meet.
 * @param width average bytes
 * @param statistics the stored column's, as long as the values are still distributed as there
 * @param guess what to report when a default distinct count is used; null if the count is known
 */
public record ColumnEstimate(
    double distinct,
    double domain,
    double nullFraction,
    double width,
    @Nullable ColumnStatistics statistics,
    Origin origin,
    @Nullable String guess) {
  private static final double USUAL_TEXT_BYTES = 32;
  private static final int DIGITS_IN_EIGHT_BYTES = 18;

  /** The reading of a table that a column comes from. Equal only to itself. */
  public static final class Origin {
    private final double rows;

    public Origin(double rows) {
      this.rows = rows;
    }

    /** The table's rows before any filter. */
    public double rows() {
      return rows;
    }
  }

  /** A column of which only the type is known, so that every row may differ. */
  public static ColumnEstimate unknown(Type type, double rows) {
    return of(rows, 0, usualWidth(type), new Origin(rows));
  }

  static ColumnEstimate of(double distinct, double nullFraction, double width, Origin origin) {
    return new ColumnEstimate(distinct, distinct, nullFraction, width, null, origin, null);
  }

  /** The bytes of a value, where no statistic says. */
  public static double usualWidth(Type type) {
    return switch (type.kind()) {
      case NULL, BOOLEAN -> 1;
      case SMALLINT -> 2;
      case INTEGER, DATE -> 4;
      case BIGINT, DOUBLE, TIMESTAMP -> 8;
      case DECIMAL -> type.precision() > 0 && type.precision() <= DIGITS_IN_EIGHT_BYTES ? 8 : 16;
      case INTERVAL, OPAQUE -> 16;
      case CHAR, VARCHAR ->
          type.precision() > 0 ? Math.min(type.precision(), USUAL_TEXT_BYTES) : USUAL_TEXT_BYTES;
    };
  }

  /** After a fraction of the rows is kept for reasons that have nothing to do with this column. */
  ColumnEstimate sampled(double rowsBefore, double fraction) {
    if (fraction >= 1 || distinct < 1) {
      return this;
    }
    double kept =
        -distinct * Math.expm1(Math.max(1, rowsBefore / distinct) * Math.log1p(-fraction));
    return withDistinct(Math.max(1, kept));
  }

  /** After a filter on this column has left it so many values, and no NULL. */
  ColumnEstimate narrowedTo(double values) {
    double left = Math.max(1, Math.min(values, domain));
    return new ColumnEstimate(Math.min(distinct, left), left, 0, width, null, origin, null);
  }

  ColumnEstimate withDistinct(double values) {
    return new ColumnEstimate(values, domain, nullFraction, width, statistics, origin, guess);
  }

  ColumnEstimate withNullFraction(double fraction) {
    return new ColumnEstimate(distinct, domain, fraction, width, statistics, origin, guess);
  }
}
