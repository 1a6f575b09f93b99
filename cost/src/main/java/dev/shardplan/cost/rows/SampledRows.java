package dev.shardplan.cost.rows;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Column;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The rows of a table's sample that have passed all filters so far. Immutable. */
public final class SampledRows {
  final SampleIndex index;
  final int[] rows;
  private final Map<Column, Integer> positions;

  SampledRows(SampleIndex index, Map<Column, Integer> positions) {
    this(index, positions, index.allRows);
  }

  private SampledRows(SampleIndex index, Map<Column, Integer> positions, int[] rows) {
    this.index = index;
    this.positions = positions;
    this.rows = rows;
  }

  SampledRows withRows(int[] others) {
    return new SampledRows(index, positions, others);
  }

  SampleIndex.@Nullable Ranked column(Column column) {
    return index.column(positions.getOrDefault(column, -1));
  }

  /** The columns but for those that, in all of the sample, another of them determines. */
  Collection<Column> withoutDetermined(Collection<Column> columns) {
    List<Column> left = new ArrayList<>(columns);
    for (Column column : columns) {
      if (Iterables.any(left, other -> other != column && determines(other, column))) {
        left.remove(column);
      }
    }
    return left;
  }

  private boolean determines(Column first, Column second) {
    SampleIndex.Ranked known = column(first);
    SampleIndex.Ranked other = column(second);
    return known != null && other != null && known.alwaysDetermines(other);
  }

  double @Nullable [] matches(Column column, String storedName) {
    return index.matches(positions.getOrDefault(column, -1), storedName);
  }
}
