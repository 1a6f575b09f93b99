package dev.shardplan.cost.rows;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.type.NumberLine;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.ColumnStatistics;
import dev.shardplan.cluster.ForeignKey;
import dev.shardplan.cluster.TableColumn;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns a table's statistics, with their gaps and contradictions, into estimates, once. */
final class TableEstimates {
  /** Unknown never means small. */
  private static final double UNKNOWN_ROWS = 1e9;

  private static final double UNKNOWN_NULL_FRACTION = 0.01;

  private final ClusterTable table;
  private final double rows;
  private final List<ColumnEstimate> columns = new ArrayList<>();

  /** What to report when the column at a position is read. */
  private final Map<Integer, String> assumedWidths = new HashMap<>();

  /** For each foreign key of several columns, the rows that it refers to, if they are fewer. */
  private final Map<List<Integer>, Double> references = new HashMap<>();

  private final @Nullable SampleIndex sample;

  TableEstimates(ClusterTable table, Cluster cluster) {
    this.table = table;
    rows = RelationEstimate.bounded(table.rows().orElse(UNKNOWN_ROWS));
    for (int position = 0; position < table.columns().size(); position++) {
      columns.add(column(position, cluster));
    }
    for (ForeignKey key : table.foreignKeys()) {
      double referenced = cluster.table(key.referencedTable()).orElseThrow().rows().orElse(rows);
      if (key.columns().size() > 1 && referenced < rows) {
        references.put(key.columns(), RelationEstimate.bounded(referenced));
      }
    }
    sample =
        table
            .sample()
            .filter(stored -> !stored.weights().isEmpty())
            .map(stored -> new SampleIndex(table, stored))
            .orElse(null);
  }

  RelationEstimate of(Scan scan, Consumer<String> assumptions) {
    if (table.rows().isEmpty()) {
      assumptions.accept(
          "table "
              + table
              + " has no row count: assumed a billion rows, and too large to broadcast");
    }
    Map<List<Column>, Double> keys = new HashMap<>();
    references.forEach(
        (key, most) -> scan.columnsAt(key).ifPresent(known -> keys.put(known, most)));
    ColumnEstimate.Origin origin = new ColumnEstimate.Origin(rows, keys);
    Map<Column, ColumnEstimate> read = Maps.newHashMapWithExpectedSize(scan.positions().size());
    scan.positions()
        .forEach(
            (column, position) -> {
              read.put(column, columns.get(position).from(origin));
              String assumed = assumedWidths.get(position);
              if (assumed != null) {
                assumptions.accept(assumed);
              }
            });
    return new RelationEstimate(
        rows,
        read,
        table.rows().isEmpty(),
        sample == null ? null : new SampledRows(sample, scan.positions()));
  }

  private ColumnEstimate column(int position, Cluster cluster) {
    TableColumn column = table.columns().get(position);
    ColumnStatistics statistics = column.statistics();
    double nullFraction =
        column.nullable() ? statistics.nullFraction().orElse(UNKNOWN_NULL_FRACTION) : 0;
    OptionalDouble known = distinct(table, position, rows, cluster);
    double distinct = Math.max(1, Math.min(known.orElse(rows), rows));

    return new ColumnEstimate(
        distinct,
        distinct,
        nullFraction,
        width(table, column, assumed -> assumedWidths.put(position, assumed)),
        ValueDistribution.stored(table.name(), column),
        ColumnEstimate.Focus.NONE,
        new ColumnEstimate.Origin(rows),
        known.isPresent()
            ? null
            : "column " + table + "." + column.name() + " has no distinct count");
  }

  private static OptionalDouble distinct(
      ClusterTable table, int position, double rows, Cluster cluster) {
    TableColumn column = table.columns().get(position);
    if (isOnly(table.primaryKey(), position)) {
      return OptionalDouble.of(rows);
    }
    if (column.statistics().distinct().isPresent()) {
      return column.statistics().distinct();
    }
    if (column.type().equals(Type.BOOLEAN)) {
      return OptionalDouble.of(2);
    }
    if (Iterables.any(table.uniqueKeys(), key -> isOnly(key, position))) {
      return OptionalDouble.of(rows);
    }
    for (ForeignKey key : table.foreignKeys()) {
      if (isOnly(key.columns(), position)) {
        return cluster.table(key.referencedTable()).orElseThrow().rows();
      }
    }
    Object min = column.statistics().min();
    Object max = column.statistics().max();
    return min != null && max != null && NumberLine.isDiscrete(min)
        ? OptionalDouble.of(NumberLine.position(max) - NumberLine.position(min) + 1)
        : OptionalDouble.empty();
  }

  private static boolean isOnly(List<Integer> key, int position) {
    return key.size() == 1 && key.get(0) == position;
  }

  /** Columns of text without a width of their own share what is left of the table's row size. */
  private static double width(
      ClusterTable table, TableColumn column, Consumer<String> assumptions) {
    if (hasKnownWidth(column)) {
      return knownWidth(column);
    }
    double usual = ColumnEstimate.usualWidth(column.type());
    if (table.averageRowBytes().isEmpty()) {
      assumptions.accept(
          "column "
              + table
              + "."
              + column.name()
              + " has no average width: assumed "
              + (int) usual
              + " bytes");
      return usual;
    }
    double left = table.averageRowBytes().getAsDouble();
    double claims = 0;
    for (TableColumn other : table.columns()) {
      if (hasKnownWidth(other)) {
        left -= knownWidth(other);
      } else {
        claims += ColumnEstimate.usualWidth(other.type());
      }
    }
    return Math.max(1, left * usual / claims);
  }

  private static boolean hasKnownWidth(TableColumn column) {
    return column.statistics().averageWidth().isPresent()
        || (!column.type().hasVaryingWidth() && column.type().isOrdered());
  }

  private static double knownWidth(TableColumn column) {
    return column.statistics().averageWidth().orElse(ColumnEstimate.usualWidth(column.type()));
  }
}
