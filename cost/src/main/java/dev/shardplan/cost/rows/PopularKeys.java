package dev.shardplan.cost.rows;

import static dev.shardplan.algebra.Immutables.keepIf;
import static dev.shardplan.algebra.Immutables.mapAll;

import com.google.common.collect.Iterables;
import com.google.common.math.LongMath;
import com.google.common.math.Stats;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.ColumnStatistics;
import dev.shardplan.cluster.ColumnStatistics.CommonValue;
import dev.shardplan.cluster.TableColumn;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for the missing common values of a key column. Integer columns that span the same wide
 * range refer to the same things, and a thing that two of them list as common is popular in itself:
 * the customer with the most orders and the most returns will have many reviews too.
 */
final class PopularKeys {
  private static final double FEWEST_VALUES = 1000;

  /** Each column asks no more, or loading a catalog would be quadratic. */
  private static final int MOST_WITNESSES = 100;

  /** How far, as a share of their length, the ends of two ranges that are the same may differ. */
  private static final double TOLERANCE = 0.01;

  /** A value in fewer rows than this may lead a list by chance. */
  private static final double FEWEST_ROWS = 25;

  /**
   * A column's least value, if known, and its popular ones with their shares of what is not NULL.
   */
  private record Witness(@Nullable Object min, List<CommonValue> popular) {}

  private final NavigableMap<Long, List<Witness>> byMaximum = new TreeMap<>();

  PopularKeys(Cluster cluster) {
    for (ClusterTable table : cluster.tables()) {
      for (TableColumn column : table.columns()) {
        ColumnStatistics statistics = column.statistics();
        if (statistics.distinct().orElse(0) >= FEWEST_VALUES
            && statistics.max() instanceof Long max) {
          List<CommonValue> popular =
              mapAll(
                  keepIf(
                      statistics.mostCommon(),
                      common -> common.fraction() * table.rows().orElse(0) >= FEWEST_ROWS),
                  common ->
                      new CommonValue(
                          common.value(),
                          common.fraction() / Math.max(common.fraction(), present(statistics))));
          if (!popular.isEmpty()) {
            byMaximum
                .computeIfAbsent(max, unused -> new ArrayList<>())
                .add(new Witness(statistics.min(), popular));
          }
        }
      }
    }
  }

  /** Each value that two columns of the same range list, with the mean of its fractions. */
  List<CommonValue> among(ColumnStatistics column) {
    if (!(column.max() instanceof Long max)
        || column.distinct().orElse(FEWEST_VALUES) < FEWEST_VALUES) {
      return List.of();
    }
    long slack =
        (long) (TOLERANCE * Math.abs((double) max - (column.min() instanceof Long min ? min : 0)));
    Map<Object, List<Double>> fractions = new LinkedHashMap<>();
    Iterable<Witness> near =
        Iterables.concat(
            byMaximum
                .subMap(
                    LongMath.saturatedSubtract(max, slack),
                    true,
                    LongMath.saturatedAdd(max, slack),
                    true)
                .values());
    for (Witness other : Iterables.limit(near, MOST_WITNESSES)) {
      if (!(column.min() instanceof Long min && other.min() instanceof Long otherMin)
          || Math.abs((double) min - otherMin) <= slack) {
        other
            .popular()
            .forEach(
                common ->
                    fractions
                        .computeIfAbsent(common.value(), unused -> new ArrayList<>())
                        .add(common.fraction()));
      }
    }
    return mapAll(
        keepIf(fractions.entrySet(), listed -> listed.getValue().size() > 1),
        listed ->
            new CommonValue(listed.getKey(), present(column) * Stats.meanOf(listed.getValue())));
  }

  private static double present(ColumnStatistics column) {
    return 1 - column.nullFraction().orElse(0);
  }
}
