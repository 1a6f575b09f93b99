package dev.shardplan.benchmarks;

import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A DuckDB in memory, which gives the true rows that estimates are held against. */
final class DuckDbTables implements AutoCloseable {
  private final Connection connection = DriverManager.getConnection("jdbc:duckdb:");

  DuckDbTables() throws SQLException {}

  /** Makes each table of a state that was analyzed from Parquet files a view. */
  void attach(Cluster cluster) throws SQLException {
    for (ClusterTable table : cluster.tables()) {
      Path file =
          cluster.directory().resolve(table.source().orElseThrow().json().get("path").text());
      execute("CREATE OR REPLACE VIEW " + table + " AS FROM read_parquet(" + quoted(file) + ")");
    }
  }

  void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** The one number that a query gives; 0 for NULL. */
  double number(String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      result.next();
      return result.getDouble(1);
    }
  }

  /** A query's first column, as text. */
  List<@Nullable String> texts(String sql) throws SQLException {
    List<@Nullable String> texts = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      while (result.next()) {
        texts.add(result.getString(1));
      }
    }
    return texts;
  }

  static String quoted(Object text) {
    return "'" + text.toString().replace("'", "''") + "'";
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
