package dev.shardplan.jdbc;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.embedded.QueryResult;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The built-in functions give PostgreSQL's values, types and scales, and fail where it does. */
class FunctionsAgainstPostgresTest {
  /** Mathematical libraries, and sums in another order, differ in a double's last digits. */
  private static final MathContext COMPARED_DIGITS = new MathContext(12);

  private static final Cluster CLUSTER = Sample.cluster();
  private static final List<String> FAILS = List.of("fails");

  private static Connection postgres;

  private static Connection postgres() throws SQLException {
    if (postgres == null) {
      // This database orders text by code point, as we do.
      postgres = Servers.connect(Servers.postgresUrl("postgres"));
      try (Statement statement = postgres.createStatement()) {
        statement.execute("SET search_path = pg_temp");
      }
      Sample.load(postgres);
    }
    return postgres;
  }

  @AfterAll
  static void close() throws SQLException {
    if (postgres != null) {
      postgres.close();
    }
  }

  static Stream<String> expressions() throws IOException {
    return Sample.lines("expressions.txt").map(line -> line.split(" ", 2)[1]);
  }

  static Stream<String> aggregates() throws IOException {
    return Sample.lines("aggregates.txt");
  }

  @ParameterizedTest
  @MethodSource
  void expressions(String expression) throws SQLException {
    String query = "SELECT id, " + expression + " FROM t";
    if (agreed(query).equals(FAILS)) {
      List<List<String>> byRow = new ArrayList<>();
      for (int id = 1; id <= 8; id++) {
        byRow.add(agreed(query + " WHERE id = " + id));
      }
      assertThat(byRow).as("some row has a value").anyMatch(rows -> !rows.equals(FAILS));
    }
  }

  @ParameterizedTest
  @MethodSource
  void aggregates(String call) throws SQLException {
    assertThat(agreed("SELECT " + call + " FROM t")).isNotEqualTo(FAILS);
    agreed("SELECT " + call + " FROM t WHERE id > 100");
    agreed("SELECT k, " + call + " FROM t GROUP BY k");
    if (!call.contains("ORDER BY")) {
      agreed("SELECT id, " + call + " OVER (ORDER BY id ROWS 2 PRECEDING) FROM t");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ntile(3)",
        "ntile(20)",
        "lag(s)",
        "lag(i, 2)",
        "lead(i, 1, 0.5)",
        "lead(d, i % 4 - 1, t)",
        "first_value(s)",
        "last_value(n)",
        "nth_value(t, 2)",
        "nth_value(i, k)"
      })
  void windowFunctions(String call) throws SQLException {
    for (String window :
        List.of(
            "ORDER BY id",
            "PARTITION BY k ORDER BY id DESC",
            "ORDER BY id ROWS BETWEEN 1 FOLLOWING AND 2 FOLLOWING")) {
      assertThat(agreed("SELECT id, " + call + " OVER (" + window + ") FROM t")).hasSize(8);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"rank()", "dense_rank()", "percent_rank()", "cume_dist()"})
  void ranks(String call) throws SQLException {
    assertThat(
            agreed(
                "SELECT id, "
                    + call
                    + " OVER (ORDER BY i), "
                    + call
                    + " OVER (PARTITION BY k ORDER BY f) FROM t"))
        .hasSize(8);
  }

  private static List<String> agreed(String query) throws SQLException {
    List<String> expected = theirs(postgres(), query);
    assertThat(ours(query)).as(query).containsExactlyInAnyOrderElementsOf(expected);
    return expected;
  }

  private static List<String> ours(String query) {
    Plan plan = Optimizer.forCluster(CLUSTER).optimize(Sql.parse(query, CLUSTER));
    try {
      QueryResult result = EmbeddedExecutor.forCluster(CLUSTER).run(plan);
      return mapAll(
          result.rows(), row -> describe(row, mapAll(result.columns(), QueryResult.Heading::type)));
    } catch (EvaluationException e) {
      return FAILS;
    }
  }

  private static List<String> theirs(Connection connection, String query) {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      List<Type> types = new ArrayList<>();
      for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
        types.add(Type.parse(result.getMetaData().getColumnTypeName(i)));
      }
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        List<Object> row = new ArrayList<>();
        for (Type type : types) {
          String text = result.getString(row.size() + 1);
          row.add(text == null ? null : type.fromText(text));
        }
        rows.add(describe(row, types));
      }
      return rows;
    } catch (SQLException e) {
      assertThat(e.getSQLState())
          .as("a fault of the data, not of the query: %s", e)
          .startsWith("22");
      return FAILS;
    }
  }

  private static String describe(List<Object> row, List<Type> types) {
    return Sources.text(
            Lists.transform(
                row,
                value ->
                    value instanceof Double real && Double.isFinite(real)
                        ? (Object) new BigDecimal(real, COMPARED_DIGITS).doubleValue()
                        : value))
        + " "
        + mapAll(types, Type::unlimited);
  }
}
