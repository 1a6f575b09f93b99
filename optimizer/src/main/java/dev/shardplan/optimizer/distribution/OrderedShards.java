package dev.shardplan.optimizer.distribution;

import static java.util.Objects.requireNonNull;

import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.NullAnalysis;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.Placement;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** When the shards of a table hold its rows in a query's order. */
public final class OrderedShards {
  private OrderedShards() {}

  /** Whether the table's shards are ranges of this column first. */
  public static boolean isRangeKey(Column column, Table table, Map<Column, Integer> positions) {
    Placement placement = ((ClusterTable) table).placement();
    return placement.kind() == Placement.Kind.RANGE
        && placement.locatesRows()
        && placement.columns().get(0).equals(positions.get(column));
  }

  /**
   * Whether no row of a shard comes before a row of the shard before it. NULLs may lie anywhere.
   */
  public static boolean follow(List<SortKey> order, Operator.Scan scan) {
    Column key = order.isEmpty() ? null : order.get(0).column();
    return key != null
        && isRangeKey(key, scan.table(), scan.positions())
        // With a longer key, two shards can hold one value of its first column.
        && (order.size() == 1 || ((ClusterTable) scan.table()).placement().columns().size() == 1)
        && (!scan.table().columns().get(requireNonNull(scan.positions().get(key))).nullable()
            || NullAnalysis.rejectsNulls(scan.filter(), Set.of(key)));
  }
}
