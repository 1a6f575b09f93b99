package dev.shardplan.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The known hard cases give their rows on Spark, on four placements of the same tables. */
class SparkCasesTest {
  private static final Path CASES =
      Path.of(System.getProperty("shardplan.root"), "conformance/src/test/resources/placements");
  private static OnSpark spark;

  @BeforeAll
  static void start() {
    spark = new OnSpark("local[2]");
  }

  @AfterAll
  static void stop() {
    spark.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"hashed-on-key", "hashed-unevenly", "ranged", "some-replicated"})
  void everyCaseGivesItsRows(String state) throws IOException {
    Cluster cluster =
        Cluster.of(
            Cluster.load(CASES.resolve(state + ".json")).toJson().put("engine", "spark"), CASES);
    Function<Plan, List<List<Object>>> executor = spark.executorFor(cluster);
    for (String line : Files.readAllLines(CASES.resolve("queries.jsonl"))) {
      JsonNode known = Json.parse(line, InvalidQueryException::new);
      String sql = known.get("sql").asText();
      assertThat(executor.apply(Optimizer.forCluster(cluster).optimize(Sql.parse(sql, cluster))))
          .as(sql)
          .map(row -> Json.print(Json.array(row, Json::value)))
          .containsExactlyInAnyOrderElementsOf(
              known.get("rows").valueStream().map(Json::print).toList());
    }
  }
}
