package dev.shardplan.jdbc;

import static dev.shardplan.jdbc.Sources.run;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Throwables;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.adapter.ScannableTable;
import dev.shardplan.cluster.adapter.Snapshots;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.embedded.SourceException;
import dev.shardplan.sql.writer.Dialect;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reading a server that is written to, set up oddly, slow, silent or down. */
@Timeout(120)
class PostgresSessionTest {
  private static final String SLEEPING = "wait_event = 'PgSleep'";
  private static final String ENDLESS = "CREATE VIEW t AS SELECT 1 AS a FROM pg_sleep(1000)";

  @TempDir Path folder;
  private String url;

  @BeforeEach
  void createDatabase() throws SQLException {
    url = Servers.create(Dialect.POSTGRESQL, folder, "sessions");
  }

  private Cluster cluster(ObjectNode source, String... columns) {
    return Sources.cluster(folder, 1, Sources.table("t", columns).set("source", source));
  }

  private Cluster cluster() {
    return cluster(Servers.source(url), "a integer");
  }

  private static void awaitSessions(String condition, int count) throws Exception {
    String query = "SELECT pid FROM pg_stat_activity WHERE datname = 'sessions' AND " + condition;
    while (Servers.column(Servers.postgresUrl("postgres"), query).size() != count) {
      Thread.sleep(10);
    }
  }

  private static Thread start(Runnable task) {
    Thread thread = new Thread(task);
    thread.start();
    return thread;
  }

  @Test
  void aQueryDoesNotSeeRowsThatComeBetweenItsScans() throws SQLException {
    Servers.execute(url, "CREATE TABLE t AS SELECT 1 AS a");
    Cluster cluster = cluster();
    try (Stream<Object[]> rows =
        EmbeddedExecutor.forCluster(cluster).stream(
            Sources.plan(cluster, "SELECT a FROM t UNION ALL SELECT -a FROM t WHERE a > 0"))) {
      Iterator<Object[]> open = rows.iterator();
      assertThat(open.next()).containsExactly(1L);
      Servers.execute(url, "UPDATE t SET a = 2");
      assertThat(open.next()).containsExactly(-1L);
    }
    assertThat(run(cluster, "SELECT a FROM t")).containsExactly("2");
  }

  @Test
  void scansShareASnapshotWhileTheyStreamAtOnceAndAfterOneIsCancelled() throws SQLException {
    Servers.execute(
        url,
        "CREATE TABLE t AS SELECT a, repeat('x', 1000) AS b FROM generate_series(1, 20000) AS a");
    ScannableTable table = Sources.open(folder, Servers.source(url), "a integer", "b varchar");
    try (Snapshots snapshots = new Snapshots();
        Stream<Object[]> first = table.scan(snapshots)) {
      Iterator<Object[]> open = first.iterator();
      open.next();
      Servers.execute(url, "DELETE FROM t");
      table.scan(snapshots).close();
      try (Stream<Object[]> third = table.scan(snapshots)) {
        assertThat(open).toIterable().hasSize(19_999);
        assertThat(third.count()).isEqualTo(20_000);
      }
    }
  }

  @Test
  void aShardsConnectionEndsWithItsLastScan() throws SQLException {
    Servers.execute(url, "CREATE VIEW t AS SELECT 1 AS a");
    ObjectNode table = Sources.table("t", "a integer");
    // More than the server's 100 connections. The option only makes each URL another database.
    for (int shard = 0; shard < 105; shard++) {
      table
          .withObject("placement")
          .withArray("shards")
          .addObject()
          .put("on", "worker")
          .set("source", Servers.source(url + "?ApplicationName=" + shard));
    }
    assertThat(run(Sources.cluster(folder, 1, table), "SELECT sum(a) FROM t"))
        .containsExactly("105");
  }

