package dev.shardplan.optimizer.planner;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Sink;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.InvalidClusterException;
import dev.shardplan.cluster.Machine;
import dev.shardplan.cluster.Placement;
import dev.shardplan.optimizer.context.PlanningContext;
import dev.shardplan.optimizer.distribution.BucketMap;
import dev.shardplan.optimizer.distribution.Topology;
import dev.shardplan.optimizer.physical.Candidate;
import dev.shardplan.optimizer.physical.Output;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Brings each change to the copies of its shard. It plans for all shards; {@link ShardRouting} then
 * leaves out those that the write's constants rule out.
 */
public final class WriteDelivery implements Delivery {
  private final Sink.Write write;
  private final ClusterTable table;
  private final List<Column> shardKey;
  private final ImmutableList<String> holders;
  private final boolean hasOneCopyEach;

  /** A copy on a machine that is down is left out. */
  public WriteDelivery(Sink.Write write, Cluster cluster) {
    this.table = (ClusterTable) write.table();
    this.shardKey = mapAll(write.shardKey(), position -> requireNonNull(write.row().get(position)));
    ImmutableList.Builder<Operator.ShardRead> copies = ImmutableList.builder();
    Set<Machine> machines = new TreeSet<>(Comparator.comparingInt(Machine::index));
    for (int shard = 0; shard < table.shardCount(); shard++) {
      for (Machine copy : table.placement().shards().get(shard).copies()) {
        if (!cluster.down().contains(copy)) {
          copies.add(new Operator.ShardRead(shard, copy.name()));
          machines.add(copy);
        }
      }
    }
    if (machines.isEmpty()) {
      throw new InvalidClusterException(
          "every copy of the table " + table + " is on a machine that is down");
    }
    this.write = write.withCopies(copies.build());
    this.holders = mapAll(machines, Machine::name);
    this.hasOneCopyEach =
        Iterables.all(table.placement().shards(), shard -> shard.copies().size() == 1);
  }

  @Override
  public List<Candidate> of(Candidate rows, PlanningContext planning) {
    Candidate placed = rows;
    if (!isInPlace(rows, planning.topology())) {
      Operator.Send send = send();
      placed = planning.pricer().sent(rows, send, planning.topology().after(send));
    }
    Set<String> machines = Set.copyOf(placed.spread().names());
    return List.of(
        planning
            .pricer()
            .then(
                placed,
                write.withCopies(keepIf(write.copies(), copy -> machines.contains(copy.machine()))),
                new Output(ImmutableList.of(), rows.output().rows(), 0)));
  }

  @Override
  public ImmutableList<LogicalPlan.Output> shown(ImmutableList<LogicalPlan.Output> outputs) {
    return ImmutableList.of();
  }

  private boolean isInPlace(Candidate rows, Topology topology) {
    if (holders.size() == 1 && rows.spread().names().equals(holders)) {
      return true;
    }
    return hasOneCopyEach
        && ((!write.mayInsert() && isReadHere(rows))
            || (!table.placement().columns().isEmpty()
                && rows.distribution().hasKey(shardKey)
                && rows.partitioning()
                    == topology.partitioning(
                        BucketMap.of(
                            table, mapAll(table.placement().shards(), Placement.Shard::primary)))));
  }

  private boolean isReadHere(Candidate rows) {
    Operator operator = rows.operator();
    return operator instanceof Operator.Scan scan
        ? write.changesRowsOf(scan) && !scan.shards().isEmpty()
        : !(operator instanceof Operator.Receive || operator instanceof Operator.TempScan)
            && Iterables.any(rows.inputs(), this::isReadHere);
  }

  /** A stored row of a table that is placed at random may be in any shard. */
  private Operator.Send send() {
    boolean isRouted =
        !shardKey.isEmpty()
            && (table.placement().locatesRows() || write.action() instanceof Literal);
    return isRouted
        ? new Operator.Send(
            Operator.Routing.HASH,
            holders,
            ImmutableList.copyOf(shardKey),
            ImmutableList.of(),
            null,
            table,
            true)
        : new Operator.Send(
            holders.size() == 1 ? Operator.Routing.GATHER : Operator.Routing.BROADCAST,
            holders,
            ImmutableList.of(),
            ImmutableList.of());
  }
}
