package dev.shardplan.embedded;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.Limits;
import dev.shardplan.algebra.check.StructureCheck;
import dev.shardplan.algebra.expression.ParameterValues;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.adapter.Snapshots;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs plans in this process, against the sources that a cluster state names. Each described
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
      return Limits.withinStack(() -> runWhole(plan, snapshots, /* ownsSnapshots= */ true));
    }
  }

  /**
   * As {@link #run(Plan)}, for one of several plans that must see the same rows. The caller closes
   * the snapshots.
   */
  public QueryResult run(Plan plan, Snapshots snapshots) {
    return Limits.withinStack(() -> runWhole(plan, snapshots, /* ownsSnapshots= */ false));
  }

  /**
   * Readies a generic plan to be run many times. It opens no source.
   *
   * @throws InvalidPlanException if the plan is malformed
   */
  public PreparedQuery prepare(Plan generic) {
    return Limits.withinStack(
        () -> {
          StructureCheck.check(generic);
          return new PreparedQuery(
              this,
              generic,
              SingleShardQuery.of(generic, cluster, machines, /* needsJoin= */ false).orElse(null));
        });
  }

  private QueryResult runWhole(Plan plan, Snapshots snapshots, boolean ownsSnapshots) {
    long start = System.nanoTime();
    StructureCheck.check(plan);
    plan.checkBound();
    Meter meter = meterOf(plan);
    return new Results(plan)
        .of(
            open(plan, meter, snapshots, ownsSnapshots, /* countsRows= */ true),
            meter::profile,
            start);
  }

  Meter meterOf(Plan plan) {
    return new Meter(plan, machines);
  }

  /** The rows of a bound plan's last operator. */
  Stream<Row> open(
      Plan plan, Meter meter, Snapshots snapshots, boolean ownsSnapshots, boolean countsRows) {
    SourceReads sources =
        ownsSnapshots
            ? SourceReads.of(plan, cluster, machines, snapshots)
            : new SourceReads(snapshots);
    Execution execution = new Execution(plan, cluster, machines, meter, sources, countsRows);
    ParameterValues none = ParameterValues.inOrder();
    return SingleShardQuery.of(plan, cluster, machines, /* needsJoin= */ true)
        .flatMap(query -> query.open(none, snapshots, ownsSnapshots))
        .map(answer -> execution.finish(answer, none))
        .orElseGet(() -> execution.open(plan.result().root()));
  }

  /** The rows of a generic plan's last operator, most of which a source has computed. */
  Stream<Row> finish(
      Plan plan, SingleShardQuery.Answer answer, ParameterValues values, Snapshots snapshots) {
    return answer.node() == plan.result().root()
        ? answer.rows()
        : new Execution(
                plan,
                cluster,
                machines,
                meterOf(plan),
                new SourceReads(snapshots),
                /* countsRows= */ false)
            .finish(answer, values);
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

    return Layout.of(root)
        .narrow(
            RowStreams.inTurn(
                List.of(root),
                node ->
                    open(
                            plan,
                            meterOf(plan),
                            snapshots,
                            /* ownsSnapshots= */ true,
                            /* countsRows= */ false)
                        .onClose(snapshots::close)),
            mapAll(plan.outputs(), LogicalPlan.Output::column))
        .map(Row::values)
        .onClose(snapshots::close);
  }
}
