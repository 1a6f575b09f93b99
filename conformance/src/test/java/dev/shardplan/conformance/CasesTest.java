package dev.shardplan.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Suppliers;
import com.google.common.io.Resources;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.conformance.random.PerturbedCosts;
import dev.shardplan.cost.CostModel;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.PlanChecker;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Queries with PostgreSQL's rows, or with the error that refuses them. See docs/testing.md. */
class CasesTest {
  private static final int ALTERNATIVES = 4;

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

  @TestFactory
  Stream<DynamicTest> statisticsChangeNoAnswer() throws IOException {
    return casesUnderManyPlans("faults.jsonl");
  }

  @TestFactory
  Stream<DynamicTest> anEqualValueStandsInOnlyForTheSame() throws IOException {
    return casesUnderManyPlans("equal-values.jsonl");
  }

  @TestFactory
  Stream<DynamicTest> aSubqueryFailsOnlyForARowThatReachesIt() throws IOException {
    return casesUnderManyPlans("guarded-subqueries.jsonl");
  }

  @TestFactory
  Stream<DynamicTest> aJoinKeyFailsOnlyForARowThatPassesItsGuard() throws IOException {
    return casesUnderManyPlans("guarded-keys.jsonl");
  }

  @TestFactory
  Stream<DynamicTest> anAggregateBelongsToTheQueryWhoseColumnsItReads() throws IOException {
    return casesUnderManyPlans("aggregate-owners.jsonl");
  }

  @TestFactory
  Stream<DynamicTest> aRecursionGivesTheRowsOfAllItsRounds() throws IOException {
    return casesUnderManyPlans("recursion.jsonl");
  }

  @TestFactory
  Stream<DynamicTest> aTableFunctionGivesItsRowsWhereverItStands() throws IOException {
    return casesUnderManyPlans("table-functions.jsonl");
  }

  @TestFactory
  Stream<DynamicTest> tiesAreKeptAndExcludedAsAsked() throws IOException {
    return casesUnderManyPlans("ties.jsonl");
  }

  @TestFactory
  Stream<DynamicTest> aRewriteDoesToAValueOnlyWhatItsTypeAllows() throws IOException {
    return casesUnderManyPlans("types.jsonl");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT k FROM a WHERE v = 0 OR 10 / v IN (SELECT k FROM n)",
        "SELECT k FROM a WHERE v = 0 OR EXISTS (SELECT 1 FROM n WHERE n.k = 10 / a.v)",
        "SELECT k FROM a WHERE v = 0 OR EXISTS (SELECT 1 FROM kv WHERE cast(val AS int) = a.k)",
        "SELECT k FROM a WHERE v > 0 AND k IN (SELECT n.k FROM kv, n WHERE cast(val AS int) = n.k)",
        "SELECT CASE WHEN v > 0 THEN (SELECT sum(10 / amt) FROM ch WHERE pid = a.k) END FROM a",
        "SELECT 1 FROM a LEFT JOIN n ON a.k = n.k AND (v = 0 OR 10 / v IN (SELECT k FROM kv))"
      })
  void aGuardedSubqueryKeepsItsHashJoins(String sql) throws IOException {
    Cluster cluster = Cluster.parse(resource("answers/cluster.json"));
    Plan plan = Optimizer.forCluster(cluster).optimize(Sql.parse(sql, cluster));
    assertThat(plan.fragments().stream().flatMap(fragment -> fragment.nodes().stream()))
        .filteredOn(
            node ->
                node.operator() instanceof Operator.Join join
                    && join.algorithm() == Operator.JoinAlgorithm.NESTED_LOOP)
        .allSatisfy(
            loop ->
                assertThat(loop.inputs())
                    .anyMatch(input -> input.estimate().rows() <= 2 * loop.machines().size()));
  }

  private static Stream<DynamicTest> cases(String file) throws IOException {
    Cluster cluster = Cluster.parse(resource("cluster.json"));
    Optimizer optimizer = Optimizer.forCluster(cluster);
    return cases(
        file,
        (known, sql) ->
            check(known, () -> run(optimizer.optimize(Sql.parse(sql, cluster)), cluster)));
  }

  /** Runs the cheapest plans under false statistics, under true ones, and at random prices. */
  private static Stream<DynamicTest> casesUnderManyPlans(String file) throws IOException {
    JsonNode state = Json.parse(resource("answers/cluster.json"), InvalidQueryException::new);
    Optimizer misled = Optimizer.forCluster(Cluster.parse(state.toString()));
    for (JsonNode table : state.get("tables")) {
      ((ObjectNode) table).remove("rows");
      table.get("columns").forEach(column -> ((ObjectNode) column).remove("distinct"));
    }
    List<Optimizer> optimizers =
        List.of(
            misled,
            Optimizer.forCluster(Cluster.parse(state.toString())),
            misled.withCostModel(
                new PerturbedCosts(CostModel.standard(misled.cluster().engine()), 1, 3)));
    return cases(
        "answers/" + file,
        (known, sql) -> optimizers.forEach(optimizer -> checkAlternatives(known, sql, optimizer)));
  }

  private static void checkAlternatives(JsonNode known, String sql, Optimizer optimizer) {
    Cluster cluster = optimizer.cluster();
    Supplier<List<Plan>> plans =
        Suppliers.memoize(() -> optimizer.alternatives(Sql.parse(sql, cluster), ALTERNATIVES));
    for (int i = 0; i < ALTERNATIVES; i++) {
      int number = i;
      check(known, () -> run(plans.get().get(number % plans.get().size()), cluster));
    }
  }

  private static Stream<DynamicTest> cases(String file, BiConsumer<JsonNode, String> check)
      throws IOException {
    return resource(file)
        .lines()
        .filter(line -> line.startsWith("{"))
        .map(line -> Json.parse(line, InvalidQueryException::new))
        .map(
            known -> {
              String sql = known.get("sql").asText();
              return DynamicTest.dynamicTest(sql, () -> check.accept(known, sql));
            });
  }

  private static void check(JsonNode known, Supplier<List<List<Object>>> run) {
    String sql = known.get("sql").asText();
    if (known.has("error")) {
      assertThatThrownBy(run::get, sql)
          .isInstanceOf(ShardplanException.class)
          .hasMessageContaining(known.get("error").asText());
      return;
    }
    boolean isOrdered = known.has("ordered");
    List<List<Object>> expected = rows(known.get(isOrdered ? "ordered" : "rows"));
    List<List<Object>> actual = rows(Json.array(run.get(), row -> Json.array(row, Json::value)));
    assertThat(isOrdered ? Rows.sameInOrder(expected, actual) : Rows.sameBag(expected, actual))
        .as(() -> sql + " gives " + Rows.difference(expected, actual))
        .isTrue();
  }

  /** Runs the plan as it reads back from its JSON, which must be as it was written. */
  private static List<List<Object>> run(Plan planned, Cluster cluster) {
    String written = Json.print(PlanJson.write(planned));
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
