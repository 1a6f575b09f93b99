package dev.shardplan.jdbc;

import static com.google.common.base.Preconditions.checkState;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.sql.writer.Dialect;
import dev.shardplan.sql.writer.SqlText;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/**
 * Databases for tests: on the server that {@code .ci/with-postgres} starts, or in a DuckDB file.
 */
final class Servers {
  static final String PASSWORD_VARIABLE = "SHARDPLAN_TEST_PASSWORD";
  private static final String USER = "shardplan";

  private Servers() {}

  static String postgresUrl(String database) {
    return "jdbc:postgresql://" + postgresAddress() + "/" + database;
  }

  static String postgresAddress() {
    String address = System.getenv("SHARDPLAN_TEST_POSTGRES");
    String reason = "no PostgreSQL server; run the tests through .ci/with-postgres";
    checkState(address != null || !"true".equals(System.getenv("CI")), reason);
    assumeTrue(address != null, reason);
    return address;
  }

  /** The URL of an empty database. PostgreSQL's sorts as English does, not by code point. */
  static String create(Dialect dialect, Path directory, String name) throws SQLException {
    if (dialect == Dialect.DUCKDB) {
      return "jdbc:duckdb:" + directory.resolve(name + "-database.duckdb");
    }
    execute(
        postgresUrl("postgres"),
        "DROP DATABASE IF EXISTS " + name + " WITH (FORCE)",
        "CREATE DATABASE " + name + " TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en-US'");
    return postgresUrl(name);
  }

  static Connection connect(String url) throws SQLException {
    return url.startsWith(DuckDb.SCHEME)
        ? DriverManager.getConnection(url)
        : DriverManager.getConnection(url, USER, System.getenv(PASSWORD_VARIABLE));
  }

  static void execute(String url, String... statements) throws SQLException {
    try (Connection connection = connect(url)) {
      for (String sql : statements) {
        try (Statement statement = connection.createStatement()) {
          statement.execute(sql);
        }
      }
    }
  }

  static ObjectNode source(String url) {
    ObjectNode source = Sources.source("jdbc").put("url", url);
    return url.startsWith(DuckDb.SCHEME)
        ? source
        : source.put("user", USER).put("passwordEnv", PASSWORD_VARIABLE);
  }

  static Database database(String url) {
    return url.startsWith(DuckDb.SCHEME)
        ? new DuckDb(Path.of(url.substring(DuckDb.SCHEME.length())))
        : new Postgres(url, USER, PASSWORD_VARIABLE);
  }

  /** The first column of a query's rows, as text. */
  static List<String> column(String url, String query) throws SQLException {
    try (Connection connection = connect(url)) {
      return Queries.list(connection, SqlText.of(query), row -> row.getString(1));
    }
  }
}
