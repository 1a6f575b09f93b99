package dev.shardplan.embedded;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.base.Joiner;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.physical.Estimate;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads a table just as a plan's scan does, which decides the shards of one source's rows. */
final class StoredRows {
  private static final Estimate UNPRICED = new Estimate(0, 0, 0, 0, 0, 0, 0);

  private StoredRows() {}

  static List<List<List<@Nullable Object>>> byShard(Cluster cluster, ClusterTable table) {
    return IntStream.range(0, table.shardCount())
        .mapToObj(shard -> ofShard(cluster, table, shard))
        .toList();
  }

  static List<List<@Nullable Object>> ofShard(Cluster cluster, ClusterTable table, int shard) {
    return ofShard(
        cluster, table, shard, IntStream.range(0, table.columns().size()).boxed().toList());
  }

  /** The values of each row at these positions. */
  static List<List<@Nullable Object>> ofShard(
      Cluster cluster, ClusterTable table, int shard, List<Integer> positions) {
    Scan all = Scan.of(table, table.name());
    ImmutableList<Column> wanted = all.columnsAt(positions).orElseThrow();
    String machine = table.placement().shards().get(shard).primary().name();
    PhysicalNode scan =
        new PhysicalNode(
            new Operator.Scan(
                table,
                table.name(),
                all.positions(),
                Literal.TRUE,
                ImmutableList.of(new Operator.ShardRead(shard, machine))),
            ImmutableList.of(),
            wanted,
            ImmutableList.of(machine),
            UNPRICED);
    return EmbeddedExecutor.forCluster(cluster)
        .run(
            new Plan(
                ImmutableList.of(new Fragment(0, scan)),
                mapAll(wanted, column -> new LogicalPlan.Output(column.name(), column)),
                UNPRICED,
                new Plan.Planning(0, true),
                ImmutableList.of()))
        .rows();
  }

  /** Stands for a row in a hash table. Unlike a {@link HashKey}, it tells 1.0 from 1.00. */
  static List<@Nullable String> spelling(List<@Nullable Object> values, List<Type> types) {
    List<@Nullable String> texts = new ArrayList<>(values.size());
    for (Object value : values) {
      texts.add(value == null ? null : types.get(texts.size()).toText(value));
    }
    return texts;
  }

  /** Whether both have the very same rows, and each as often. */
  static boolean areSame(
      List<List<@Nullable Object>> rows, List<List<@Nullable Object>> others, List<Type> types) {
    return HashMultiset.create(mapAll(rows, row -> spelling(row, types)))
        .equals(HashMultiset.create(mapAll(others, row -> spelling(row, types))));
  }

  static List<@Nullable Object> at(List<@Nullable Object> row, List<Integer> positions) {
    return Arrays.asList(positions.stream().map(row::get).toArray());
  }

  /** Names some values in a message, as in {@code (a, b) = (1, x)}. */
  static String describe(Table table, List<Integer> positions, List<@Nullable Object> values) {
    List<Table.Attribute> columns = mapAll(positions, table.columns()::get);
    return "(%s) = (%s)"
        .formatted(
            String.join(", ", mapAll(columns, Table.Attribute::name)),
            Joiner.on(", ")
                .useForNull("NULL")
                .join(spelling(values, mapAll(columns, Table.Attribute::type))));
  }
}
