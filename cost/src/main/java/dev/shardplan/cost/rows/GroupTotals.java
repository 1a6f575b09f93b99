package dev.shardplan.cost.rows;

import dev.shardplan.algebra.type.Casts;
import dev.shardplan.algebra.type.NumberLine;
import dev.shardplan.algebra.type.Type;
import java.util.List;

/**
 * How the sums of groups spread, so that a HAVING on one is not a blind guess. Groups vary in size
 * as if rows fell into them at random; their sums then have a known mean and deviation. The curve
 * is the logistic one, whose long tails allow for groups that vary more than that.
 */
final class GroupTotals {
  private static final int DEVIATIONS = 8;
  private static final double LOGISTIC_SLOPE = Math.PI / Math.sqrt(3);
  private static final double LARGEST_TOTAL = 1e18;

  private GroupTotals() {}

  static ValueDistribution of(ColumnEstimate summed, double rowsPerGroup, Type type) {
    ValueDistribution values = summed.distribution();
    List<Object> bounds = values.bounds();
    if (bounds.isEmpty() || !(bounds.get(0) instanceof Number)) {
      return ValueDistribution.UNKNOWN;
    }
    double mean = 0;
    double meanSquare = 0;
    for (int i = 0; i < values.common().size(); i++) {
      double value = NumberLine.position(values.common().get(i));
      mean += values.fractionOfCommon(i) * value;
      meanSquare += values.fractionOfCommon(i) * value * value;
    }
    for (int i = 1; i < bounds.size(); i++) {
      double low = NumberLine.position(bounds.get(i - 1));
      double high = NumberLine.position(bounds.get(i));
      double fraction = values.rest() * (values.restBelow(i) - values.restBelow(i - 1));
      mean += fraction * (low + high) / 2;
      meanSquare += fraction * (low * low + low * high + high * high) / 3;
    }
    double count = rowsPerGroup * (1 - summed.nullFraction());
    double deviation = Math.sqrt(count * meanSquare);
    if (!(deviation > 0 && Math.abs(count * mean) + DEVIATIONS * deviation < LARGEST_TOTAL)) {
      return ValueDistribution.UNKNOWN;
    }
    Object[] totals = new Object[2 * DEVIATIONS + 1];
    double[] below = new double[totals.length];
    for (int i = 0; i < totals.length; i++) {
      double total = count * mean + (i - DEVIATIONS) * deviation;
      totals[i] = type.isInteger() ? Casts.cast(total, type) : total;
      below[i] =
          i == 0
              ? 0
              : i == totals.length - 1 ? 1 : 1 / (1 + Math.exp(LOGISTIC_SLOPE * (DEVIATIONS - i)));
    }
    return ValueDistribution.between(totals, below);
  }
}
