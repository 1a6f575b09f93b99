package dev.shardplan.spark;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.fasterxml.jackson.databind.JsonNode;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.InvalidPlanException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.Source;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Reads the tables of one query. Spark's executors read Parquet files and the session's own tables
 * themselves. The driver reads any other source through the embedded executor, and hands each
 * machine its rows.
 */
final class Scans {
  private final org.apache.spark.sql.classic.SparkSession spark;
  private final Cluster cluster;

  private final DriverReads driver;

  /** All scans of a source see the same files. */
  private final Map<JsonNode, Optional<StoredTable>> opened = new HashMap<>();

  Scans(org.apache.spark.sql.classic.SparkSession spark, Cluster cluster, DriverReads driver) {
    this.spark = spark;
    this.cluster = cluster;
    this.driver = driver;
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
              spark, this::open, table, scan, node.columns(), shardsRead(scan, node), interpreter)
          .rows()
          .orElseGet(
              () ->
                  Rows.given(
                      "DriverScan " + name,
                      node.columns(),
                      spark.sparkContext(),
                      driver.add(table, scan, node)));
    } catch (InvalidInputException e) {
      throw e.inside("table " + name);
    }
  }

  /** For each of the node's machines, its shards. */
  static List<List<Integer>> shardsRead(Operator.Scan scan, PhysicalNode node) {
    return mapAll(
        Lowering.machinesOf(node),
        machine ->
            mapAll(
                keepIf(scan.shards(), read -> read.machine().equals(machine)),
                Operator.ShardRead::shard));
  }

  private static List<String> signature(Table table) {
    return mapAll(table.columns(), column -> Names.fold(column.name()) + " " + column.type());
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

  private Optional<StoredTable> open(Source source) {
    JsonInput json = source.json();
    return opened.computeIfAbsent(
        json.node(),
        unused ->
            switch (Names.fold(source.type())) {
              case SparkCluster.SOURCE -> Optional.of(SessionTable.of(spark, json));
              case "file" -> ParquetFiles.of(spark, json, cluster.directory());
              default -> Optional.empty();
            });
  }
}
