package dev.shardplan.cost.rows;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.type.NumberLine;
import dev.shardplan.algebra.type.Values;
import dev.shardplan.cluster.ColumnStatistics;
import dev.shardplan.cluster.ColumnStatistics.CommonValue;
import dev.shardplan.cluster.TableColumn;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * How a column's rows spread over its values: common values with a fraction each, and the rest
 * evenly between neighbouring bounds. Fractions are of the rows that are not NULL. Immutable, and
 * equal only to itself.
 */
public final class ValueDistribution {

  private static final Object[] NO_VALUES = {};
  private static final double[] NO_FRACTIONS = {};

  /** All values are equally frequent, and nothing is known of their order. */
  public static final ValueDistribution UNKNOWN =
      new ValueDistribution(null, NO_VALUES, new double[1], NO_VALUES, NO_FRACTIONS);

  /** The table and column, as long as the rows spread as they do there. */
  private final @Nullable String storedName;

  private final Object[] common;

  /** Item i is the sum of the fractions of the first i common values. */
  private final double[] commonBelow;

  private final double greatestFraction;

  private final Object[] bounds;

  /** The share of the rest that lies below each bound: first 0, last 1. */
  private final double[] restBelow;

  private ValueDistribution(
      @Nullable String storedName,
      Object[] common,
      double[] commonBelow,
      Object[] bounds,
      double[] restBelow) {
    this.storedName = storedName;
    this.common = common;
    this.commonBelow = commonBelow;
    this.bounds = bounds;
    this.restBelow = restBelow;
    double greatest = 0;
    for (int i = 0; i < common.length; i++) {
      greatest = Math.max(greatest, commonBelow[i + 1] - commonBelow[i]);
    }
    greatestFraction = greatest;
  }

  static ValueDistribution stored(String table, TableColumn column) {
    ColumnStatistics statistics = column.statistics();
    List<Object> bounds = statistics.histogram();
    if (bounds.size() < 2 && statistics.min() != null && statistics.max() != null) {
      bounds =
          ImmutableList.sortedCopyOf(Values.ORDER, List.of(statistics.min(), statistics.max()));
    }
    return of(
        storedName(table, column.name()),
        column.type().isOrdered() ? statistics.mostCommon() : List.of(),
        1 - statistics.nullFraction().orElse(0),
        bounds);
  }

  static String storedName(String table, String column) {
    return Names.fold(table + "." + column);
  }

  /**
   * Builds one from common values and equi-depth bounds.
   *
   * @param total what the fractions of all values add up to, unless those given add up to more
   */
  static ValueDistribution of(
      @Nullable String storedName, List<CommonValue> values, double total, List<Object> bounds) {
    NavigableMap<Object, Double> sorted = new TreeMap<>(Values.ORDER);
    double listed = Double.MIN_NORMAL;
    for (CommonValue value : values) {
      sorted.merge(value.value(), value.fraction(), Double::sum);
      listed += value.fraction();
    }
    Object[] common = sorted.keySet().toArray();
    double[] commonBelow = new double[common.length + 1];
    int count = 0;
    for (double fraction : sorted.values()) {
      commonBelow[count + 1] = commonBelow[count] + fraction / Math.max(total, listed);
      count++;
    }
    if (bounds.size() < 2) {
      return new ValueDistribution(storedName, common, commonBelow, NO_VALUES, NO_FRACTIONS);
    }
    // The bounds count the common values too, which are taken out here.
    double[] restBelow = new double[bounds.size()];
    double rest = Math.max(Double.MIN_NORMAL, 1 - commonBelow[count]);
    for (int i = 1; i < restBelow.length; i++) {
      double below =
          (double) i / (restBelow.length - 1)
              - commonBelow[NumberLine.countBelow(common, bounds.get(i), true)];
      restBelow[i] = Math.min(1, Math.max(restBelow[i - 1], below / rest));
    }
    restBelow[restBelow.length - 1] = 1;
    return new ValueDistribution(storedName, common, commonBelow, bounds.toArray(), restBelow);
  }

  /** Builds one from ascending bounds, and the fraction of the rows below each. */
  static ValueDistribution between(Object[] bounds, double[] below) {
    return new ValueDistribution(null, NO_VALUES, new double[1], bounds, below);
  }

  /** The same spread of the rest, beside other common values; the total is as in {@link #of}. */
  ValueDistribution withCommon(List<CommonValue> values, double total) {
    ValueDistribution listed = of(null, values, total, List.of());
    return new ValueDistribution(null, listed.common, listed.commonBelow, bounds, restBelow);
  }

  @Nullable String storedName() {
    return storedName;
  }

  /** The same spread, in rows that are no longer a table's own. */
  ValueDistribution derived() {
    return storedName == null
        ? this
        : new ValueDistribution(null, common, commonBelow, bounds, restBelow);
  }

  /** The same range, with no value more frequent than another. */
  ValueDistribution evened() {
    return bounds.length == 0
        ? UNKNOWN
        : new ValueDistribution(
            null,
            NO_VALUES,
            new double[1],
            new Object[] {bounds[0], bounds[bounds.length - 1]},
            new double[] {0, 1});
  }

  /** The common values, in order. */
  List<Object> common() {
    return Arrays.asList(common);
  }

