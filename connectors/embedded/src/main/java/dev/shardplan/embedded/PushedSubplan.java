package dev.shardplan.embedded;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.graph.Traverser;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.adapter.ScannableTable;
import dev.shardplan.cluster.adapter.Snapshots;
import dev.shardplan.cluster.adapter.Subplan;
import dev.shardplan.cluster.adapter.TableLevel;
import dev.shardplan.cluster.adapter.TranslatableTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Hands a subplan to the source of its tables, once for each shard. */
final class PushedSubplan {
  private record Run(int shard, String place, int machine, ScannableTable source) {}

  private PushedSubplan() {}

  /** The subplan's rows, unless it must be run by the executor. Opens nothing before it knows. */
  static Optional<Stream<Row>> rows(
      PhysicalNode root, Cluster cluster, Machines machines, SourceReads sources) {
    Map<Operator.Scan, ShardReads> scans = new LinkedHashMap<>();
    for (PhysicalNode node : Traverser.forTree(PhysicalNode::inputs).depthFirstPreOrder(root)) {
      if (node.operator() instanceof Operator.Scan scan) {
        scans.put(scan, new ShardReads(scan, cluster, machines));
      } else if (node.inputs().isEmpty()) {
        return Optional.empty();
      }
    }
    ShardReads leader =
        scans.values().stream()
            .filter(ShardReads::isSharded)
            .findFirst()
            .orElse(scans.values().iterator().next());
    if (!scans.values().stream().allMatch(reads -> follows(reads, leader))) {
      return Optional.empty();
    }
    PhysicalNode bounded = bounded(root, scans);
    List<Run> runs = new ArrayList<>();
    for (Map.Entry<Integer, Integer> read : leader.readers().entries()) {
      Optional<ScannableTable> translated = translate(bounded, scans, leader, read.getKey());
      if (translated.isEmpty()) {
        return Optional.empty();
      }
      runs.add(
          new Run(read.getKey(), leader.placeOf(read.getKey()), read.getValue(), translated.get()));
    }
    List<ColumnCheck> checks =
        mapAll(root.columns(), column -> new ColumnCheck(column.name(), column.type(), true));
    int inStep = keepIf(scans.values(), reads -> reads.isSharded() == leader.isSharded()).size();
    return Optional.of(
        RowStreams.inTurn(
            runs,
            run -> {
              scans.forEach(
                  (scan, reads) -> TableScan.spotCheck(scan, reads, run.shard(), sources));
              return read(run, checks, sources.snapshots())
                  .onClose(() -> sources.ended(leader.sourceOf(run.shard()), inStep));
            }));
  }

  /** Whether a scan has its shard at hand wherever the leading one reads a shard. */
  private static boolean follows(ShardReads reads, ShardReads leader) {
    Set<Map.Entry<Integer, Integer>> own = ImmutableSet.copyOf(reads.readers().entries());
    return reads.table().level() == TableLevel.TRANSLATABLE
        && (reads.isSharded() == leader.isSharded()
            ? own.equals(ImmutableSet.copyOf(leader.readers().entries()))
            : reads.readers().values().containsAll(leader.readers().values()));
  }

  private static Optional<ScannableTable> translate(
      PhysicalNode root, Map<Operator.Scan, ShardReads> scans, ShardReads leader, int shard) {
    ImmutableMap.Builder<Table, TranslatableTable> tables = ImmutableMap.builder();
    for (Map.Entry<Operator.Scan, ShardReads> scan : scans.entrySet()) {
      ShardReads reads = scan.getValue();
      int own = reads.isSharded() ? shard : 0;
      if (!leader.table().sharesDatabase(shard, reads.table(), own)) {
        return Optional.empty();
      }
      tables.put(scan.getKey().table(), (TranslatableTable) reads.sourceOf(own));
    }
    return new Subplan(root, tables.buildKeepingLast())
        .translatedBy((TranslatableTable) leader.sourceOf(shard));
  }

  /** The tree with the bounds by which a database prunes its partitions. */
  private static PhysicalNode bounded(PhysicalNode node, Map<Operator.Scan, ShardReads> scans) {
    if (!(node.operator() instanceof Operator.Scan scan)) {
      return node.with(node.operator(), mapAll(node.inputs(), input -> bounded(input, scans)));
    }
    List<Expression> bounds =
        requireNonNull(scans.get(scan))
            .table()
            .partitions()
            .boundsImpliedBy(scan.positions(), scan.filter());
    return bounds.isEmpty()
        ? node
        : node.with(
            new Operator.Scan(
                scan.table(),
                scan.alias(),
                scan.positions(),
                Junction.and(concat(List.of(scan.filter()), bounds)),
                scan.shards()),
            node.inputs());
  }

  private static Stream<Row> read(Run run, List<ColumnCheck> checks, Snapshots snapshots) {
    return SourceRows.open(run.place(), checks.size(), () -> run.source().scan(snapshots))
        .map(
            row -> {
              @Nullable Object[] values = new Object[row.length];
              Arrays.setAll(values, i -> checks.get(i).admit(row[i], run.place()));
              return new Row(run.machine(), values);
            });
  }
}
