package dev.shardplan.embedded;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.Limits;
import dev.shardplan.algebra.check.StructureCheck;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.adapter.Snapshots;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs plans on the calling thread, against the sources that a cluster state names. Each described
 * machine's rows are kept apart, so a plan that lacks a send gives a wrong answer here as it would
 * on the cluster. Immutable and thread-safe.
 */
public final class EmbeddedExecutor {
  private final Cluster cluster;
  private final Machines machines;

  private EmbeddedExecutor(Cluster cluster) {
    this.cluster = cluster;
    this.machines = new Machines(cluster.machines());
  }

  public static EmbeddedExecutor forCluster(Cluster cluster) {
    return new EmbeddedExecutor(cluster);
  }

  /**
   * Gives the whole result or throws. Either way every source is closed.
   *
   * @throws EvaluationException if an expression fails on a row
   * @throws SourceException if a source cannot give its rows
   * @throws InvalidDataException if a row breaks a promise of the cluster state
   * @throws InvalidClusterException if a table has no source that can be read
   * @throws InvalidPlanException if the plan is malformed, or does not fit the cluster
   * @throws java.util.concurrent.CancellationException if the thread is interrupted, which it stays
   */
  public QueryResult run(Plan plan) {
    try (Snapshots snapshots = new Snapshots()) {
      return Limits.withinStack(
          () -> runWhole(plan, () -> SourceReads.of(plan, cluster, machines, snapshots)));
    }
  }

  /**
   * As {@link #run(Plan)}, for one of several plans that must see the same rows. The caller closes
   * the snapshots.
   */
  public QueryResult run(Plan plan, Snapshots snapshots) {
    return Limits.withinStack(() -> runWhole(plan, () -> new SourceReads(snapshots)));
  }

  private QueryResult runWhole(Plan plan, Supplier<SourceReads> reads) {
    long start = System.nanoTime();
    StructureCheck.check(plan);
    plan.checkBound();
    Meter meter = new Meter(plan, machines);
    PhysicalNode root = plan.result().root();
    UnaryOperator<@Nullable Object[]> outputs =
        Layout.of(root).narrowingTo(mapAll(plan.outputs(), LogicalPlan.Output::column));
    ImmutableList.Builder<List<@Nullable Object>> rows = ImmutableList.builder();
    RowStreams.drain(
        new Execution(plan, cluster, machines, meter, reads.get(), /* countsRows= */ true)
            .open(root),
        row -> rows.add(Collections.unmodifiableList(Arrays.asList(outputs.apply(row.values())))));
    return new QueryResult(
        mapAll(
            plan.outputs(),
            output -> new QueryResult.Heading(output.name(), output.column().type())),
        rows.build(),
        meter.profile((System.nanoTime() - start) / 1e9));
  }

  /**
   * The result's rows, each computed when it is wanted, and with no profile. Faults are those of
   * {@link #run(Plan)}. The sources are closed when the last row has been read, or when the stream
   * is closed.
   */
  public Stream<@Nullable Object[]> stream(Plan plan) {
    StructureCheck.check(plan);
    plan.checkBound();
    PhysicalNode root = plan.result().root();
    Snapshots snapshots = new Snapshots();
    Execution execution =
        new Execution(
            plan,
            cluster,
            machines,
            new Meter(plan, machines),
            SourceReads.of(plan, cluster, machines, snapshots),
            /* countsRows= */ false);
    return Layout.of(root)
        .narrow(
            RowStreams.inTurn(
                List.of(root), node -> execution.open(node).onClose(snapshots::close)),
            mapAll(plan.outputs(), LogicalPlan.Output::column))
        .map(Row::values)
        .onClose(snapshots::close);
  }
}
