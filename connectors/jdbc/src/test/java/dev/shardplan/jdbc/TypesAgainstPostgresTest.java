package dev.shardplan.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.TypeMismatchException;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each type reads, prints, sorts and computes as in PostgreSQL, in a zone with daylight saving. */
class TypesAgainstPostgresTest {
  private static final String ZONE = "America/Los_Angeles";
  private static final List<String> FAILS = List.of("fails");
  private static final Cluster CLUSTER =
      Cluster.parse(
          """
          {"timeZone": "%s", "tables": [{"name": "t", "columns": [
            {"name": "m", "type": "enum mood('sad','ok','Happy')"}]}]}"""
              .formatted(ZONE));

  private static Connection postgres;

  @BeforeAll
  static void connect() throws SQLException {
    Servers.execute(
        Servers.postgresUrl("postgres"),
        "DROP DATABASE IF EXISTS types_test",
        "CREATE DATABASE types_test");
    postgres = Servers.connect(Servers.postgresUrl("types_test"));
    try (Statement statement = postgres.createStatement()) {
      statement.execute(
          "CREATE EXTENSION citext; CREATE TYPE mood AS ENUM ('sad', 'ok', 'Happy'); SET TIME ZONE '"
              + ZONE
              + "'");
    }
  }

  @AfterAll
  static void close() throws SQLException {
    if (postgres != null) {
      postgres.close();
    }
  }

  /** Each line is a type and then its values, apart by {@code ¦}. */
  static Stream<String> values() throws IOException {
    return Sample.lines("typed-values.txt");
  }

  static Stream<String> expressions() throws IOException {
    return Sample.lines("typed-expressions.txt");
  }

  @ParameterizedTest
  @MethodSource
  void values(String line) {
    List<String> parts = List.of(line.split("¦", -1));
    List<String> rows = new ArrayList<>();
    for (String text : parts.subList(1, parts.size())) {
      String value = "CAST('" + text.replace("'", "''") + "' AS " + parts.get(0) + ")";
      if (!agreed("SELECT concat(" + value + ") || '|' || CAST(" + value + " AS text)")
          .equals(FAILS)) {
        rows.add("(" + rows.size() + ", " + value + ")");
      }
    }
    String table = "(VALUES " + String.join(", ", rows) + ")";
    assertThat(
            agreed("SELECT concat(n, ' ', rank() OVER (ORDER BY v)) FROM " + table + " AS a(n, v)"))
        .hasSameSizeAs(rows);
    agreed("SELECT concat(min(n), ' ', count(*)) FROM " + table + " AS a(n, v) GROUP BY v");
    agreed(
        "SELECT concat(a.n, ' ', b.n) FROM "
            + table
            + " AS a(n, v) JOIN "
            + table
            + " AS b(n, v) ON a.v = b.v");
  }

  @ParameterizedTest
  @MethodSource
  void expressions(String expression) {
    agreed("SELECT concat(" + expression + ")");
  }

  private static List<String> agreed(String query) {
    List<String> expected = theirs(query);
    assertThat(ours(query)).as(query).containsExactlyInAnyOrderElementsOf(expected);
    return expected;
  }

  private static List<String> ours(String query) {
    try {
      Plan plan = Optimizer.forCluster(CLUSTER).optimize(Sql.parse(query, CLUSTER));
      Plan stored = PlanJson.read(PlanJson.write(plan), CLUSTER);
      return EmbeddedExecutor.forCluster(CLUSTER).run(stored).rows().stream()
          .map(row -> (String) row.get(0))
          .toList();
    } catch (EvaluationException | TypeMismatchException e) {
      return FAILS;
    }
  }

  private static List<String> theirs(String query) {
    try (Statement statement = postgres.createStatement()) {
      statement.setEscapeProcessing(false);
      ResultSet result = statement.executeQuery(query);
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        rows.add(result.getString(1));
      }
      return rows;
    } catch (SQLException e) {
      assertThat(e.getSQLState())
          .as("a fault of a value or its type: %s", e)
          .matches("22...|0A000|42883|42846");
      return FAILS;
    }
  }
}
