package dev.shardplan.embedded;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.graph.Traverser;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.ParameterValues;
import dev.shardplan.algebra.physical.LimitOperator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.physical.Sink;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.adapter.Snapshots;
import dev.shardplan.cluster.adapter.TableLevel;
import dev.shardplan.cluster.adapter.TranslatableTable;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a plan as one statement whenever all that it reads lies in one database. That is so if its
 * filters leave each sharded table the same one shard, which for a generic plan rests on the
 * values.
 *
 * <p>The statement is the plan below the highest operator that the source can take, on the way down
 * from the result to the first join. The operators above it run as they stand, and get all rows on
 * one of their machines. A sort always stays above, since a source gives its rows in any order.
 */
final class SingleShardQuery {
  /** The rows that a source gives in place of an operator. The stream must be closed. */
  record Answer(PhysicalNode node, Stream<Row> rows) {}

  /** A tree that gives the rows of an operator. */
  private record Part(PhysicalNode node, PhysicalNode tree) {}

  private record Translation(
      PhysicalNode node,
      int machine,
      TranslatableTable.Prepared statement,
      List<ColumnCheck> checks,
      String place,
      boolean isBrief,
      boolean hidesRows) {}

  private final Plan plan;
  private final Machines machines;
  private final Map<Operator.Scan, ShardReads> scans;
  private final ShardReads leader;
  private final boolean needsJoin;
  private final Map<Integer, Optional<Translation>> byShard = new ConcurrentHashMap<>();

  private SingleShardQuery(
      Plan plan, Machines machines, Map<Operator.Scan, ShardReads> scans, boolean needsJoin) {
    this.plan = plan;
    this.machines = machines;
    this.scans = scans;
    this.leader = PushedSubplan.leaderOf(scans.values());
    this.needsJoin = needsJoin;
  }

  /**
   * Empty if the plan reads anything but tables in databases.
   *
   * @param needsJoin whether to leave a plan without joins as it is, since it is one statement
   */
  static Optional<SingleShardQuery> of(
      Plan plan, Cluster cluster, Machines machines, boolean needsJoin) {
    List<PhysicalNode> nodes = plan.nodes();
    if (plan.result().root().operator() instanceof Sink || (needsJoin && !hasJoin(nodes))) {
      return Optional.empty();
    }
    Map<Operator.Scan, ShardReads> scans = new LinkedHashMap<>();
    for (PhysicalNode node : nodes) {
      if (node.operator() instanceof Operator.Scan scan) {
        if (ShardReads.own(scan.table(), cluster).level() != TableLevel.TRANSLATABLE) {
          return Optional.empty();
        }
        scans.put(scan, new ShardReads(scan, cluster, machines));
      }
    }
    return scans.isEmpty()
        ? Optional.empty()
        : Optional.of(new SingleShardQuery(plan, machines, scans, needsJoin));
  }

  private static boolean hasJoin(Iterable<PhysicalNode> nodes) {
    return Iterables.any(nodes, node -> node.operator() instanceof Operator.Join);
  }

  /** Runs the statement, if there is one for these values. */
  Optional<Answer> open(ParameterValues values, Snapshots snapshots, boolean isLast) {
    int shard = shardFor(values);
    Translation found =
        shard < 0 ? null : byShard.computeIfAbsent(shard, this::translate).orElse(null);
    if (found == null) {
      return Optional.empty();
    }
    if (found.hidesRows) {
      SourceReads sources = new SourceReads(snapshots);
      scans.forEach((scan, reads) -> TableScan.spotCheck(scan, reads, shard, sources));
    }
    return SourceRows.opening(
            found.place,
            () -> found.statement.open(values, snapshots.forScan(found.isBrief, isLast)))
        .map(rows -> SourceRows.of(found.place, found.checks.size(), rows))
        .map(rows -> PushedSubplan.checked(rows, found.checks, found.place, found.machine))
        .map(rows -> new Answer(found.node, rows));
  }

