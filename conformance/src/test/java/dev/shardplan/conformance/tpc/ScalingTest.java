package dev.shardplan.conformance.tpc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Times TPC-H at two scales. See docs/testing.md. */
@EnabledIfSystemProperty(
    named = "shardplan.scaling",
    matches = "true",
    disabledReason = "takes minutes")
class ScalingTest {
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

  private static double secondsAt(double scale) throws IOException, SQLException {
    try (GeneratedData data = new GeneratedData(Workload.TPCH, scale)) {
      Cluster cluster = data.on(4);
      Duration start = processorTime();
      for (String name : Workload.TPCH.queryNames()) {
        Plan plan =
            Optimizer.forCluster(cluster).optimize(Sql.parse(Workload.TPCH.sql(name), cluster));
        EmbeddedExecutor.forCluster(cluster).run(plan);
      }
      double seconds = processorTime().minus(start).toMillis() / 1e3;
      System.out.printf("TPC-H at scale factor %s: %.1f s%n", scale, seconds);
      return seconds;
    }
  }
}
