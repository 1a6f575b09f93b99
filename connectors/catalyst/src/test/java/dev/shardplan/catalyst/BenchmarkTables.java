package dev.shardplan.catalyst;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Joiner;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import io.trino.tpcds.Results;
import io.trino.tpcds.Session;
import io.trino.tpcds.Table;
import io.trino.tpcds.column.ColumnType;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Small tables of TPC-H, TPC-DS and the Star Schema Benchmark, as views over Parquet files that are
 * written when a query first names them.
 */
final class BenchmarkTables {
  private static final double SCALE = 0.01;

  /** Two tables of TPC-DS have their full size at any scale. */
  private static final int MOST_ROWS = 150_000;

  private static final Path FOLDER = Sessions.TARGET.resolve("benchmark-tables");

  private BenchmarkTables() {}

  static void addTpch(SparkSession session, String sql) {
    for (TpchTable<?> table : TpchTable.getTables()) {
      add(
          session,
          sql,
          table.getTableName(),
          "tpch",
          table.getColumns().stream()
              .map(column -> column.getColumnName() + " " + typeOf(column))
              .collect(joining(", ")),
          () -> Streams.stream(table.createGenerator(SCALE, 1, 1)).map(TpchEntity::toLine));
    }
  }

  private static String typeOf(TpchColumn<?> column) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> "bigint";
      case INTEGER -> "int";
      case DATE -> "date";
      case DOUBLE -> "decimal(15, 2)";
      case VARCHAR -> "string";
    };
  }

  static void addTpcds(SparkSession session, String sql) {
    for (Table table : Table.getBaseTables()) {
      add(
          session,
          sql,
          table.getName(),
          "tpcds",
          Arrays.stream(table.getColumns())
              .map(column -> column.getName() + " " + typeOf(column.getType()))
              .collect(joining(", ")),
          () ->
              Streams.stream(
                      Results.constructResults(
                          table, Session.getDefaultSession().withScale(SCALE).withTable(table)))
                  .filter(rows -> !rows.isEmpty())
                  .map(rows -> Joiner.on('|').useForNull("").join(rows.get(0))));
    }
  }

  private static String typeOf(ColumnType type) {
    return switch (type.getBase()) {
      case IDENTIFIER, INTEGER -> "int";
      case DATE -> "date";
      case DECIMAL ->
          "decimal(%d, %d)"
              .formatted(type.getPrecision().orElseThrow(), type.getScale().orElseThrow());
      case VARCHAR, CHAR, TIME -> "string";
    };
  }

  /** Made of TPC-H's, as the benchmark's own are. */
  static void addSsb(SparkSession session) {
    addTpch(session, "lineitem orders customer supplier part nation region");
    String place =
        "n_name AS %1$s_nation, r_name AS %1$s_region, rpad(n_name, 9) || %1$s_%2$s %% 10 AS %1$s_city FROM %3$s JOIN nation ON n_nationkey = %1$s_nationkey JOIN region ON r_regionkey = n_regionkey";
    Map<String, Dataset<Row>> tables =
        Maps.toMap(
            List.of("lineorder", "date", "part", "customer", "supplier"),
            table ->
                session.sql(
                    switch (table) {
                      case "lineorder" ->
                          """
          SELECT o_custkey AS lo_custkey, l_partkey AS lo_partkey, l_suppkey AS lo_suppkey, int(date_format(o_orderdate, 'yyyyMMdd')) AS lo_orderdate,
            int(l_quantity) AS lo_quantity, int(l_extendedprice) AS lo_extendedprice, int(l_discount * 100) AS lo_discount,
            int(l_extendedprice * (1 - l_discount)) AS lo_revenue, int(l_extendedprice * l_tax) AS lo_supplycost
          FROM lineitem JOIN orders ON o_orderkey = l_orderkey""";
                      case "date" ->
                          """
          SELECT int(date_format(d, 'yyyyMMdd')) AS d_datekey, year(d) AS d_year, int(date_format(d, 'yyyyMM')) AS d_yearmonthnum,
            date_format(d, 'MMMyyyy') AS d_yearmonth, weekofyear(d) AS d_weeknuminyear
          FROM (SELECT date_add(DATE '1992-01-01', int(id)) AS d FROM range(2557))""";
                      case "part" ->
                          "SELECT p_partkey, 'MFGR#' || right(p_mfgr, 1) AS p_mfgr, 'MFGR#' || right(p_brand, 2) AS p_category, p_category || (1 + p_partkey % 40) AS p_brand1 FROM part";
                      case "customer" ->
                          "SELECT c_custkey, " + place.formatted("c", "custkey", table);
                      default -> "SELECT s_suppkey, " + place.formatted("s", "suppkey", table);
                    }));
    tables.forEach((name, rows) -> store(session, name, "ssb", () -> rows));
  }

  private static void add(
      SparkSession session,
      String sql,
      String name,
      String benchmark,
      String schema,
      Supplier<Stream<String>> lines) {
    if (Pattern.compile("(?i)\\b" + name + "\\b").matcher(sql).find()) {
      store(
          session,
          name,
          benchmark,
          () ->
              session
                  .read()
                  .schema(schema)
                  .option("sep", "|")
                  .csv(
                      session.createDataset(
                          lines.get().limit(MOST_ROWS).toList(), Encoders.STRING())));
    }
  }

  private static void store(
      SparkSession session, String name, String benchmark, Supplier<Dataset<Row>> rows) {
    Path folder = FOLDER.resolve(benchmark).resolve(name);
    if (!Files.exists(folder.resolve("_SUCCESS"))) {
      rows.get().write().mode("overwrite").parquet(folder.toString());
    }
    session.read().parquet(folder.toString()).createOrReplaceTempView(name);
  }
}
