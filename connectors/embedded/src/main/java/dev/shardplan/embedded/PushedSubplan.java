package dev.shardplan.embedded;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import com.google.common.graph.Traverser;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.adapter.ScannableTable;
import dev.shardplan.cluster.adapter.Subplan;
import dev.shardplan.cluster.adapter.TableLevel;
import dev.shardplan.cluster.adapter.TranslatableTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Hands a subplan to the source of its tables, once for each shard. */
final class PushedSubplan {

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
    ShardReads leader = leaderOf(scans.values());

    if (!scans.values().stream().allMatch(reads -> follows(reads, leader))) {
      return Optional.empty();
    }
    PhysicalNode bounded = bounded(root, scans);
    List<ColumnCheck> checks =
        mapAll(root.columns(), column -> new ColumnCheck(column.name(), column.type(), true));
    boolean isBrief = SourceRequest.isBrief(root);
    List<SourceRequest> runs = new ArrayList<>();
    for (Map.Entry<Integer, Integer> read : leader.readers().entries()) {
      int shard = read.getKey();
      TranslatableTable source = (TranslatableTable) leader.sourceOf(shard);
      ScannableTable translated =
          subplan(bounded, scans, source, shard)
              .flatMap(subplan -> subplan.translatedBy(source))
              .orElse(null);
      if (translated == null) {
        return Optional.empty();
      }
      String place = leader.placeOf(shard);
      runs.add(
          new SourceRequest(
              source,
              keepIf(scans.values(), reads -> isInStep(reads, leader, shard)).size(),
              isBrief,
              snapshots -> {
                // This thread may use no other snapshot than the leader's.
                Maps.filterValues(scans, reads -> isInStep(reads, leader, shard))
                    .forEach((scan, reads) -> TableScan.spotCheck(scan, reads, shard, sources));
                return checked(
                    SourceRows.open(place, checks.size(), () -> translated.scan(snapshots)),
                    checks,
                    place,
                    read.getValue());
              }));
    }
    return Optional.of(sources.rows(runs));
  }

  /** The scan whose shards say where a tree runs. */
  static ShardReads leaderOf(Collection<ShardReads> scans) {
    return scans.stream().filter(ShardReads::isSharded).findFirst().orElse(scans.iterator().next());
  }

  /** Whether a scan reads the leader's snapshot, and just as often as it does. */
  private static boolean isInStep(ShardReads reads, ShardReads leader, int shard) {
    return reads.isSharded() == leader.isSharded()
        && reads.sourceOf(shard).snapshotKey().equals(leader.sourceOf(shard).snapshotKey());
  }

  /** Whether a scan has its shard at hand wherever the leading one reads a shard. */
  private static boolean follows(ShardReads reads, ShardReads leader) {
    Set<Map.Entry<Integer, Integer>> own = ImmutableSet.copyOf(reads.readers().entries());
    return reads.table().level() == TableLevel.TRANSLATABLE
        && (reads.isSharded() == leader.isSharded()
            ? own.equals(ImmutableSet.copyOf(leader.readers().entries()))
            : reads.readers().values().containsAll(leader.readers().values()));
  }

  /** The tree for one shard of its sharded tables, if the source has all that it reads. */
  static Optional<Subplan> subplan(
      PhysicalNode root,
      Map<Operator.Scan, ShardReads> scans,
      TranslatableTable source,
      int shard) {
    ImmutableMap.Builder<Table, TranslatableTable> tables = ImmutableMap.builder();
    for (Map.Entry<Operator.Scan, ShardReads> scan : scans.entrySet()) {
      ShardReads reads = scan.getValue();
      TranslatableTable own = (TranslatableTable) reads.sourceOf(reads.isSharded() ? shard : 0);
      if (!source.reaches(own)) {
        return Optional.empty();
      }
      tables.put(scan.getKey().table(), own);
    }
    return Optional.of(new Subplan(root, tables.buildKeepingLast()));
  }

  /** The tree with the bounds by which a database prunes its partitions. */
  static PhysicalNode bounded(PhysicalNode node, Map<Operator.Scan, ShardReads> scans) {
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
            scan.withFilter(Junction.and(concat(List.of(scan.filter()), bounds))), node.inputs());
  }

  /** A source's rows as those of a machine. */
  static Stream<Row> checked(
      Stream<@Nullable Object[]> rows, List<ColumnCheck> checks, String place, int machine) {
    return rows.map(
        row -> {
          @Nullable Object[] values = new Object[row.length];
          Arrays.setAll(values, i -> checks.get(i).admit(row[i], place));
          return new Row(machine, values);
        });
  }
}