  double fractionOfCommon(int index) {
    return commonBelow[index + 1] - commonBelow[index];
  }

  /** The index of a common value, or a negative number. */
  int indexOf(Object value) {
    return Arrays.binarySearch(common, value, Values.ORDER);
  }

  List<Object> bounds() {
    return Arrays.asList(bounds);
  }

  /** The fraction of the rows whose value is not a common one. */
  double rest() {
    return Math.max(0, 1 - commonBelow[common.length]);
  }

  /** The number of values that are not common, given the number of all. */
  double restValues(double domain) {
    return Math.max(1, domain - common.length);
  }

  double restBelow(int bound) {
    return restBelow[bound];
  }

  boolean knowsOrder() {
    return bounds.length > 0 || common.length > 0;
  }

  /** The fraction of the most common value, or 0 if none is listed. */
  double greatestFraction() {
    return greatestFraction;
  }

  boolean isInRange(Object value) {
    return bounds.length == 0
        || (Values.compare(bounds[0], value) <= 0
            && Values.compare(value, bounds[bounds.length - 1]) <= 0);
  }

  double fractionEqualTo(Object value, double domain) {
    int index = indexOf(value);
    return index >= 0 ? fractionOfCommon(index) : rest() / restValues(domain);
  }

  /** The fraction below the value, or at or below it. */
  double fractionBelow(Object value, boolean inclusive, double domain) {
    return commonBelow[NumberLine.countBelow(common, value, inclusive)]
        + rest() * shareOfRestBelow(value, inclusive, domain);
  }

  private double shareOfRestBelow(Object value, boolean inclusive, double domain) {
    if (bounds.length == 0) {
      return 0.5;
    }
    int below = NumberLine.countBelow(bounds, value, inclusive);
    if (below == 0 || below == bounds.length) {
      return below == 0 ? 0 : 1;
    }
    double share =
        restBelow[below - 1]
            + (restBelow[below] - restBelow[below - 1])
                * NumberLine.share(bounds[below - 1], value, bounds[below]);
    // Each value is a step, so the line runs from the top of the first step to the top of the last.
    double step = 1 / Math.max(2, restValues(domain));
    return share * (1 - step) + (inclusive ? step : 0);
  }

  /** The number of values in a range. */
  double valuesIn(ValueRange range, double domain) {
    return Math.max(0, range.countUpTo(common) - range.countBefore(common))
        + restValues(domain) * Math.max(0, shareUpTo(range, domain) - shareBefore(range, domain));
  }

  double fractionIn(ValueRange range, double domain) {
    return (range.high() == null ? 1 : fractionBelow(range.high(), range.includesHigh(), domain))
        - (range.low() == null ? 0 : fractionBelow(range.low(), !range.includesLow(), domain));
  }

  private double shareBefore(ValueRange range, double domain) {
    return range.low() == null ? 0 : shareOfRestBelow(range.low(), !range.includesLow(), domain);
  }

  private double shareUpTo(ValueRange range, double domain) {
    return range.high() == null ? 1 : shareOfRestBelow(range.high(), range.includesHigh(), domain);
  }

  /** The spread of the rows that lie in a range. */
  ValueDistribution within(ValueRange range, double domain) {
    double kept = fractionIn(range, domain);
    if (bounds.length == 0 || kept <= 0) {
      return UNKNOWN;
    }
    int first = range.countBefore(common);
    int end = Math.max(first, range.countUpTo(common));
    double[] sums = new double[end - first + 1];
    Arrays.setAll(sums, i -> Math.min(1, (commonBelow[first + i] - commonBelow[first]) / kept));
    int from = range.countBefore(bounds);
    int inner = Math.max(0, range.countUpTo(bounds) - from);
    Object[] cut = new Object[inner + 2];
    System.arraycopy(bounds, from, cut, 1, inner);
    cut[0] = from == 0 ? bounds[0] : requireNonNull(range.low());
    cut[inner + 1] =
        from + inner == bounds.length || range.high() == null
            ? bounds[bounds.length - 1]
            : range.high();
    double before = shareBefore(range, domain);
    double share = Math.max(Double.MIN_NORMAL, shareUpTo(range, domain) - before);
    double[] shares = new double[cut.length];
    for (int i = 0; i < inner; i++) {
      shares[i + 1] = Math.max(0, Math.min(1, (restBelow[from + i] - before) / share));
    }
    shares[inner + 1] = 1;
    return new ValueDistribution(null, Arrays.copyOfRange(common, first, end), sums, cut, shares);
  }

  /** The spread of the rows that hold one of these values. */
  ValueDistribution among(List<Object> values, double domain) {
    return of(
        null,
        mapAll(
            values,
            value ->
                new CommonValue(
                    value,
                    Math.max(fractionEqualTo(value, domain), Double.MIN_NORMAL / Math.ulp(1.0)))),
        0,
        List.of());
  }

  /** The value at a share of the way through the rest, which must have bounds. */
  Object restAt(double share) {
    int bound = 1;
    while (restBelow[bound] < share) {
      bound++;
    }
    return NumberLine.between(
        bounds[bound - 1],
        bounds[bound],
        (share - restBelow[bound - 1]) / (restBelow[bound] - restBelow[bound - 1]));
  }
}
