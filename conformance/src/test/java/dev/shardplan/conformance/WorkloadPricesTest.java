package dev.shardplan.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.compare.Sweep;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each plan of the public workloads costs the same when it is priced again from its JSON. */
class WorkloadPricesTest {
  @ParameterizedTest
  @CsvSource({
    "tpch, 22, tpch-8, 48 MiB",
    "tpch, 22,,",
    "tpcds, 99,,",
    "job, 113,,",
    "tpch, 22, two-zones,",
    "tpch, 22, unequal-machines,"
  })
  void aPlanCostsTheSameAfterAJsonRoundTrip(
      String workload, int count, @Nullable String spec, @Nullable String ram) throws IOException {
    Path folder = Path.of(System.getProperty("shardplan.root"), "../shared/workloads", workload);
    assumeTrue(
        Files.isDirectory(folder) || "true".equals(System.getenv("CI")),
        "the workloads are not at " + folder);
    Cluster cluster =
        spec == null ? Cluster.load(folder.resolve("cluster.json")) : Cluster.spec(spec);
    if (ram != null) {
      cluster = Sweep.of(cluster).over("machines.*.ram", List.of(ram)).points().get(0).cluster();
    }
    Optimizer optimizer = Optimizer.forCluster(cluster);
    List<Path> files;
    try (Stream<Path> listed = Files.list(folder.resolve("queries"))) {
      files = listed.sorted().toList();
    }
    assertThat(files).hasSize(count);
    for (Path file : files) {
      for (Supplier<LogicalPlan> query : Sql.parseScript(Files.readString(file), cluster)) {
        Prices.assertSameAfterJson(
            optimizer, optimizer.optimize(query.get()), file.getFileName().toString());
      }
    }
  }
}
