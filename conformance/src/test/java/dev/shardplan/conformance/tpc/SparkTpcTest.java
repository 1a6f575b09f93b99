package dev.shardplan.conformance.tpc;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.adapter.Adapters;
import dev.shardplan.conformance.OnSpark;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * The TPC queries give DuckDB's rows on Spark. They are planned with the statistics of scale factor
 * 1000, so the plans have the shuffles, temps and Bloom filters of large data.
 */
class SparkTpcTest {
  @TestFactory
  Stream<DynamicTest> tpchOnTwoExecutors() throws IOException, SQLException {
    return comparisons(Workload.TPCH, "local-cluster[2,1,1024]");
  }

  @TestFactory
  @EnabledIfSystemProperty(
      named = "shardplan.spark.tpcds",
      matches = "true",
      disabledReason = "it takes minutes; see docs/spark.md")
  Stream<DynamicTest> tpcds() throws IOException, SQLException {
    return comparisons(Workload.TPCDS, "local[2]");
  }

  private static Stream<DynamicTest> comparisons(Workload workload, String master)
      throws IOException, SQLException {
    GeneratedData data = new GeneratedData(workload, TpcTest.scaleOf(workload));
    ObjectNode state = data.on(2).toJson().put("engine", "spark");
    // The calendar is as large at any scale, and what is broadcast of it must fit this JVM.
    state.withObject("/machines/0").put("ram", "1 GiB");
    Cluster cluster = Cluster.of(state, Path.of(""), Adapters.builtIn().with(data));
    OnSpark spark = new OnSpark(master);
    DynamicTest last =
        DynamicTest.dynamicTest(
            "the plans are not trivial",
            () -> {
              System.out.printf("%s on Spark: %s%n", workload, spark.seen());
              assertThat(spark.seen())
                  .contains("hash", "broadcast", "temp", "join by hash, right built");
            });
    return Stream.concat(
            TpcTest.comparisons(
                workload, data, ImmutableMap.of(cluster, spark.executorFor(cluster))),
            Stream.of(last))
        .onClose(spark::close);
  }
}
