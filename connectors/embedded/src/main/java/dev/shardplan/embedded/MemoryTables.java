package dev.shardplan.embedded;

import static com.google.common.base.Preconditions.checkElementIndex;

import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.InvalidPlanException;
import dev.shardplan.algebra.Limits;
import dev.shardplan.algebra.UnknownNameException;
import dev.shardplan.algebra.check.StructureCheck;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.physical.Sink;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.adapter.Snapshots;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A cluster's inline tables, to try writes on. A write changes them in this object alone, and all
 * or nothing; no file and no database is ever written. Other tables can still be read. Thread-safe:
 * writes take turns, and a query sees the tables as the last write before it left them.
 */
public final class MemoryTables {
  private volatile Cluster cluster;

  private MemoryTables(Cluster cluster) {
    this.cluster = cluster;
  }

  /** The tables with their inline rows. One that has no source starts empty. */
  public static MemoryTables of(Cluster cluster) {
    return new MemoryTables(InlineState.withEmptyTables(cluster));
  }

  /** As {@link #of}, but a table that has no source can be neither read nor written. */
  public static MemoryTables ofInline(Cluster cluster) {
    return new MemoryTables(cluster);
  }

  /** Whether a plan is one for {@link #write}. */
  public static boolean isWrite(Plan plan) {
    Operator last = plan.result().root().operator();
    return last instanceof Sink.Write
        || (last instanceof Sink.Store store && store.table() != null);
  }

  /**
   * The cluster as it is now: with the tables that have been created, and with each shard of a
   * table that has been written as inline rows. Plans for an earlier one still run.
   */
  public Cluster cluster() {
    return cluster;
  }

  /** Runs a query, as {@link EmbeddedExecutor#run(Plan)} does. */
  public QueryResult run(Plan query) {
    return EmbeddedExecutor.forCluster(cluster).run(query);
  }

  /** The rows of one shard of a table, which all its copies have. */
  public List<List<@Nullable Object>> rowsOf(String table, int shard) {
    Cluster now = cluster;
    ClusterTable found =
        now.table(table).orElseThrow(() -> new UnknownNameException("table", table, now.names()));
    checkElementIndex(shard, found.shardCount(), "shard");
    return StoredRows.ofShard(now, found, shard);
  }

  /**
   * Runs the plan of an INSERT, an UPDATE, a DELETE or a CREATE TABLE AS. If it throws, nothing has
   * changed. Beside the faults of {@link EmbeddedExecutor#run(Plan)}:
   *
   * @throws InvalidDataException if the rows would break NOT NULL, a key or a foreign key, or if no
   *     shard holds one
   * @throws InvalidPlanException if a row does not reach every copy of its shard
   * @throws UnsupportedQueryException if the table is not inline
   */
  @CanIgnoreReturnValue
  public synchronized WriteResult write(Plan plan) {
    if (!isWrite(plan)) {
      throw new InvalidPlanException("this is the plan of a query, and writes nothing");
    }
    return Limits.withinStack(
        () -> {
          StructureCheck.check(plan);
          plan.checkBound();
          return plan.result().root().operator() instanceof Sink.Write write
              ? change(plan, write)
              : create(plan);
        });
  }

  private WriteResult change(Plan plan, Sink.Write write) {
    ClusterTable table = ShardReads.own(write.table(), cluster);
    InlineState.requireInline(cluster, table);
    List<List<List<@Nullable Object>>> before = StoredRows.byShard(cluster, table);
    ShardCopies copies =
        new ShardCopies(table, before, write, Layout.of(plan.result().root().input()), cluster);
    Profile profile = feed(plan, copies::receive);
    List<List<List<@Nullable Object>>> after = copies.apply();
    new KeyPromises(cluster, table, Iterables.concat(before), Iterables.concat(after)).check();
    cluster = InlineState.withRows(cluster, table, after);
    return new WriteResult(table.name(), copies.rowsWritten(), profile);
  }

  private WriteResult create(Plan plan) {
    NewTable table = new NewTable(plan, cluster);
    Profile profile = feed(plan, table::receive);
    cluster = table.addTo(cluster);
    return new WriteResult(table.name(), table.rowsWritten(), profile);
  }

  /** Gives the rows that reach the plan's last operator, each on its machine. */
  private Profile feed(Plan plan, Consumer<Row> sink) {
    long start = System.nanoTime();
    Machines machines = new Machines(cluster.machines());
    Meter meter = new Meter(plan, machines);
    try (Snapshots snapshots = new Snapshots()) {
      SourceReads reads = SourceReads.of(plan, cluster, machines, snapshots);
      RowStreams.drain(
          new Execution(plan, cluster, machines, meter, reads, /* countsRows= */ true)
              .open(plan.result().root().input()),
          sink);
    }
    return meter.profile((System.nanoTime() - start) / 1e9);
  }
}
