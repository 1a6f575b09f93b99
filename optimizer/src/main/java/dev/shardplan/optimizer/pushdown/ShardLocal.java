package dev.shardplan.optimizer.pushdown;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.Placement;
import dev.shardplan.cluster.adapter.Subplan;
import dev.shardplan.cluster.adapter.TableLevel;
import dev.shardplan.cluster.adapter.TranslatableTable;
import dev.shardplan.optimizer.distribution.BucketMap;
import dev.shardplan.optimizer.physical.Candidate;
import dev.shardplan.optimizer.physical.ScanPrice;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Proof that a tree of operators is valid shard by shard: run once for each shard, inside that
 * shard's database, it gives the rows that it gives on its machines.
 *
 * <p>That is more than the search established. Two tables on one machine join without a send
 * however they are sharded, yet shard 0 of one may match shard 1 of the other.
 *
 * @param scans those of the tree; all sharded ones read the same shards
 * @param key for each part of the sharded tables' key, the columns that hold it; empty if unknown
 */
record ShardLocal(ImmutableList<Operator.Scan> scans, ImmutableList<Set<Column>> key) {
  static Optional<ShardLocal> of(Candidate tree) {
    Operator operator = tree.operator();
    if (operator instanceof Operator.Scan scan) {
      // A source is told of no keys that are collected at run time.
      return ScanPrice.shareReadBy(tree) < 1 ? Optional.empty() : of(scan);
    }
    if (operator instanceof Operator.Filter || operator instanceof Operator.Project) {
      return of(tree.inputs().get(0));
    }
    if (operator instanceof Operator.Aggregate aggregate) {
      return of(tree.inputs().get(0))
          .filter(
              input ->
                  aggregate.phase() == Operator.Phase.PARTIAL
                      || input.keepsTogether(aggregate.keys()));
    }
    if (operator instanceof Operator.Join join) {
      return of(tree.inputs().get(0))
          .flatMap(left -> of(tree.inputs().get(1)).flatMap(right -> left.joined(join, right)));
    }
    return Optional.empty();
  }

  /** A limit could keep one shard's part of a group, and drop another's. */
  static Optional<ShardLocal> underLimit(Candidate tree) {
    return of(tree)
        .filter(
            local ->
                !Iterables.any(
                    tree.nodes(),
                    node ->
                        node.operator() instanceof Operator.Aggregate aggregate
                            && aggregate.phase() == Operator.Phase.PARTIAL));
  }

  private static Optional<ShardLocal> of(Operator.Scan scan) {
    if (table(scan).level() != TableLevel.TRANSLATABLE || scan.shards().isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        new ShardLocal(
            ImmutableList.of(scan),
            mapAll(
                isSharded(scan) ? table(scan).placement().columns() : List.of(),
                position -> Maps.filterValues(scan.positions(), position::equals).keySet())));
  }

  /** How many shards the tree runs for. A replicated table's copies count as one. */
  int runs() {
    return isSharded(leader()) ? leader().shards().size() : 1;
  }

  /** Whether every source will run the tree, which these scans are of. */
  boolean isTranslated(PhysicalNode tree) {
    return Iterables.all(
        leader().shards(),
        read -> {
          Map<Table, TranslatableTable> tables = new LinkedHashMap<>();
          scans.forEach(scan -> tables.put(scan.table(), source(scan, read.shard())));
          return new Subplan(tree, ImmutableMap.copyOf(tables))
              .translatedBy(source(leader(), read.shard()))
              .isPresent();
        });
  }

  private boolean keepsTogether(List<Column> columns) {
    return runs() == 1
        || (!key.isEmpty() && !Iterables.any(key, part -> Collections.disjoint(part, columns)));
  }

  private Optional<ShardLocal> joined(Operator.Join join, ShardLocal right) {
    JoinKind kind = join.kind();
    boolean bothSharded = isSharded(leader()) && isSharded(right.leader());
    if (bothSharded && !leader().shards().equals(right.leader().shards())) {
      return Optional.empty();
    }
    // An input that each run sees whole must not show its unmatched rows in each.
    boolean isValid =
        bothSharded
            ? runs() == 1 || meets(join, right)
            : (runs() == 1 || kind != JoinKind.FULL)
                && (right.runs() == 1 || kind == JoinKind.INNER);
    ShardLocal both = new ShardLocal(concat(scans, right.scans), keyAfter(join, right));
    return isValid && both.sharesDatabases() ? Optional.of(both) : Optional.empty();
  }

  private boolean meets(Operator.Join join, ShardLocal right) {
    return !key.isEmpty()
        && key.size() == right.key.size()
        && buckets().equals(right.buckets())
        && IntStream.range(0, key.size())
            .allMatch(
                part ->
                    Iterables.any(
                        join.keys(),
                        equal ->
                            key.get(part).contains(equal.left())
                                && right.key.get(part).contains(equal.right())));
  }

  private ImmutableList<Set<Column>> keyAfter(Operator.Join join, ShardLocal right) {
    if (join.kind() != JoinKind.INNER) {
      return join.kind() == JoinKind.FULL ? ImmutableList.of() : key;
    }
    if (key.size() != right.key.size()) {
      return isSharded(leader()) ? key : right.key;
    }
    return IntStream.range(0, key.size())
        .<Set<Column>>mapToObj(
            part -> Sets.union(key.get(part), right.key.get(part)).immutableCopy())
        .collect(toImmutableList());
  }

  private boolean sharesDatabases() {
    Operator.Scan leader = leader();
    return Iterables.all(
        leader.shards(),
        read ->
            Iterables.all(
                scans, scan -> source(leader, read.shard()).reaches(source(scan, read.shard()))));
  }

  private BucketMap buckets() {
    ClusterTable table = table(leader());
    return BucketMap.of(table, mapAll(table.placement().shards(), Placement.Shard::primary));
  }

  /** The scan whose shards say how often the tree runs. */
  private Operator.Scan leader() {
    return scans.stream().filter(ShardLocal::isSharded).findFirst().orElse(scans.get(0));
  }

  private static TranslatableTable source(Operator.Scan scan, int shard) {
    return (TranslatableTable)
        requireNonNull(table(scan).sourceOf(isSharded(scan) ? shard : 0).orElseThrow().table());
  }

  private static boolean isSharded(Operator.Scan scan) {
    return table(scan).placement().shards().size() > 1;
  }

  private static ClusterTable table(Operator.Scan scan) {
    return (ClusterTable) scan.table();
  }
}
