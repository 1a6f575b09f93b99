package dev.shardplan.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.io.Resources;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.embedded.QueryResult;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Queries that optimizers are known to get wrong, each on four placements of the same rows. */
class PlacementsTest {
  private static String resource(String name) throws IOException {
    return Resources.toString(Resources.getResource("placements/" + name), StandardCharsets.UTF_8);
  }

  @TestFactory
  List<DynamicTest> everyCaseGivesItsRowsOnEveryState() throws IOException {
    List<DynamicTest> tests = new ArrayList<>();
    for (String state : List.of("hashed-on-key", "hashed-unevenly", "ranged", "some-replicated")) {
      Cluster cluster = Cluster.parse(resource(state + ".json"));
      for (String line : resource("queries.jsonl").lines().toList()) {
        JsonNode known = Json.parse(line, InvalidQueryException::new);
        tests.add(
            DynamicTest.dynamicTest(
                state + ": " + known.get("name").asText(), () -> check(cluster, known)));
      }
    }
    assertThat(tests).hasSize(4 * 18);
    return tests;
  }

  private static void check(Cluster cluster, JsonNode known) {
    String sql = known.get("sql").asText();
    QueryResult result =
        EmbeddedExecutor.forCluster(cluster)
            .run(Optimizer.forCluster(cluster).optimize(Sql.parse(sql, cluster)));
    assertThat(result.rows())
        .as(sql)
        .map(row -> Json.print(Json.array(row, Json::value)))
        .containsExactlyInAnyOrderElementsOf(
            known.get("rows").valueStream().map(Json::print).toList());
  }
}
