package dev.shardplan.optimizer.check;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.check.Rules;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.physical.ShardRouting;
import dev.shardplan.algebra.physical.Sink;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.InvalidClusterException;
import dev.shardplan.cluster.Placement;
import dev.shardplan.optimizer.distribution.BucketMap;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;

/** Checks that each change reaches every copy that it belongs in. */
final class WriteCheck {
  private WriteCheck() {}

  /** The predicate says whether the write's rows lie in some buckets by some columns. */
  static void check(
      Rules rules,
      Sink.Write write,
      Plan plan,
      Cluster cluster,
      BiPredicate<BucketMap, List<Column>> hasKey) {
    ClusterTable table = (ClusterTable) write.table();
    Placement placement = table.placement();
    boolean inserts = write.mayInsert();
    rules.require(
        !inserts || write.row().size() == table.columns().size(),
        "an insert needs a value for each column");
    rules.require(
        table.shardCount() == 1
            || placement.columns().isEmpty()
            || (placement.locatesRows() ? write.shardKey().equals(placement.columns()) : !inserts),
        "its shard key does not say in which shard a row belongs");
    BitSet written = ShardRouting.writtenBy(plan);
    Set<Operator.ShardRead> listed = Set.copyOf(write.copies());
    List<Operator.ShardRead> needed = new ArrayList<>();
    for (int shard = 0; shard < table.shardCount(); shard++) {
      int number = shard;
      List<Operator.ShardRead> live =
          mapAll(
              keepIf(
                  placement.shards().get(shard).copies(), copy -> !cluster.down().contains(copy)),
              copy -> new Operator.ShardRead(number, copy.name()));
      if (written == null || written.get(shard) || !Collections.disjoint(listed, live)) {
        if (live.isEmpty()) {
          throw new InvalidClusterException(
              "every copy of shard %d of the table %s is on a machine that is down"
                  .formatted(shard, table));
        }
        needed.addAll(live);
      }
    }
    rules.require(
        listed.equals(Set.copyOf(needed)), "it writes other copies than its rows can belong in");
    boolean hasOneCopyEach =
        Set.copyOf(mapAll(needed, Operator.ShardRead::shard)).size() == needed.size();
    List<Column> shardKey =
        mapAll(write.shardKey(), position -> requireNonNull(write.row().get(position)));
    rules.require(
        rules.node().machines().size() == 1
            || isSentToCopies(rules.node().input(), write, shardKey, plan)
            || (hasOneCopyEach
                && ((!inserts && isReadHere(rules.fragment(), write))
                    || hasKey.test(
                        BucketMap.of(table, mapAll(placement.shards(), Placement.Shard::primary)),
                        shardKey))),
        "a row could miss a copy of its shard");
  }

  private static boolean isSentToCopies(
      PhysicalNode rows, Sink.Write write, List<Column> shardKey, Plan plan) {
    return rows.operator() instanceof Operator.Receive
        && plan.sourcesOf(rows).get(0).operator() instanceof Operator.Send send
        && (send.routing() == Operator.Routing.BROADCAST
            || (send.toCopies()
                && write.table().equals(send.table())
                && send.keys().equals(shardKey)));
  }

  /** A stored row that no send has moved is on the machine of its copy. */
  private static boolean isReadHere(Fragment fragment, Sink.Write write) {
    return Iterables.any(
        fragment.nodes(),
        node -> node.operator() instanceof Operator.Scan scan && write.changesRowsOf(scan));
  }
}
