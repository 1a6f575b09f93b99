package dev.shardplan.cost.rows;

import dev.shardplan.algebra.type.NumberLine;
import dev.shardplan.algebra.type.Type;
import java.time.LocalDate;
import java.util.List;

/**
 * The rows that a table has gained since its statistics were gathered. Their times and keys lie
 * past the recorded maximum, and a query that asks for those suggests that there are some.
 *
 * <p>They are as dense as the older rows, up to an unknown end: each further step is less likely to
 * be filled, by an exponential curve.
 */
final class NewRows {
  /** The share by which a table is expected to have grown. */
  private static final double GROWTH = 0.1;

  private NewRows() {}

  /** The fraction of a column's rows in the part of a range that is past its maximum. */
  static double in(ValueRange range, ColumnEstimate column, Type type) {
    List<Object> bounds = column.distribution().bounds();
    Object low = range.low();
    if (low == null
        || bounds.isEmpty()
        || column.distribution().storedName() == null
        || !(type.isPointInTime() || (type.isInteger() && column.isKey()))) {
      return 0;
    }
    Object max = bounds.get(bounds.size() - 1);
    if (low instanceof LocalDate != max instanceof LocalDate) {
      return 0;
    }
    double end = NumberLine.position(max);
    double step = NumberLine.isDiscrete(max) ? 1 : 0;
    double horizon = GROWTH * (end - NumberLine.position(bounds.get(0)) + step);
    double from = NumberLine.position(low) - end - (range.includesLow() ? step : 0);
    double to =
        range.high() == null
            ? Double.POSITIVE_INFINITY
            : NumberLine.position(range.high()) - end - (range.includesHigh() ? 0 : step);
    // "Since last week" asks for recorded rows, and says nothing of newer ones.
    boolean asksForNewRows = from >= 0 || (to > -from && to <= horizon / GROWTH);
    return asksForNewRows && horizon > 0 && to > from
        ? GROWTH * (Math.exp(-Math.max(0, from) / horizon) - Math.exp(-to / horizon))
        : 0;
  }
}
