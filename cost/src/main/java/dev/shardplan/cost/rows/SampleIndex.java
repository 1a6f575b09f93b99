package dev.shardplan.cost.rows;

import dev.shardplan.algebra.type.NumberLine;
import dev.shardplan.algebra.type.Values;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.TableSample;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A table's sample, prepared for filtering: a column is its different values in order, and each
 * row's rank among them. A test is then made once for each value, or by binary search.
 */
final class SampleIndex {
  /** Fewer pairs of rows than this may all agree by luck. */
  private static final double FEWEST_PAIRS = 4;

  /** One column. The rank of NULL is the number of values. */
  static final class Ranked {
    final Object[] values;
    final int[] ranks;
    private final Map<Ranked, Double> determined = new ConcurrentHashMap<>();

    private Ranked(List<@Nullable Object> cells) {
      Set<Object> different = new TreeSet<>(Values.ORDER);
      cells.stream().filter(Objects::nonNull).forEach(different::add);
      values = different.toArray();
      ranks = new int[cells.size()];
      Arrays.setAll(
          ranks,
          row -> {
            Object cell = cells.get(row);
            return cell == null ? values.length : NumberLine.countBelow(values, cell, false);
          });
    }

    /**
     * How far this column determines another, from 0 to 1: of the pairs of rows that agree here and
     * would by chance differ there, the share that agrees there too.
     */
    double determines(Ranked other) {
      return determined.computeIfAbsent(other, this::measureDependence);
    }

    /** Most pairs of columns are ruled out by their first few rows, and are never measured. */
    boolean alwaysDetermines(Ranked other) {
      int[] partners = new int[values.length];
      for (int row = 0; row < ranks.length; row++) {
        if (ranks[row] < values.length) {
          if (partners[ranks[row]] != 0 && partners[ranks[row]] != other.ranks[row] + 1) {
            return false;
          }
          partners[ranks[row]] = other.ranks[row] + 1;
        }
      }
      return determines(other) == 1;
    }

    private double measureDependence(Ranked other) {
      double pairs = values.length == ranks.length ? 0 : agreeing(row -> ranks[row]);
      if (pairs < FEWEST_PAIRS) {
        return 0;
      }
      double both = agreeing(row -> (long) ranks[row] << Integer.SIZE | other.ranks[row]);
      double all = agreeing(row -> 0);
      double expected = pairs * (1 - agreeing(row -> other.ranks[row]) / all);
      return expected < FEWEST_PAIRS ? 0 : Math.max(0, 1 - (pairs - both) / expected);
    }

    /** Among the rows that have a value here, the pairs with the same key. */
    private double agreeing(IntToLongFunction key) {
      long[] keys =
          IntStream.range(0, ranks.length)
              .filter(row -> ranks[row] < values.length)
              .mapToLong(key)
              .sorted()
              .toArray();
      double pairs = 0;
      int earlier = 0;
      for (int i = 1; i < keys.length; i++) {
        earlier = keys[i] == keys[i - 1] ? earlier + 1 : 0;
        pairs += earlier;
      }
      return pairs;
    }

    @Nullable Object valueOfRank(int rank) {
      return rank < values.length ? values[rank] : null;
    }
  }

  /** How many rows of the table each sampled one stands for. */
  final double[] weights;

  final double totalWeight;

  /** The numbers of all sampled rows. */
  final int[] allRows;

  /** Whether the sample is the whole table. */
  final boolean isComplete;

  private final Map<Integer, Ranked> columns = new HashMap<>();
  private final Map<List<Object>, double[]> matches = new HashMap<>();

  SampleIndex(ClusterTable table, TableSample sample) {
    weights = sample.weights().toArray();
    totalWeight = Arrays.stream(weights).sum();
    allRows = IntStream.range(0, weights.length).toArray();
    isComplete = table.rows().orElse(Double.POSITIVE_INFINITY) <= weights.length;
    sample
        .values()
        .forEach(
            (position, cells) -> {
              if (table.columns().get(position).type().isOrdered()) {
                columns.put(position, new Ranked(cells));
              }
            });
    for (TableSample.Matches join : sample.matches()) {
      matches.put(
          List.of(join.column(), ValueDistribution.storedName(join.table(), join.on())),
          join.counts().toArray());
    }
  }

  @Nullable Ranked column(int position) {
    return columns.get(position);
  }

  /** For each row, how many rows of another stored column hold its value; null if unknown. */
  double @Nullable [] matches(int position, String storedName) {
    return matches.get(List.of(position, storedName));
  }

  double weightOf(int[] rows) {
    double sum = 0;
    for (int row : rows) {
      sum += weights[row];
    }
    return sum;
  }
}
