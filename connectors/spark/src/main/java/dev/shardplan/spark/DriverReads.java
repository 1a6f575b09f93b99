package dev.shardplan.spark;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.Placement;
import dev.shardplan.cluster.adapter.Snapshots;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.embedded.QueryResult;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The scans of one query that the driver reads through the embedded executor. They run together on
 * the caller's thread, so they share each database's snapshot and an interrupt reaches them.
 */
final class DriverReads {
  private final Cluster cluster;
  private final List<Plan> plans = new ArrayList<>();
  private final List<QueryResult> results = new ArrayList<>();

  DriverReads(Cluster cluster) {
    this.cluster = cluster;
  }

  /** Reads those that have been added since the last call, which each round of a loop makes. */
  void run() {
    EmbeddedExecutor embedded = EmbeddedExecutor.forCluster(cluster);
    try (Snapshots snapshots = new Snapshots()) {
      results.addAll(
          mapAll(
              plans.subList(results.size(), plans.size()), plan -> embedded.run(plan, snapshots)));
    }
  }

  /** After {@link #run}, the supplier gives the rows of each of the node's machines. */
  Supplier<List<List<List<@Nullable Object>>>> add(
      ClusterTable table, Operator.Scan scan, PhysicalNode node) {
    int first = plans.size();
    List<Placement.Shard> shards = table.placement().shards();
    if (table.source().isPresent()
        && table.placement().kind() == Placement.Kind.RANDOM
        && shards.size() > 1) {
      // Read once: a source need not give its rows in the same order twice.
      plans.add(readingAll(shards, scan, node));
      return () ->
          Scans.deal(results.get(first).rows(), shards.size(), Scans.shardsRead(scan, node));
    }
    for (String machine : Lowering.machinesOf(node)) {
      Operator own = reading(scan, keepIf(scan.shards(), read -> read.machine().equals(machine)));
      plans.add(
          Interpreter.planOf(Interpreter.node(own, List.of(), node.columns(), List.of(machine))));
    }
    int end = plans.size();
    return () -> mapAll(results.subList(first, end), QueryResult::rows);
  }

  private static Plan readingAll(List<Placement.Shard> all, Operator.Scan scan, PhysicalNode node) {
    ImmutableList<Operator.ShardRead> reads =
        IntStream.range(0, all.size())
            .mapToObj(shard -> new Operator.ShardRead(shard, all.get(shard).primary().name()))
            .collect(toImmutableList());
    List<String> holders = reads.stream().map(Operator.ShardRead::machine).distinct().toList();
    ImmutableList<String> first = ImmutableList.of(holders.get(0));
    PhysicalNode whole = Interpreter.node(reading(scan, reads), List.of(), node.columns(), holders);
    Operator gather =
        new Operator.Send(Operator.Routing.GATHER, first, ImmutableList.of(), ImmutableList.of());
    return Interpreter.planOf(
        Interpreter.node(gather, List.of(whole), node.columns(), holders),
        Interpreter.node(new Operator.Receive(0), List.of(), node.columns(), first));
  }

  private static Operator reading(Operator.Scan scan, ImmutableList<Operator.ShardRead> shards) {
    return new Operator.Scan(scan.table(), scan.alias(), scan.positions(), scan.filter(), shards);
  }
}
