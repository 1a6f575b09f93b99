package dev.shardplan.benchmarks;

import static java.util.stream.Collectors.joining;

import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.ColumnStatistics;
import dev.shardplan.cluster.TableColumn;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import org.duckdb.DuckDBConnection;
import org.duckdb.ProfilerPrintFormat;

/**
 * DuckDB on one thread, with its optimizer's time read from its own profiler. Its tables are small
 * and generated, in the proportions and value ranges of the cluster state.
 */
final class DuckDbContender implements Contender {
  private static final double LARGEST_TABLE = 20_000;
  private static final double SMALLEST_SCALED_TABLE = 25;

  private final Connection connection = DriverManager.getConnection("jdbc:duckdb:");

  DuckDbContender(Cluster cluster) throws SQLException {
    execute("SET threads = 1");
    execute("SET autoinstall_known_extensions = false");
    execute("SET max_expression_depth = 100000");
    double largest =
        cluster.tables().stream().mapToDouble(table -> table.rows().orElse(0)).max().orElseThrow();
    for (ClusterTable table : cluster.tables()) {
      double stated = table.rows().orElseThrow();
      long rows =
          Math.round(
              Math.max(Math.min(stated, SMALLEST_SCALED_TABLE), stated * LARGEST_TABLE / largest));
      String columns =
          table.columns().stream()
              .map(
                  column ->
                      "CAST("
                          + generated(column, rows)
                          + " AS "
                          + column.type()
                          + ") AS \""
                          + column.name()
                          + "\"")
              .collect(joining(", "));
      execute(
          "CREATE TABLE "
              + table.name()
              + " AS SELECT "
              + columns
              + " FROM range("
              + rows
              + ") t(i)");
    }
  }

  /** Values span the real range, so that DuckDB cannot prove a filter empty and skip its work. */
  private static String generated(TableColumn column, long rows) {
    ColumnStatistics statistics = column.statistics();
    long values =
        (long) Math.max(2, Math.min((double) rows, statistics.distinct().orElse((double) rows)));
    String step = "(i % " + values + ")";
    String value;
    if (column.type().isText()) {
      value =
          "CASE "
              + step
              + " WHEN 0 THEN ' ' WHEN 1 THEN '~' || repeat('\u00e9', 99) ELSE md5("
              + step
              + "::varchar) END";
    } else if (column.type().isNumber()) {
      double low = statistics.min() instanceof Number min ? min.doubleValue() : 0;
      double high = statistics.max() instanceof Number max ? max.doubleValue() : 999;
      value = low + " + " + step + " * " + (high - low) / (values - 1);
    } else {
      value = "DATE '1990-01-01' + (" + step + " * 6000 // " + (values - 1) + ")::integer";
    }
    return column.nullable() ? "CASE WHEN i <> 3 THEN " + value + " END" : value;
  }

  private void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  @Override
  public Trial optimizing(String sql) throws SQLException {
    execute("SET enable_profiling = 'no_output'");
    execute("SET profiling_mode = 'detailed'");
    execute("SET profiling_coverage = 'ALL'");
    String explain = "EXPLAIN " + Workload.forPeers(sql);
    return () -> {
      execute(explain);
      String profile =
          ((DuckDBConnection) connection).getProfilingInformation(ProfilerPrintFormat.JSON);
      return Math.round(
          Json.parse(profile, InvalidInputException::new)
                  .required("optimizer")
                  .required("total_time")
                  .doubleValue()
              * 1e9);
    };
  }

  @Override
  public Trial preparing(String sql) {
    String text = Workload.forPeers(sql);
    return () ->
        Contender.time(
            () -> {
              connection.prepareStatement(text).close();
              return text;
            });
  }
}
