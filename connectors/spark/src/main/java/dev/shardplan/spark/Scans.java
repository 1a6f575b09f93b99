package dev.shardplan.spark;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static dev.shardplan.algebra.Immutables.keepIf;
import static dev.shardplan.algebra.Immutables.mapAll;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.InvalidPlanException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.Placement;
import dev.shardplan.cluster.Source;
import dev.shardplan.embedded.EmbeddedExecutor;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.jspecify.annotations.Nullable;

/**
 * Reads tables. Spark's executors read Parquet files and the session's own tables themselves. The
 * driver reads any other source through the embedded executor, and hands each machine its rows.
 */
final class Scans {
  private final org.apache.spark.sql.classic.SparkSession spark;
  private final Cluster cluster;

  /** Listing files and reading their schema costs a job, so it is done once. */
  private final Map<JsonNode, Optional<LogicalPlan>> relations = new ConcurrentHashMap<>();

  Scans(org.apache.spark.sql.classic.SparkSession spark, Cluster cluster) {
    this.spark = spark;
    this.cluster = cluster;
  }

  Rows read(Operator.Scan scan, PhysicalNode node, Interpreter interpreter) {
    String name = scan.table().name();
    ClusterTable table =
        cluster
            .table(name)
            .filter(found -> signature(found).equals(signature(scan.table())))
            .orElseThrow(
                () ->
                    new InvalidPlanException(
                        "the cluster has no table "
                            + name
                            + " with the columns that the plan was made for"));

    try {
      return new TableRead(
              spark,
              this::relationOf,
              table,
              scan,
              node.columns(),
              shardsRead(scan, node),
              interpreter)
          .rows()
          .orElseGet(
              () ->
                  Rows.given(
                      "DriverScan " + name,
                      node.columns(),
                      spark.sparkContext(),
                      () -> readOnDriver(table, scan, node)));
    } catch (InvalidInputException e) {
      throw e.inside("table " + name);
    }
  }

  /** For each of the node's machines, its shards. */
  private static List<List<Integer>> shardsRead(Operator.Scan scan, PhysicalNode node) {
    return mapAll(
        Lowering.machinesOf(node),
        machine ->
            mapAll(
                keepIf(scan.shards(), read -> read.machine().equals(machine)),
                Operator.ShardRead::shard));
  }

  private static Operator reading(Operator.Scan scan, ImmutableList<Operator.ShardRead> shards) {
    return new Operator.Scan(scan.table(), scan.alias(), scan.positions(), scan.filter(), shards);
  }

  private static List<String> signature(Table table) {
    return mapAll(table.columns(), column -> Names.fold(column.name()) + " " + column.type());
  }

  /** Whether any machine may take any row: one source is split, and not by a key. */
  private static boolean isDealt(ClusterTable table) {
    return table.source().isPresent()
        && table.placement().kind() == Placement.Kind.RANDOM
        && table.placement().shards().size() > 1;
  }

  /** Deals the items out to the shards in turn, and gives those of each machine's shards. */
  static <T> List<List<T>> deal(List<T> items, int count, List<List<Integer>> shards) {
    return mapAll(
        shards,
        own ->
            IntStream.range(0, items.size())
                .filter(i -> own.contains(i % count))
                .mapToObj(items::get)
                .toList());
  }

  /** Spark prepares broadcasts on many threads; sources are read in turn, as when embedded. */
  private synchronized List<List<List<@Nullable Object>>> readOnDriver(
      ClusterTable table, Operator.Scan scan, PhysicalNode node) {
    EmbeddedExecutor embedded = EmbeddedExecutor.forCluster(cluster);
    List<String> machines = Lowering.machinesOf(node);
    if (isDealt(table)) {
      // Read once: a source need not give its rows in the same order twice.
      List<Placement.Shard> all = table.placement().shards();
      ImmutableList<Operator.ShardRead> reads =
          IntStream.range(0, all.size())
              .mapToObj(shard -> new Operator.ShardRead(shard, all.get(shard).primary().name()))
              .collect(toImmutableList());
      List<String> holders = reads.stream().map(Operator.ShardRead::machine).distinct().toList();
      ImmutableList<String> first = ImmutableList.of(holders.get(0));
      PhysicalNode whole =
          Interpreter.node(reading(scan, reads), List.of(), node.columns(), holders);
      Operator gather =
          new Operator.Send(Operator.Routing.GATHER, first, ImmutableList.of(), ImmutableList.of());
      Plan plan =
          Interpreter.planOf(
              Interpreter.node(gather, List.of(whole), node.columns(), holders),
              Interpreter.node(new Operator.Receive(0), List.of(), node.columns(), first));
      return deal(embedded.run(plan).rows(), all.size(), shardsRead(scan, node));
    }
    return mapAll(
        machines,
        machine -> {
          Operator own =
              reading(scan, keepIf(scan.shards(), read -> read.machine().equals(machine)));
          return embedded
              .run(
                  Interpreter.planOf(
                      Interpreter.node(own, List.of(), node.columns(), List.of(machine))))
              .rows();
        });
  }

  private Optional<LogicalPlan> relationOf(Source source) {
    return relations.computeIfAbsent(
        source.json().node(),
        unused -> {
          JsonInput json = source.json();
          try {
            if (Names.fold(source.type()).equals(SparkCluster.SOURCE)) {
              return Optional.of(
                  spark
                      .table(json.allowing("type", "table").get("table").name())
                      .queryExecution()
                      .analyzed());
            }
            if (!Names.fold(source.type()).equals("file")) {
              return Optional.empty();
            }
            String path = json.get("path").name();
            boolean isParquet =
                json.optional("format")
                    .map(format -> Names.fold(format.text()).equals("parquet"))
                    .orElse(Names.fold(path).matches(".*\\.(parquet|parq|pq)"));
            // Spark takes a path as a pattern; this one matches the file alone.
            String pattern =
                "file:"
                    + cluster
                        .directory()
                        .resolve(path)
                        .toAbsolutePath()
                        .normalize()
                        .toString()
                        .replaceAll("[\\\\*?\\[\\]{}]", "\\\\$0");
            return isParquet
                ? Optional.of(spark.read().parquet(pattern).queryExecution().analyzed())
                : Optional.empty();
          } catch (InvalidInputException e) {
            throw e;
          } catch (Exception e) {
            // Scala throws checked exceptions without declaring them.
            throw json.error(
                "Spark cannot read it: "
                    + String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
          }
        });
  }
}
