package dev.shardplan.optimizer.planner;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.physical.IndexRead;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cluster.Placement;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.optimizer.access.AccessPath;
import dev.shardplan.optimizer.access.AccessPaths;
import dev.shardplan.optimizer.context.PlanningContext;
import dev.shardplan.optimizer.distribution.Partitioning;
import dev.shardplan.optimizer.distribution.TableRead;
import dev.shardplan.optimizer.distribution.Topology;
import dev.shardplan.optimizer.physical.Candidate;
import dev.shardplan.optimizer.physical.Candidates;
import dev.shardplan.optimizer.physical.Output;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Plans a scan with the filter that stands on it: one candidate for each way to read its shards.
 */
public final class ScanPlanner {
  private ScanPlanner() {}

  /** The top is the upper of the two. */
  static Candidates plan(
      PlanningContext planning, TableRead read, LogicalNode top, List<Column> columns) {
    boolean isReplicated = read.table().placement().kind() == Placement.Kind.REPLICATED;
    AccessPaths paths = pathsOf(planning, read, top);
    List<AccessPath> usable = paths.forFilter();
    Candidates result = new Candidates(paths.filtered());
    Output output = Output.of(columns, result.estimate());
    for (Topology.Reading reading :
        isReplicated
            ? mapAll(copies(planning, read), Topology.Reading::ofCopies)
            : read.readings()) {
      Candidate cheapest = null;
      for (AccessPath path : usable) {
        Candidate scan = scan(planning, read, reading, paths, path, output);
        cheapest = cheapest == null || scan.cost() < cheapest.cost() ? scan : cheapest;
      }
      result.offer(requireNonNull(cheapest));
    }
    return result;
  }

  /** The one candidate that reads the shards and the index which a finished plan names. */
  public static Candidates named(
      PlanningContext planning,
      TableRead read,
      @Nullable IndexRead index,
      LogicalNode top,
      List<Column> columns) {
    AccessPaths paths = pathsOf(planning, read, top);
    Candidates result = new Candidates(paths.filtered());
    result.offer(
        scan(
            planning,
            read,
            read.readings().get(0),
            paths,
            paths.named(index),
            Output.of(columns, result.estimate())));
    return result;
  }

  private static AccessPaths pathsOf(PlanningContext planning, TableRead read, LogicalNode top) {
    RelationEstimate stored = planning.estimate(read.scan(), ImmutableList.of());
    List<Expression> all = Junction.conjuncts(read.filter());
    return new AccessPaths(
        read,
        conjuncts ->
            conjuncts.isEmpty()
                ? stored
                : planning.estimate(
                    conjuncts.equals(all) ? top : Filter.of(read.scan(), conjuncts),
                    ImmutableList.of(stored)),
        planning.engine(),
        planning.settings().hints(),
        planning.settings().accessMethods());
  }

  private static Candidate scan(
      PlanningContext planning,
      TableRead read,
      Topology.Reading reading,
      AccessPaths paths,
      AccessPath path,
      Output output) {
    Scan scan = read.scan();
    return planning
        .pricer()
        .scan(
            new Operator.Scan(
                scan.table(),
                scan.alias(),
                scan.positions(),
                read.filter(),
                reading.reads(),
                path.index()),
            reading,
            paths,
            path,
            output);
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