  @Test
  void theDatabasesSettingsChangeNoValue() throws SQLException {
    Servers.execute(
        url,
        """
        CREATE TABLE t AS SELECT interval '-14 months 3 days -00:00:01.5' i, 0.1::float8 + 0.2 f,
          date '2024-02-03' d, timestamptz '2024-01-01 02:00+02' z, bytea 'A' b,
          E'a\\\\b\\t''?\\n\\\\N' s, ARRAY[NULL, 'NULL'] l""");
    for (String setting :
        List.of(
            "IntervalStyle = sql_standard",
            "extra_float_digits = -5",
            "DateStyle = 'German, DMY'",
            "TimeZone = 'Asia/Kathmandu'",
            "bytea_output = escape",
            "standard_conforming_strings = off",
            "array_nulls = off",
            "quote_all_identifiers = on")) {
      Servers.execute(url, "ALTER DATABASE sessions SET " + setting);
    }
    assertThat(
            run(
                cluster(
                    Servers.source(url),
                    "i interval",
                    "f double",
                    "d date",
                    "z varchar",
                    "b varchar",
                    "s varchar",
                    "l varchar[]"),
                "SELECT * FROM t WHERE s = 'a\\b\t''?\n\\N' AND l = '{NULL,\"NULL\"}' AND i = interval '-14 months 3 days -1.5 seconds'"))
        .containsExactly(
            "-1 years -2 mons +3 days -00:00:01.5|0.30000000000000004|2024-02-03|2024-01-01 00:00:00+00|\\x41|a\\b\t'?\n\\N|{NULL,\"NULL\"}");
  }

  @Test
  void aScanMayUseParallelWorkers() throws SQLException {
    Servers.execute(
        url,
        "CREATE TABLE stored AS SELECT 1 AS a",
        "CREATE FUNCTION process() RETURNS integer LANGUAGE plpgsql PARALLEL SAFE AS 'BEGIN RETURN pg_backend_pid(); END'",
        "CREATE FUNCTION worker(integer) RETURNS boolean LANGUAGE plpgsql PARALLEL SAFE AS 'BEGIN RETURN EXISTS (SELECT FROM pg_stat_activity WHERE pid = $1 AND leader_pid IS NOT NULL); END'",
        "CREATE VIEW t AS SELECT worker(process()) AS a FROM stored",
        "ALTER DATABASE sessions SET "
            + Servers.column(
                    url,
                    "SELECT name FROM pg_settings WHERE name IN ('force_parallel_mode', 'debug_parallel_query')")
                .get(0)
            + " = on");
    assertThat(run(cluster(Servers.source(url), "a boolean"), "SELECT a FROM t"))
        .containsExactly("true");
  }

  @Test
  void anInterruptStopsTheServersQuery() throws Exception {
    Servers.execute(url, ENDLESS);
    FutureTask<List<String>> query = new FutureTask<>(() -> run(cluster(), "SELECT a FROM t"));
    Thread thread = start(query);
    awaitSessions(SLEEPING, 1);
    thread.interrupt();
    assertThatThrownBy(query::get).hasCauseInstanceOf(CancellationException.class);
    awaitSessions("true", 0);
  }

  @Test
  void aScanThatIsClosedEarlyStopsTheServersQueryBeforeItsSessionEnds() throws Exception {
    Servers.execute(
        url,
        "CREATE VIEW t AS SELECT generate_series(1, 5000) AS a UNION ALL SELECT 1 FROM pg_sleep(1000)");
    try (Snapshots snapshots = new Snapshots()) {
      Stream<Object[]> rows =
          Sources.open(folder, Servers.source(url), "a integer").scan(snapshots);
      awaitSessions(SLEEPING, 1);
      rows.close();
      awaitSessions("state = 'idle in transaction (aborted)'", 1);
    }
  }

