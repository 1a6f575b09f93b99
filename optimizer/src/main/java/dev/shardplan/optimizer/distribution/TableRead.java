package dev.shardplan.optimizer.distribution;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.ShardPruning;
import java.util.BitSet;
import java.util.Collections;
import org.jspecify.annotations.Nullable;

/**
 * The ways to read the shards that a scan needs under its filter.
 *
 * @param fraction how much of the table is read
 */
public record TableRead(
    Scan scan, Expression filter, ImmutableList<Topology.Reading> readings, double fraction) {
  /** The read of a scan, or of a filter that stands on one; null for any other operator. */
  public static @Nullable TableRead of(LogicalNode top, Topology topology) {
    if (!(Filter.inputOf(top) instanceof Scan scan)) {
      return null;
    }
    ClusterTable table = (ClusterTable) scan.table();
    Expression filter =
        top instanceof Filter above ? FilterOrder.cheapestFirst(above.condition()) : Literal.TRUE;
    BitSet shards = ShardPruning.shards(table, scan.positions(), filter);
    if (shards == null) {
      return new TableRead(scan, filter, topology.readings(table), inPartitions(scan, filter, 1));
    }
    return new TableRead(
        scan,
        filter,
        topology.readings(table, shards),
        inPartitions(scan, filter, topology.fraction(table, shards)));
  }

  /** The read of just the shards and copies that a scan names. */
  public static TableRead of(Operator.Scan scan, Topology topology) {
    BitSet shards = new BitSet();
    scan.shards().forEach(read -> shards.set(read.shard()));
    Scan logical = new Scan(scan.table(), scan.alias(), scan.positions());
    return new TableRead(
        logical,
        scan.filter(),
        ImmutableList.of(topology.reading(scan)),
        inPartitions(
            logical, scan.filter(), topology.fraction((ClusterTable) scan.table(), shards)));
  }

  /** The fraction of the table that is both in some shards and in the partitions that are read. */
  private static double inPartitions(Scan scan, Expression filter, double inShards) {
    ClusterTable table = (ClusterTable) scan.table();
    double inPartitions = table.partitions().fraction(scan.positions(), filter);
    // Shards and partitions by one column drop the same rows.
    return Collections.disjoint(table.partitions().columns(), table.placement().columns())
        ? inShards * inPartitions
        : Math.min(inShards, inPartitions);
  }

  public ClusterTable table() {
    return (ClusterTable) scan.table();
  }

  public double rows() {
    return table().rows().orElse(Double.MAX_VALUE) * fraction;
  }
}
