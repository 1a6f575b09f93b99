package dev.shardplan.benchmarks.spark;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.cli.Calibration;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.jdbc.analyze.Analyzer;
import dev.shardplan.spark.SparkCluster;
import dev.shardplan.spark.SparkEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/** Our cluster state for a benchmark's files. */
final class BenchmarkState {
  private BenchmarkState() {}

  /**
   * What {@code analyze} finds in the files and the benchmark's declared keys, on the session's
   * executors with links of the given speed. It is kept beside the files, as {@code cluster.json}.
   *
   * @param declarations the benchmark's SQL files of tables and keys
   */
  static Cluster of(
      SparkSession spark,
      Path folder,
      List<String> tables,
      List<Path> declarations,
      boolean calibrates,
      String network)
      throws IOException {
    Path file = folder.resolve("cluster.json");
    Cluster analyzed =
        Files.exists(file)
            ? Cluster.load(file)
            : Analyzer.of(
                    mapAll(
                        concat(
                            declarations,
                            mapAll(tables, table -> folder.resolve(table + ".parquet"))),
                        Path::toString))
                .analyze(null, folder);
    ObjectNode state = analyzed.toJson().set("machines", SparkCluster.machines(spark));
    state.withObject("/machines/0").put("network", network);
    Cluster cluster =
        Cluster.of(state.has("engine") ? state : state.put("engine", "spark"), folder);
    if (calibrates && !state.path("engine").has("rates")) {
      cluster =
          Calibration.measure(new SparkEngine(spark), "spark", Calibration.ROWS_FOR_SPARK, folder)
              .recordIn(cluster);
    }
    cluster.save(file);
    return cluster;
  }
}
