package dev.shardplan.conformance.tpc;

import static org.assertj.core.api.Assertions.within;

import dev.shardplan.algebra.physical.Estimate;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.embedded.Profile;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.sql.SQLException;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;

/** With its estimates of rows and widths made true, the cost model predicts the bytes sent. */
class NetworkBytesTest {
  /** A few rows cannot spread evenly over machines, so less than this is not held to a share. */
  private static final double FEW_BYTES = 2_000;

  @Test
  void predictionsAreWithinATenthOnTpch() throws IOException, SQLException {
    try (GeneratedData data =
        new GeneratedData(
            Workload.TPCH,
            Double.parseDouble(System.getProperty("shardplan.tpch.scale", "0.01")))) {
      Cluster cluster = data.on(4);
      SoftAssertions softly = new SoftAssertions();
      for (String name : Workload.TPCH.queryNames()) {
        Plan plan =
            Optimizer.forCluster(cluster).optimize(Sql.parse(Workload.TPCH.sql(name), cluster));
        Profile profile = EmbeddedExecutor.forCluster(cluster).run(plan).profile();
        double predicted = predicted(plan, profile);
        double counted = profile.networkBytes();
        System.out.printf("%s: predicted %.0f bytes, counted %.0f%n", name, predicted, counted);
        softly
            .assertThat(predicted)
            .as(name)
            .isCloseTo(counted, within(0.1 * Math.max(counted, FEW_BYTES)));
      }
      softly.assertAll();
    }
  }

  /** A send's bytes on the network are proportional to its input's, so this prices it anew. */
  private static double predicted(Plan plan, Profile profile) {
    double bytes = 0;
    for (Fragment fragment : plan.fragments()) {
      Estimate estimate = fragment.root().estimate();
      if (fragment.root().operator() instanceof Operator.Send && estimate.bytes() > 0) {
        bytes +=
            estimate.networkBytes()
                / estimate.bytes()
                * profile.of(fragment.root()).map(Profile.Counts::bytes).orElse(0L);
      }
    }
    return bytes;
  }
}
