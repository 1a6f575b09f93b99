package dev.shardplan.optimizer.planner;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.Placement;
import dev.shardplan.optimizer.distribution.Layout;
import dev.shardplan.optimizer.distribution.Topology;
import java.util.Arrays;
import java.util.BitSet;

/**
 * Which shards a scan reads under its filter, and where that leaves its rows.
 *
 * @param layout the table's stored layout, or one machine if all that is read lies there
 * @param loaded the machines that have any of what is read, and their shares of it
 * @param fraction how much of the table is read
 */
record TableRead(
    Scan scan,
    Expression filter,
    Layout layout,
    Layout loaded,
    ImmutableList<Operator.ShardRead> reads,
    double fraction) {
  static TableRead of(Scan scan, Expression filter, Topology topology) {
    if (!(scan.table() instanceof ClusterTable table)
        || topology.cluster().table(table.name()).orElse(null) != table) {
      throw new InvalidQueryException(
          "the table \""
              + scan.table().name()
              + "\" is not of this optimizer's cluster; build the plan over the same Cluster object");
    }
    Placement placement = table.placement();
    BitSet shards = ShardPruning.shards(placement, scan.positions(), filter);
    Topology.TableLayout whole = topology.of(table);
    if (shards == null) {
      return new TableRead(scan, filter, whole.stored(), whole.loaded(), whole.reads(), 1);
    }
    Layout loaded =
        shards.isEmpty() ? whole.loaded().singles().get(0) : topology.loaded(placement, shards);
    double[] weights = Topology.weights(placement);
    double fraction =
        shards.stream().mapToDouble(shard -> weights[shard]).sum() / Arrays.stream(weights).sum();
    return new TableRead(
        scan,
        filter,
        loaded.isSingle() ? loaded : whole.stored(),
        loaded,
        Topology.reads(placement, shards),
        fraction);
  }

  ClusterTable table() {
    return (ClusterTable) scan.table();
  }

  double rows() {
    return table().rows().orElse(Double.MAX_VALUE) * fraction;
  }
}
