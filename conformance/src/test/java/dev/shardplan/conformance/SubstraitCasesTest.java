package dev.shardplan.conformance;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import dev.shardplan.substrait.Substrait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The hard cases give the same rows after a trip through Substrait. */
class SubstraitCasesTest {
  private static final Path ROOT = Path.of(System.getProperty("shardplan.root"));

  @ParameterizedTest
  @ValueSource(strings = {"hashed-on-key", "hashed-unevenly", "ranged", "some-replicated"})
  void casesThatOptimizersGetWrong(String state) throws IOException {
    Path cases = ROOT.resolve("conformance/src/test/resources/placements");
    check(cases.resolve("queries.jsonl"), cases.resolve(state + ".json"))
        .assertWrote(state, 18, 18);
  }

  @ParameterizedTest
  @CsvSource({"binding, 129, 130", "regressions, 21, 24"})
  void casesOfSql(String name, int logical, int optimized) throws IOException {
    Path cases = ROOT.resolve("conformance/src/test/resources/cases");
    check(cases.resolve(name + ".jsonl"), cases.resolve("cluster.json"))
        .assertWrote(name, logical, optimized);
  }

  private static ThroughSubstrait check(Path cases, Path state) throws IOException {
    Cluster cluster = Substrait.restrict(Cluster.load(state));
    Optimizer optimizer = Optimizer.forCluster(cluster);
    ThroughSubstrait trip = new ThroughSubstrait();
    List<String> failures = new ArrayList<>();
    for (String line : keepIf(Files.readAllLines(cases), text -> text.startsWith("{"))) {
      JsonNode known = Json.parse(line, InvalidQueryException::new);
      if (known.has("error")) {
        continue;
      }
      String sql = known.get("sql").asText();
      LogicalPlan query = Sql.parse(sql, cluster);
      List<List<Object>> expected = ThroughSubstrait.run(query, optimizer);
      try {
        for (List<List<Object>> actual : trip.answers(query, optimizer)) {
          assertThat(
                  known.has("ordered")
                      ? Rows.sameInOrder(expected, actual)
                      : Rows.sameBag(expected, actual))
              .as(() -> Rows.difference(expected, actual))
              .isTrue();
        }
      } catch (AssertionError | RuntimeException e) {
        failures.add(sql + "\n  " + e + "\n");
      }
    }
    assertThat(failures).isEmpty();
    return trip;
  }
}
