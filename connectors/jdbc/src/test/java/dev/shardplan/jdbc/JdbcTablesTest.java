package dev.shardplan.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Throwables;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.adapter.ScannableTable;
import dev.shardplan.sql.writer.Dialect;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class JdbcTablesTest {
  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource
  void readsStoredTypesAsTheDeclaredOnes(Dialect dialect) throws SQLException {
    String url = Servers.create(dialect, folder, "types");
    Servers.execute(
        url,
        "CREATE SCHEMA \"Odd one\"",
        "CREATE TABLE \"Odd one\".\"a\"\"?%s\" (\"Key\" numeric(9,0), c char(5), n integer, z timestamptz, d date, t timestamp, u uuid, b bytea, i interval, r real)",
        "INSERT INTO \"Odd one\".\"a\"\"?%s\" VALUES (7, 'ab', 3, '2024-01-01 02:00+02', '1500-03-01', '2024-03-31 02:30:00.000001', '00000000-0000-0000-0000-000000000001', 'A', '14 months 3 days -00:00:01.5', 0.5)",
        "INSERT INTO \"Odd one\".\"a\"\"?%s\" (n) VALUES (NULL)");
    ObjectNode source = Servers.source(url).put("schema", "odd ONE").put("table", "A\"?%s");
    assertThat(
            Sources.rows(
                Sources.open(
                    folder,
                    source,
                    "key bigint",
                    "c char(5)",
                    "n decimal(12,2)",
                    "z timestamp",
                    "d date",
                    "t timestamp",
                    "u varchar",
                    "b opaque",
                    "i interval",
                    "r double")))
        .containsExactly(
            "7|ab|3.00|2024-01-01 00:00:00|1500-03-01|2024-03-31 02:30:00.000001|00000000-0000-0000-0000-000000000001|\\x41|1 year 2 mons 3 days -00:00:01.5|0.5",
            "NULL|".repeat(9) + "NULL");
    assertThatThrownBy(() -> Sources.rows(Sources.open(folder, source, "r decimal")))
        .hasMessageContaining("cannot be read as decimal");
    assertThatThrownBy(() -> Sources.rows(Sources.open(folder, source, "kez bigint")))
        .hasMessageContaining("the nearest is \"Key\"");
    assertThatThrownBy(() -> Sources.rows(Sources.open(folder, Servers.source(url), "key bigint")))
        .hasMessage("t in " + url + ": no such table");
  }

  @Test
  void readsEveryWidthOfDuckDbsNumbersAndDatesBeforeYearOne() throws SQLException {
    String url = Servers.create(Dialect.DUCKDB, folder, "widths");
    Servers.execute(
        url,
        """
        CREATE TABLE t AS SELECT (-128)::tinyint a, (-32768)::smallint b, 255::utinyint c, 65535::usmallint d,
          4294967295::uinteger e, 18446744073709551615::ubigint f, (-1e20)::hugeint g, 1e20::uhugeint h,
          (-1.5)::decimal(4,1) i, (-12345678901234567890.25)::decimal(38,2) j, date '0001-01-01' - 1 k,
          'longer than twelve bytes é😀' l, true m, '1969-12-31 23:59:59.5'::timestamp_ms n""",
        "INSERT INTO t (a) VALUES (NULL)");
    assertThat(
            Sources.rows(
                Sources.open(
                    folder,
                    Servers.source(url),
                    "a smallint",
                    "b smallint",
                    "c decimal",
                    "d decimal",
                    "e decimal",
                    "f decimal",
                    "g decimal",
                    "h decimal",
                    "i decimal(4,1)",
                    "j decimal",
                    "k date",
                    "l varchar",
                    "m boolean",
                    "n timestamp")))
        .containsExactly(
            "-128|-32768|255|65535|4294967295|18446744073709551615|-100000000000000000000|100000000000000000000|-1.5|-12345678901234567890.25|0001-12-31 BC|longer than twelve bytes é😀|true|1969-12-31 23:59:59.5",
            "NULL|".repeat(13) + "NULL");
  }

  /** The types that only a database of DuckDB has, and no Parquet file. */
  @Test
  void readsDuckDbsOwnTypes() throws SQLException {
    String url = Servers.create(Dialect.DUCKDB, folder, "own");
    Servers.execute(
        url,
        """
        CREATE TABLE t AS SELECT 'it''s, (so)'::enum('z', 'it''s, (so)') e, [1, 2]::hugeint[2] a,
          union_value(n := 1) u, '101'::bit b, (1, 'x') p, timestamp_s '2024-01-01 10:00:00' s""");
    Map<String, Type> types;
    try (Connection files = SourceConnection.openForFiles();
        SourceConnection database =
            SourceConnection.open(Servers.source(url), "t", folder, files)) {
      types = database.columnsOf("", "t");
    }
    String[] columns =
        types.entrySet().stream()
            .map(column -> column.getKey() + " " + column.getValue())
            .toArray(String[]::new);
    assertThat(columns)
        .containsExactly(
            "e enum('z','it''s, (so)')",
            "a decimal(39,0)[]",
            "u opaque(union)",
            "b opaque(bit)",
            "p opaque(tuple)",
            "s timestamp");
    assertThat(Sources.rows(Sources.open(folder, Servers.source(url), columns)))
        .containsExactly("it's, (so)|{1,2}|1|101|(1, x)|2024-01-01 10:00:00");
  }

  @Test
  @Timeout(60)
  void anInterruptStopsDuckDb() throws InterruptedException, SQLException {
    String url = Servers.create(Dialect.DUCKDB, folder, "endless");
    Servers.execute(
        url,
        "CREATE VIEW t AS SELECT max(hash(n) % 7)::integer AS a FROM range(1000000000000) AS s(n)");
    ScannableTable table = Sources.open(folder, Servers.source(url), "a integer");
    FutureTask<List<String>> scan = new FutureTask<>(() -> Sources.rows(table));
    Thread thread = new Thread(scan);
    thread.start();
    while (thread.isAlive()
        && Arrays.stream(thread.getStackTrace())
            .noneMatch(frame -> frame.getClassName().equals(DuckDbCursor.class.getName()))) {
      Thread.sleep(10);
    }
    thread.interrupt();
    assertThatThrownBy(scan::get).hasCauseInstanceOf(CancellationException.class);
  }

  /** Only a scan that streams can give the first rows of a view that fails near its end. */
  @ParameterizedTest
  @EnumSource
  void streamsRowsAndReportsALateFailure(Dialect dialect) throws SQLException {
    String url = Servers.create(dialect, folder, "streams");
    // DuckDB computes 10 MiB ahead of its reader.
    int last = dialect == Dialect.DUCKDB ? 4_000_000 : 20_000;
    Servers.execute(
        url,
        "CREATE VIEW t AS SELECT CAST(CASE WHEN n < "
            + last
            + " THEN '1' ELSE 'x' || n END AS integer) AS a FROM generate_series(1, "
            + last
            + ") AS s(n)");
    ScannableTable table = Sources.open(folder, Servers.source(url), "a integer");
    try (Stream<Object[]> rows = table.scan()) {
      assertThat(rows.iterator().next()).containsExactly(1L);
    }
    try (Stream<Object[]> rows = table.scan()) {
      assertThatThrownBy(rows::count)
          .isInstanceOf(UnreadableSourceException.class)
          .hasMessageContaining("x" + last);
    }
  }

  @Test
  void aShardThatDiesDuringAScanEndsIt() throws SQLException {
    String url = Servers.create(Dialect.POSTGRESQL, folder, "dying");
    Servers.execute(url, "CREATE VIEW t AS SELECT generate_series(1, 100000000) AS a");
    try (Stream<Object[]> rows = Sources.open(folder, Servers.source(url), "a integer").scan()) {
      Iterator<Object[]> open = rows.iterator();
      open.next();
      Servers.execute(Servers.postgresUrl("postgres"), "DROP DATABASE dying WITH (FORCE)");
      assertThatThrownBy(() -> open.forEachRemaining(row -> {}))
          .isInstanceOf(UnreadableSourceException.class)
          .hasMessageContaining("/dying");
    }
  }

  @Test
  void namesAServerThatDoesNotAnswer() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      String url = "jdbc:postgresql://127.0.0.1:" + silent.getLocalPort() + "/shard";
      ScannableTable table =
          Sources.open(
              folder, Sources.source("jdbc").put("url", url + "?loginTimeout=1"), "a integer");
      assertThatThrownBy(() -> Sources.rows(table))
          .isInstanceOf(UnreadableSourceException.class)
          .hasMessageContaining(url)
          .hasMessageContaining("timed out");
    }
  }

  @Test
  void aRefusedLoginDoesNotShowThePassword() {
    ObjectNode source = Servers.source(Servers.postgresUrl("postgres")).put("user", "stranger");
    assertThatThrownBy(() -> Sources.rows(Sources.open(folder, source, "a integer")))
        .hasMessageContaining("password authentication failed")
        .satisfies(
            e ->
                assertThat(Throwables.getStackTraceAsString(e))
                    .doesNotContain(System.getenv(Servers.PASSWORD_VARIABLE)));
    ScannableTable unset =
        Sources.open(folder, source.put("passwordEnv", "SHARDPLAN_UNSET"), "a integer");
    assertThatThrownBy(unset::scan)
        .hasMessageEndingWith("the environment variable SHARDPLAN_UNSET is not set");
  }

  /** These fail while the cluster state is loaded, when nothing is opened. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "url|jdbc:postgresql://db/shop?user=a&password=s3cret|passwordEnv",
        "url|jdbc:postgresql://db/shop?sslpassword=s3cret|passwordEnv",
        "url|jdbc:postgresql://ann:s3cret@db/shop|passwordEnv",
        "url|postgres://ann:s3cret@db/shop|passwordEnv",
        "url|jdbc:postgresql://db/shop?pass%77ord=s3cret|may set only",
        "url|jdbc:postgresql://db/shop?socketFactory=s3cret.Factory|may set only",
        "url|jdbc:mysql://db/s3cret|starts with",
        "password|s3cret|passwordEnv",
        "passwordEnv|s3cret|name of an environment variable"
      })
  void refusesASecretWithoutRepeatingIt(String field, String value, String advice) {
    ObjectNode source =
        Sources.source("jdbc").put("url", "jdbc:postgresql://db/shop").put(field, value);
    assertThatThrownBy(() -> Sources.open(folder, source, "a integer"))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("source." + field)
        .hasMessageContaining(advice)
        .satisfies(e -> assertThat(Throwables.getStackTraceAsString(e)).doesNotContain("s3cret"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ":memory:", "md:shop", "shop.db;session_init_sql_file=run.sql"})
  void aDuckDbUrlIsAPathAndNoMore(String rest) {
    assertThatThrownBy(
            () -> Sources.open(folder, Servers.source(DuckDb.SCHEME + rest), "a integer"))
        .hasMessageContaining("path of a database file");
  }

  @Test
  void aMissingDuckDbFileIsNotCreated() {
    ScannableTable table = Sources.open(folder, Servers.source("jdbc:duckdb:gone.db"), "a integer");
    assertThatThrownBy(table::scan)
        .hasMessageEndingWith(folder.resolve("gone.db") + ": no such file");
    assertThat(folder).isEmptyDirectory();
  }
}
