package dev.shardplan.optimizer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.text.PlanText;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Everyday queries cost about what the best spelling of them by hand does. */
class CliffsTest {
  private static final double MOST = 1.5;

  @TestFactory
  Stream<DynamicTest> aQueryCostsAboutItsYardstick() throws IOException {
    Path folder = Planned.shared("faults/plans");
    return Files.readAllLines(folder.resolve("queries.jsonl")).stream()
        .map(line -> Json.parse(line, InvalidQueryException::new))
        .map(
            known ->
                DynamicTest.dynamicTest(
                    known.get("name").asText(),
                    () -> {
                      String name = known.get("cluster").asText();
                      Cluster cluster =
                          name.endsWith(".json")
                              ? Cluster.load(folder.resolve(name))
                              : Cluster.spec(name);
                      Plan plan = plan(known.get("sql").asText(), cluster);
                      Plan yardstick = plan(known.get("yardstick").asText(), cluster);
                      assertThat(plan.estimate().seconds())
                          .as("%s%n%s", PlanText.of(plan), PlanText.of(yardstick))
                          .isLessThanOrEqualTo(MOST * yardstick.estimate().seconds());
                    }));
  }

  private static Plan plan(String sql, Cluster cluster) {
    Optimizer optimizer = Optimizer.forCluster(cluster);
    Plan plan = optimizer.optimize(Sql.parse(sql, cluster));
    assertThat(optimizer.price(plan).estimate().seconds())
        .isCloseTo(plan.estimate().seconds(), withinPercentage(1e-6));
    return plan;
  }
}
