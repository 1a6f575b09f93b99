package dev.shardplan.conformance.tpc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Times TPC-H at two scales, beside DuckDB on one thread. See docs/testing.md. */
@EnabledIfSystemProperty(
    named = "shardplan.scaling",
    matches = "true",
    disabledReason = "takes minutes")
class ScalingTest {
  @TempDir Path folder;

  @Test
  void tenTimesTheRowsTakeAboutTenTimesAsLong() throws IOException, SQLException {
    assertThat(Runtime.getRuntime().maxMemory()).isLessThanOrEqualTo(2L << 30);
    secondsAt(0.01); // Warms the JVM up.
    double small = secondsAt(0.1);
    assertThat(secondsAt(1) / small).isLessThan(15);
  }

  /** Unlike the clock, this does not count what else the machine is doing. */
  private static Duration processorTime() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
  }

  private double secondsAt(double scale) throws IOException, SQLException {
    try (GeneratedData data = new GeneratedData(Workload.TPCH, scale)) {
      Cluster cluster = data.inParquet(4, folder);
      Duration ours = Duration.ZERO;
      Duration duckDb = Duration.ZERO;
      for (String name : Workload.TPCH.queryNames()) {
        String sql = Workload.TPCH.sql(name);
        Duration start = processorTime();
        Plan plan = Optimizer.forCluster(cluster).optimize(Sql.parse(sql, cluster));
        int rows = EmbeddedExecutor.forCluster(cluster).run(plan).rows().size();
        Duration between = processorTime();
        assertThat(data.reference().query(sql)).as(name).hasSize(rows);
        ours = ours.plus(between.minus(start));
        duckDb = duckDb.plus(processorTime().minus(between));
      }
      System.out.printf(
          "TPC-H at scale factor %s: %.1f s; DuckDB %.1f s%n",
          scale, ours.toMillis() / 1e3, duckDb.toMillis() / 1e3);
      return ours.toMillis() / 1e3;
    }
  }
}
