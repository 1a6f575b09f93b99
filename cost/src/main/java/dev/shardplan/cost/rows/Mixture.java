package dev.shardplan.cost.rows;

import dev.shardplan.cluster.ColumnStatistics.CommonValue;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The values of an expression that takes them from several sources, each for some of its rows. */
final class Mixture {
  private final List<CommonValue> common = new ArrayList<>();
  private double nulls;
  private double present;

  /** The source that gives most of the values that are not common, and how many it gives. */
  private ValueDistribution widest = ValueDistribution.UNKNOWN;

  private double widestRest;

  void addValue(@Nullable Object value, double fraction) {
    if (value == null) {
      nulls += fraction;
    } else if (fraction > 0) {
      common.add(new CommonValue(value, fraction));
      present += fraction;
    }
  }

  /** Adds rows that are not NULL. */
  void addValues(ValueDistribution values, double fraction) {
    addValues(values, fraction, value -> true);
  }

  /** Likewise, but of the common values only those that pass a test can be among them. */
  void addValues(ValueDistribution values, double fraction, Predicate<Object> canOccur) {
    List<CommonValue> occurring = new ArrayList<>();
    double left = values.rest();
    for (int i = 0; i < values.common().size(); i++) {
      if (canOccur.test(values.common().get(i))) {
        occurring.add(new CommonValue(values.common().get(i), values.fractionOfCommon(i)));
        left += values.fractionOfCommon(i);
      }
    }
    double scale = left > 0 ? fraction / left : 0;
    occurring.forEach(value -> addValue(value.value(), value.fraction() * scale));
    double rest = left > 0 ? values.rest() * scale : fraction;
    present += rest;
    if (rest > widestRest) {
      widest = values;
      widestRest = rest;
    }
  }

  /** The estimate with these values in place of its own. */
  ColumnEstimate into(ColumnEstimate estimate, double domain) {
    return estimate
        .withValues(Math.max(1, domain), widest.withCommon(common, present))
        .withNullFraction(nulls == 0 ? 0 : nulls / (nulls + present));
  }
}
