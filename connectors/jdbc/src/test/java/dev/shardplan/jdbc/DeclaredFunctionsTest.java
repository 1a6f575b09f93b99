package dev.shardplan.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.TypeMismatchException;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.InvalidClusterException;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.sql.writer.Dialect;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * A function that a cluster state declares is planned and priced, and only its database runs it.
 */
class DeclaredFunctionsTest {
  private static final String FUNCTIONS =
      """
      [{"name": "twice", "parameters": ["bigint"], "returns": "bigint", "volatility": "immutable", "strict": true, "cost": %d, "in": ["postgresql", "duckdb"]},
       {"name": "elsewhere", "parameters": ["integer"], "returns": "integer", "volatility": "stable"},
       {"name": "product", "parameters": ["integer"], "returns": "double", "aggregate": true, "in": ["postgresql", "duckdb"]},
       {"name": "to_tsvector", "parameters": ["text"], "returns": "opaque(tsvector)", "volatility": "stable", "in": ["postgresql"]},
       {"name": "length", "parameters": ["opaque(tsvector)"], "returns": "integer", "volatility": "immutable", "in": ["postgresql"]}]""";

  @TempDir Path folder;

  private Cluster cluster(Dialect dialect) throws SQLException {
    String url = Servers.create(dialect, folder, "declared");
    Servers.execute(
        url,
        "CREATE TABLE t (n integer, s text)",
        "INSERT INTO t VALUES (2, 'red fox'), (3, 'dog'), (NULL, NULL)");
    if (dialect == Dialect.DUCKDB) {
      Servers.execute(url, "CREATE MACRO twice(x) AS 2 * x");
    } else {
      Servers.execute(
          url,
          "CREATE FUNCTION twice(bigint) RETURNS bigint RETURN 2 * $1",
          "CREATE AGGREGATE product(integer) (sfunc = int4mul, stype = integer)");
    }
    return declaring(
        Sources.cluster(
            folder,
            1,
            Sources.table("t", "n integer", "s text")
                .put("rows", 1e6)
                .set("source", Servers.source(url))),
        FUNCTIONS.formatted(100));
  }

  private static Cluster declaring(Cluster cluster, String functions) {
    return cluster.withState(
        cluster.toJson().set("functions", Json.parse(functions, InvalidClusterException::new)));
  }

  private Cluster inline(int cost) {
    ObjectNode table = Sources.table("t", "n integer").put("rows", 1e6);
    return declaring(
        Sources.cluster(folder, 1, table.set("source", Sources.inline(List.of(List.of(2))))),
        FUNCTIONS.formatted(cost));
  }

  private static List<List<Object>> rows(Cluster cluster, String query) {
    Plan stored = PlanJson.read(PlanJson.write(Sources.plan(cluster, query)), cluster);
    return EmbeddedExecutor.forCluster(cluster).run(stored).rows();
  }

  @ParameterizedTest
  @EnumSource
  void isPushedToADatabaseThatHasIt(Dialect dialect) throws SQLException {
    Cluster cluster = cluster(dialect);
    assertThat(rows(cluster, "SELECT s FROM t WHERE twice(n) = twice('3')"))
        .containsExactly(List.of("dog"));
    assertThat(rows(cluster, "SELECT sum(twice(n))::integer, product(n) FROM t"))
        .containsExactly(List.of(10L, 6.0));
    assertThatThrownBy(() -> rows(cluster, "SELECT s FROM t WHERE elsewhere(n) = 1"))
        .isInstanceOf(EvaluationException.class)
        .hasMessageContaining("elsewhere is only declared");
  }

  @Test
  void passesValuesOfTheDatabasesOwnTypes() throws SQLException {
    assertThat(
            rows(cluster(Dialect.POSTGRESQL), "SELECT n FROM t WHERE length(to_tsvector(s)) = 2"))
        .containsExactly(List.of(2L));
  }

  @Test
  void isPricedByItsCost() {
    String query = "SELECT n FROM t WHERE twice(n) = 4";
    assertThat(Sources.plan(inline(10_000), query).estimate().seconds())
        .isGreaterThan(10 * Sources.plan(inline(1), query).estimate().seconds());
  }

  @Test
  void runsHereOnlyOnceItIsGivenABody() {
    assertThatThrownBy(() -> rows(inline(1), "SELECT twice(n) FROM t"))
        .hasMessageContaining("twice is only declared");
    ScalarFunction twice =
        new ScalarFunction(
            "twice",
            Signature.of(Type.BIGINT, Signature.Parameter.INTEGER),
            in -> 2 * in.integer(0));
    assertThat(rows(inline(1).withFunctions(List.of(twice)), "SELECT twice(n) FROM t"))
        .containsExactly(List.of(4L));
  }

  @Test
  void takesOnlyItsTypes() {
    assertThatThrownBy(() -> Sources.plan(inline(1), "SELECT twice(1.5)"))
        .isInstanceOf(TypeMismatchException.class)
        .hasMessageContaining("it takes (bigint)");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      "name": "upper", "parameters": ["text"], "returns": "text" | would never be called
      "name": "sum", "parameters": ["text"], "returns": "text" | would never be called
      "name": "f" | "returns" is missing
      "name": "+", "returns": "text" | starts with a letter
      "name": "f", "returns": "text", "volatility": "calm" | volatility
      "name": "f", "returns": "text", "cost": 0 | whole number from 1
      "name": "f", "returns": "text", "in": ["oracle"] | kind of source
      """)
  void aFaultyDeclarationNamesItsPlace(String fields, String problem) {
    assertThatThrownBy(() -> Cluster.parse("{\"functions\": [{" + fields + "}]}"))
        .isInstanceOf(InvalidClusterException.class)
        .hasMessageContainingAll("$.functions[0]", problem);
  }

  @Test
  void takesThePlaceOfALibraryFunctionOfItsName() {
    Cluster cluster =
        Cluster.parse(
            "{\"functions\": [{\"name\": \"host\", \"parameters\": [\"text\"], \"returns\": \"integer\"}]}");
    assertThat(Sources.plan(cluster, "SELECT host('a')").outputs().get(0).column().type())
        .isEqualTo(Type.INTEGER);
  }
}
