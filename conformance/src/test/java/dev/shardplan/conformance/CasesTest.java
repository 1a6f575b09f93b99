package dev.shardplan.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.io.Resources;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.PlanChecker;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Queries with PostgreSQL's rows, or with the error that refuses them. See docs/testing.md. */
class CasesTest {
  private static String resource(String name) throws IOException {
    return Resources.toString(Resources.getResource("cases/" + name), StandardCharsets.UTF_8);
  }

  @TestFactory
  Stream<DynamicTest> sqlHasPostgresMeaningOrIsRefused() throws IOException {
    return cases("binding.jsonl");
  }

  @TestFactory
  Stream<DynamicTest> fixedFaultsStayFixed() throws IOException {
    return cases("regressions.jsonl");
  }

  @TestFactory
  Stream<DynamicTest> aVolatileCallIsNeitherCopiedNorMerged() throws IOException {
    return cases("volatile.jsonl");
  }

  private static Stream<DynamicTest> cases(String file) throws IOException {
    Cluster cluster = Cluster.parse(resource("cluster.json"));
    return resource(file)
        .lines()
        .filter(line -> line.startsWith("{"))
        .map(line -> Json.parse(line, InvalidQueryException::new))
        .map(
            known ->
                DynamicTest.dynamicTest(known.get("sql").asText(), () -> check(known, cluster)));
  }

  private static void check(JsonNode known, Cluster cluster) {
    String sql = known.get("sql").asText();
    if (known.has("error")) {
      assertThatThrownBy(() -> run(sql, cluster))
          .isInstanceOf(ShardplanException.class)
          .hasMessageContaining(known.get("error").asText());
      return;
    }
    boolean isOrdered = known.has("ordered");
    List<List<Object>> expected = rows(known.get(isOrdered ? "ordered" : "rows"));
    List<List<Object>> actual =
        rows(Json.array(run(sql, cluster), row -> Json.array(row, Json::value)));
    assertThat(isOrdered ? Rows.sameInOrder(expected, actual) : Rows.sameBag(expected, actual))
        .as(() -> sql + " gives " + Rows.difference(expected, actual))
        .isTrue();
  }

  /** Runs the plan as it reads back from its JSON, which must be as it was written. */
  private static List<List<Object>> run(String sql, Cluster cluster) {
    String written =
        Json.print(PlanJson.write(Optimizer.forCluster(cluster).optimize(Sql.parse(sql, cluster))));
    Plan plan = PlanJson.read(written, cluster);
    assertThat(Json.print(PlanJson.write(plan))).isEqualTo(written);
    PlanChecker.check(plan, cluster);
    return EmbeddedExecutor.forCluster(cluster).run(plan).rows();
  }

  private static List<List<Object>> rows(JsonNode rows) {
    return rows.valueStream()
        .map(
            row ->
                row.valueStream()
                    .<Object>map(
                        value ->
                            value.isNull()
                                ? null
                                : value.isNumber() ? value.numberValue() : value.toString())
                    .toList())
        .toList();
  }
}