  @Test
  void aQueryMayBeSilentForLongerThanTheTimeout() throws SQLException {
    Servers.execute(url, "CREATE VIEW t AS SELECT 1 AS a FROM pg_sleep(2.5)");
    assertThat(
            run(cluster(Servers.source(url + "?loginTimeout=2"), "a integer"), "SELECT a FROM t"))
        .containsExactly("1");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aServerOrConnectionThatFallsSilentEndsTheQuery(boolean isFrozen) throws Exception {
    Servers.execute(url, "CREATE VIEW t AS SELECT generate_series(1, 1000000000) AS a");
    try (Relay relay = new Relay();
        Stream<Object[]> rows =
            Sources.open(
                    folder,
                    Servers.source(
                        url.replace(Servers.postgresAddress(), relay.address())
                            + "?loginTimeout=1"),
                    "a integer")
                .scan()) {
      if (isFrozen) {
        relay.silenceAll();
      } else {
        relay.silenceOpenConnections();
      }
      assertThatThrownBy(rows::count)
          .isInstanceOf(UnreadableSourceException.class)
          .hasMessageContaining("timed out");
    }
  }

  /** The first database lets a client in, and fails only when it is asked for rows. */
  private ObjectNode withCopies(String firstView) throws SQLException {
    String copy = Servers.create(Dialect.POSTGRESQL, folder, "spare");
    Servers.execute(copy, "CREATE VIEW t AS SELECT 7 AS a");
    Servers.execute(url, "CREATE VIEW t AS " + firstView);
    ObjectNode source = Servers.source(url);
    source.withArray("copies").add(Servers.postgresUrl("lost")).add(copy);
    return source;
  }

  @Test
  void aCopyAnswersForAShardThatFailsBeforeItsFirstRow() throws SQLException {
    Cluster cluster =
        cluster(
            withCopies("SELECT 1 AS a FROM pg_terminate_backend(pg_backend_pid()), pg_sleep(1000)"),
            "a integer");
    assertThat(run(cluster, "SELECT a FROM t UNION ALL SELECT sum(a) FROM t"))
        .containsExactly("7", "7");
  }

  @Test
  void noCopyTakesOverFromAShardThatHasAnswered() throws SQLException {
    ScannableTable table = Sources.open(folder, withCopies("SELECT 1 AS a"), "a integer");
    try (Snapshots snapshots = new Snapshots()) {
      table.scan(snapshots).close();
      Servers.execute(Servers.postgresUrl("postgres"), "DROP DATABASE sessions WITH (FORCE)");
      assertThatThrownBy(() -> table.scan(snapshots)).isInstanceOf(UnreadableSourceException.class);
    }
    assertThat(Sources.rows(table)).containsExactly("7");
    Servers.execute(Servers.postgresUrl("postgres"), "DROP DATABASE spare WITH (FORCE)");
    assertThatThrownBy(table::scan)
        .hasMessageContainingAll("no copy answers", "/sessions", "/lost", "/spare");
  }

  @Test
  void eachHostOfAUrlIsACopy() throws IOException, SQLException {
    Servers.execute(url, "CREATE VIEW t AS SELECT 1 AS a");
    try (Relay frozen = new Relay()) {
      frozen.silenceAll();
      String both = url.replace("//", "//" + frozen.address() + ",") + "?loginTimeout=1";
      assertThat(run(cluster(Servers.source(both), "a integer"), "SELECT a FROM t"))
          .containsExactly("1");
    }
  }

  @Test
  void anErrorLeavesOutTheServersDetail() throws SQLException {
    Servers.execute(
        url,
        "CREATE FUNCTION f() RETURNS integer LANGUAGE plpgsql AS $$BEGIN RAISE 'refused' USING DETAIL = 'Row (ann, s3cret)'; END$$",
        "CREATE VIEW t AS SELECT f() AS a");
    assertThatThrownBy(() -> run(cluster(), "SELECT a FROM t"))
        .isInstanceOf(SourceException.class)
        .hasMessageContaining("refused")
        .satisfies(e -> assertThat(Throwables.getStackTraceAsString(e)).doesNotContain("s3cret"));
  }

  @Test
  void aQueryMayHaveMoreConstantsThanTheProtocolHasParameters() throws SQLException {
    String[] columns =
        IntStream.range(0, 36).mapToObj(i -> "c" + i + " integer").toArray(String[]::new);
    Servers.execute(
        url,
        "CREATE TABLE t (" + String.join(", ", columns) + ")",
        "INSERT INTO t VALUES (" + "2, ".repeat(35) + "2), (" + "2, ".repeat(35) + "3)");
    String list = IntStream.range(0, 1900).mapToObj(n -> "" + 2 * n).collect(joining(","));
    assertThat(
            run(
                cluster(Servers.source(url), columns),
                IntStream.range(0, 36)
                    .mapToObj(i -> "c" + i + " IN (" + list + ")")
                    .collect(joining(" AND ", "SELECT count(*) FROM t WHERE ", ""))))
        .containsExactly("1");
  }
}
