package dev.shardplan.conformance.tpc;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.adapter.Adapters;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.embedded.Profile;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.PlanChecker;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** What knowing about a slow link saves on it, in the bytes that the executor counts on TPC-H. */
class ZonesTest {
  private static final double SCALE =
      Double.parseDouble(System.getProperty("shardplan.tpch.scale", "0.01"));

  /** Orders and line items on two machines, the rest on two others. */
  private static Cluster cluster(GeneratedData data, boolean knowsZones) {
    ObjectNode state = data.on(2).toJson();
    ObjectNode near =
        state.withObject("/machines/0").put("name", "near").put("network", "10 Gbit/s");
    ObjectNode far = near.deepCopy().put("name", "far");
    state.withArray("machines").add(far);
    for (JsonNode table : state.get("tables")) {
      table
          .withObject("/placement")
          .putArray("on")
          .add(Set.of("orders", "lineitem").contains(table.get("name").asText()) ? "near" : "far");
    }
    if (knowsZones) {
      near.put("zone", "near");
      far.put("zone", "far");
      state
          .withArray("links")
          .addObject()
          .put("bandwidth", "100 Mbit/s")
          .putArray("between")
          .add("near")
          .add("far");
    }
    return Cluster.of(state, Path.of(""), Adapters.builtIn().with(data));
  }

  private static long bytesOverTheLink(Cluster cluster, String name) throws IOException {
    Plan plan = Optimizer.forCluster(cluster).optimize(Sql.parse(Workload.TPCH.sql(name), cluster));
    PlanChecker.check(plan, cluster);
    return EmbeddedExecutor.forCluster(cluster).run(plan).profile().links().stream()
        .filter(link -> link.from().startsWith("near") != link.to().startsWith("near"))
        .mapToLong(Profile.Traffic::bytes)
        .sum();
  }

  @Test
  void plansThatKnowTheZonesSendAtMostHalfAsMuchOverTheLink() throws IOException, SQLException {
    try (GeneratedData data = new GeneratedData(Workload.TPCH, SCALE)) {
      long knowing = 0;
      long blind = 0;
      for (String name : Workload.TPCH.queryNames()) {
        long withZones = bytesOverTheLink(cluster(data, true), name);
        long without = bytesOverTheLink(cluster(data, false), name);
        System.out.printf(
            "%s: %d bytes over the link, and %d without knowing it%n", name, withZones, without);
        knowing += withZones;
        blind += without;
      }
      System.out.printf("In all: %d and %d%n", knowing, blind);

      assertThat((double) knowing / blind).isLessThanOrEqualTo(0.5);
    }
  }
}
