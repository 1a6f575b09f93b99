package dev.shardplan.optimizer.planner;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cluster.Placement;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.optimizer.context.PlanningContext;
import dev.shardplan.optimizer.distribution.Partitioning;
import dev.shardplan.optimizer.distribution.TableRead;
import dev.shardplan.optimizer.distribution.Topology;
import dev.shardplan.optimizer.physical.Candidates;
import dev.shardplan.optimizer.physical.Output;
import java.util.List;

/**
 * Plans a scan with the filter that stands on it: one candidate for each way to read its shards.
 */
public final class ScanPlanner {
  private ScanPlanner() {}

  /** The top is the upper of the two. */
  static Candidates plan(
      PlanningContext planning, TableRead read, LogicalNode top, List<Column> columns) {
    boolean isReplicated = read.table().placement().kind() == Placement.Kind.REPLICATED;
    return plan(
        planning,
        read,
        isReplicated ? mapAll(copies(planning, read), Topology.Reading::ofCopies) : read.readings(),
        top,
        columns);
  }

  public static Candidates plan(
      PlanningContext planning,
      TableRead read,
      List<Topology.Reading> readings,
      LogicalNode top,
      List<Column> columns) {
    Scan scan = read.scan();
    RelationEstimate stored = planning.estimate(scan, ImmutableList.of());
    Candidates result =
        new Candidates(top == scan ? stored : planning.estimate(top, ImmutableList.of(stored)));
    Output output = Output.of(columns, result.estimate());
    for (Topology.Reading reading : readings) {
      result.offer(
          planning
              .pricer()
              .scan(
                  new Operator.Scan(
                      scan.table(), scan.alias(), scan.positions(), read.filter(), reading.reads()),
                  reading,
                  stored.rows() * read.fraction(),
                  stored.width(scan.columns()),
                  output));
    }
    return result;
  }

  /**
   * The query's targets that have a copy on each machine, and at least one single machine that
   * does.
   */
  private static List<Partitioning> copies(PlanningContext planning, TableRead read) {
    Partitioning stored = read.readings().get(0).stored();
    List<Partitioning> usable =
        keepIf(
            planning.targets().copies(),
            target ->
                stored.covers(target) && !(read.filter().isVolatile() && target.isReplicated()));
    return Iterables.any(usable, Partitioning::isSingle)
        ? usable
        : concat(usable, stored.singles().subList(0, 1));
  }
}