  /** The one shard that is read of every sharded table, or -1. */
  private int shardFor(ParameterValues values) {
    int only = leader.isSharded() ? -1 : 0;
    for (Map.Entry<Operator.Scan, ShardReads> entry : scans.entrySet()) {
      Operator.Scan scan = entry.getKey();
      ShardReads reads = entry.getValue();
      Set<Integer> planned = reads.readers().keySet();
      int own = planned.size() == 1 ? planned.iterator().next() : -1;
      if (planned.size() > 1 && scan.filter().hasParameters()) {
        BitSet left = reads.table().shardsRead(scan.positions(), values.bind(scan.filter()));
        own = left != null && left.cardinality() == 1 ? left.nextSetBit(0) : -1;
      }
      if (!planned.contains(own) || (reads.isSharded() && only >= 0 && own != only)) {
        return -1;
      }
      only = reads.isSharded() ? own : only;
    }
    return only;
  }

  private Optional<Translation> translate(int shard) {
    TranslatableTable source = (TranslatableTable) leader.sourceOf(shard);
    boolean needsOrder = true;
    for (PhysicalNode node = plan.result().root(); node != null; node = below(node)) {
      Optional<Translation> found =
          partAt(node, needsOrder).flatMap(part -> translate(part, source, shard));
      if (found.isPresent()) {
        return found;
      }
      needsOrder = !RowOrder.sorts(node.operator());
    }
    return Optional.empty();
  }

  /** The input of an operator that can run as it stands, wherever its rows are. */
  private @Nullable PhysicalNode below(PhysicalNode node) {
    Operator operator = node.operator();
    List<PhysicalNode> inputs = plan.sourcesOf(node);
    boolean stops =
        inputs.size() != 1
            || operator instanceof Operator.TempScan
            || operator instanceof Operator.Pushed
            || operator instanceof LimitOperator.FirstShards
            || (operator instanceof Operator.Send send
                && send.routing() == Operator.Routing.BROADCAST)
            || !takesValuesLate(operator);
    return stops ? null : inputs.get(0);
  }

  private static boolean takesValuesLate(Operator operator) {
    return operator instanceof LimitOperator.GenericLimit
        || !Iterables.any(operator.expressions(), Expression::hasParameters);
  }

  private Optional<Part> partAt(PhysicalNode node, boolean needsOrder) {
    if (RowOrder.sorts(node.operator())) {
      return RowOrder.keepsFirstRows(node.operator())
          ? Undistributed.of(node, node.input().columns(), plan)
              .map(tree -> new Part(node.input(), tree))
          : Optional.empty();
    }
    return node.operator() instanceof Operator.Send
            || (needsOrder && RowOrder.mayBeSorted(node, plan))
        ? Optional.empty()
        : Undistributed.of(node, node.columns(), plan).map(tree -> new Part(node, tree));
  }

  private Optional<Translation> translate(Part part, TranslatableTable source, int shard) {
    PhysicalNode tree = PushedSubplan.bounded(part.tree, scans);
    if (needsJoin && !hasJoin(Traverser.forTree(PhysicalNode::inputs).breadthFirst(tree))) {
      return Optional.empty();
    }
    return PushedSubplan.subplan(tree, scans, source, shard)
        .flatMap(source::prepare)
        .map(
            statement ->
                new Translation(
                    part.node,
                    machines.named(part.node.machines().get(0)).index(),
                    statement,
                    mapAll(tree.columns(), column -> checkOf(column, tree)),
                    leader.placeOf(shard),
                    SourceRequest.isBrief(tree),
                    !tree.inputs().isEmpty()));
  }

  private ColumnCheck checkOf(Column column, PhysicalNode tree) {
    boolean isNullable =
        !(tree.operator() instanceof Operator.Scan scan)
            || leader
                .table()
                .columns()
                .get(requireNonNull(scan.positions().get(column)))
                .nullable();
    return new ColumnCheck(column.name(), column.type(), isNullable);
  }
}
