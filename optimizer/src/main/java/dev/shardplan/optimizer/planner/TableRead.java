package dev.shardplan.optimizer.planner;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.optimizer.distribution.Topology;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * The ways to read the shards that a scan needs under its filter.
 *
 * @param fraction how much of the table is read
 */
public record TableRead(
    Scan scan, Expression filter, ImmutableList<Topology.Reading> readings, double fraction) {
  /** The read of a scan, or of a filter that stands on one; null for any other operator. */
  static @Nullable TableRead of(LogicalNode top, Topology topology) {
    if (!((top instanceof Filter ? top.input() : top) instanceof Scan scan)) {
      return null;
    }
    if (!(scan.table() instanceof ClusterTable table)
        || (!table.belongsToCaller()
            && topology.cluster().table(table.name()).orElse(null) != table)) {
      throw new InvalidQueryException(
          "the table \""
              + scan.table().name()
              + "\" is not of this optimizer's cluster; build the plan over the same Cluster object");
    }
    Expression filter = top instanceof Filter above ? above.condition() : Literal.TRUE;
    BitSet shards = ShardPruning.shards(table, scan.positions(), filter);
    if (shards == null) {
      return new TableRead(scan, filter, topology.readings(table), 1);
    }
    return new TableRead(
        scan, filter, topology.readings(table, shards), topology.fraction(table, shards));
  }

  /** The read of just these shards. */
  public static TableRead of(
      Scan scan, Expression filter, ImmutableList<Topology.Reading> readings, BitSet shards) {
    double[] weights = Topology.weights(((ClusterTable) scan.table()).placement());
    return new TableRead(
        scan,
        filter,
        readings,
        shards.stream().mapToDouble(shard -> weights[shard]).sum() / Arrays.stream(weights).sum());
  }

  ClusterTable table() {
    return (ClusterTable) scan.table();
  }

  double rows() {
    return table().rows().orElse(Double.MAX_VALUE) * fraction;
  }
}
