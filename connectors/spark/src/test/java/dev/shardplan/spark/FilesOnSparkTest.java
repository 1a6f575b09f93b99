package dev.shardplan.spark;

import static dev.shardplan.spark.Scala.list;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.cluster.Cluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Files give the same rows on Spark as embedded, and executors read no more than they must. */
class FilesOnSparkTest {
  private static final Path RESOURCES = Path.of("src/test/resources").toAbsolutePath();
  private static final int ROW_GROUP = 2048;

  @TempDir private static Path folder;
  private static SparkSession spark;

  @BeforeAll
  static void start() throws SQLException, IOException {
    spark = BothExecutors.startSession();
    write(
        "types.parquet",
        """
        SELECT i AS id, CAST(i AS real) AS r, TIME '00:00:00.5' + to_seconds(i) AS clock,
          CAST(printf('%08x-0000-0000-0000-000000000000', i * 600000) AS uuid) AS u, [u, NULL] AS us,
          CAST(printf('%05d', i) AS blob) AS b, ['sad', 'ok', 'happy'][i // 2048 + 1] AS e,
          CAST(TIMESTAMP '2021-11-07 08:00:00' + to_seconds(i) AS timestamptz) AS tz,
          {'a': i, 'u': u} AS st, MAP {'z': i, 'a': NULL} AS m, '{"b": 1.0,"a":2}' AS j,
          TIMESTAMP_NS '2020-01-01 00:00:00.000001' AS nanos, to_months(i) AS span
        FROM range(6144) t (i)""");
  }

  @AfterAll
  static void stop() {
    spark.stop();
  }

  private static void write(String file, String query) throws SQLException, IOException {
    Files.createDirectories(folder.resolve(file).getParent());
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duck.createStatement()) {
      statement.execute("SET TimeZone = 'UTC'");
      statement.execute(
          "COPY (%s) TO '%s' (FORMAT parquet, ROW_GROUP_SIZE %d)"
              .formatted(query, folder.resolve(file), ROW_GROUP));
    }
  }

  /** A table {@code t}. Each column is its name, a space and its type. */
  private static BothExecutors on(Object path, String... columns) {
    ObjectNode state = Json.object().put("engine", "spark");
    state.putArray("machines").addObject().put("name", "node").put("count", 2);
    ObjectNode table = state.putArray("tables").addObject().put("name", "t");
    table.putObject("source").put("type", "file").put("path", path.toString());
    ArrayNode declared = table.putArray("columns");
    for (String column : columns) {
      String[] parts = column.split(" ", 2);
      declared.addObject().put("name", parts[0]).put("type", parts[1]);
    }
    return new BothExecutors(spark, Cluster.of(state, folder));
  }

  private static BothExecutors types() {
    return on(
        "types.parquet",
        "id bigint",
        "r real",
        "clock time",
        "u uuid",
        "us uuid[]",
        "b bytea",
        "e enum('sad','ok','happy')",
        "tz timestamptz",
        "st struct(a bigint, u uuid)",
        "m map(varchar, bigint)",
        "j jsonb",
        "nanos timestamp",
        "span interval");
  }

  private static long rowsRead(SparkQuery query) {
    return query.trees().stream()
        .flatMap(tree -> list(tree.collectLeaves()).stream())
        .filter(FileSourceScanExec.class::isInstance)
        .mapToLong(scan -> scan.longMetric("numOutputRows").value())
        .sum();
  }

  @Test
  void executorsReadEachTypeAndIgnoreUnreadColumns() {
    SparkQuery query =
        types()
            .assertSameRows(
                "SELECT r, clock, u, us, b, e, tz, st, m, j FROM t WHERE id % 1000 = 1");
    assertThat(rowsRead(query)).isEqualTo(3 * ROW_GROUP);
  }

  @Test
  void theDriverReadsWhatSparkCannot() {
    types().assertSameRows("SELECT nanos, span FROM t WHERE id < 3");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      value = {
        "u >= 'a0000000-0000-0000-0000-000000000000' AND id > 0",
        "r BETWEEN 3000 AND 3001",
        "clock < '00:00:09'",
        "b = '03000'",
        "e > 'ok'",
        "tz >= '2021-11-07 09:30:00Z'"
      })
  void filtersReachTheStatistics(String filter) {
    assertThat(rowsRead(types().assertSameRows("SELECT count(*), min(id) FROM t WHERE " + filter)))
        .isBetween(1L, (long) ROW_GROUP);
  }

  @Test
  void statisticsHideNeitherNaNNorNegativeZero() throws SQLException, IOException {
    BothExecutors nan = on(RESOURCES.resolve("nan.parquet"), "f double");
    assertThat(nan.onSpark("SELECT f FROM t WHERE f = 1")).containsExactly("1", "1");
    for (String filter : List.of("f > 5", "f <> 1", "f = 'NaN'")) {
      assertThat(nan.onSpark("SELECT f FROM t WHERE " + filter)).containsExactly("NaN");
    }
    write("zero.parquet", "SELECT CAST('-0' AS double) AS f FROM range(100)");
    assertThat(on("zero.parquet", "f double").onSpark("SELECT count(*) FROM t WHERE f = 0"))
        .containsExactly("100");
  }

  @ParameterizedTest
  @CsvSource({"timestamptz, 2 | 2026-11-01 08:30:00+00", "timestamp, 2 | 2026-11-01 08:30:00"})
  void aRepeatedHourStaysTwoInstants(String type, String expected) {
    assertThat(
            on(RESOURCES.resolve("repeated-hour.parquet"), "ts " + type)
                .onSpark(
                    "SELECT count(DISTINCT ts), min(ts) FROM t WHERE ts >= '2026-11-01 08:30'"))
        .containsExactly(expected);
  }

  @Test
  void aFolderHasPartitionsAddedColumnsAndLaterFiles() throws SQLException, IOException {
    write("lake/day=2024-01-01/code=01/a.parquet", "SELECT 1 AS id");
    write("lake/day=2024-01-02/code=a%2Fb/000000_0", "SELECT 5000000000 AS ID, 'x' AS note");
    BothExecutors lake = on("lake", "id bigint", "note varchar", "day date", "code varchar");
    assertThat(rowsRead(lake.assertSameRows("SELECT * FROM t"))).isEqualTo(2);
    write("lake/day=2024-01-03/code=__HIVE_DEFAULT_PARTITION__/[b].parquet", "SELECT 3 AS id");
    assertThat(lake.onSpark("SELECT * FROM t ORDER BY day"))
        .containsExactly(
            "1 | NULL | 2024-01-01 | 01",
            "5000000000 | x | 2024-01-02 | a/b",
            "3 | NULL | 2024-01-03 | NULL");
    assertThat(
            rowsRead(
                lake.assertSameRows(
                    "SELECT id FROM t WHERE code LIKE '0_' AND day < '2025-01-01'")))
        .isOne();
  }
}
