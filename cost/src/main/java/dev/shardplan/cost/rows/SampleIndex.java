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
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A table's sample, prepared for filtering: a column is its different values in order, and each
 * row's rank among them. A test is then made once for each value, or by binary search.
 */
final class SampleIndex {
  /** One column. The rank of NULL is the number of values. */
  static final class Ranked {
    final Object[] values;
    final int[] ranks;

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
