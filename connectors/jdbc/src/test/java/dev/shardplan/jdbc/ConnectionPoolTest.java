package dev.shardplan.jdbc;

import static dev.shardplan.jdbc.Sources.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.embedded.PreparedQuery;
import dev.shardplan.sql.writer.Dialect;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Brief queries on connections that outlive them. */
@Timeout(120)
class ConnectionPoolTest {
  private static final String PROCESS = "CREATE VIEW t AS SELECT pg_backend_pid() AS a";

  @TempDir Path folder;
  private String url;

  @BeforeEach
  void createDatabase() throws SQLException {
    url = Servers.create(Dialect.POSTGRESQL, folder, "pooled");
  }

  /** The table is said to be small, so that its reads are brief. */
  private Cluster cluster(String address, String... columns) {
    return Sources.cluster(
        folder,
        1,
        Sources.table("t", columns).put("rows", 5).set("source", Servers.source(address)));
  }

  private String through(Relay relay) {
    return url.replace(Servers.postgresAddress(), relay.address());
  }

  private List<String> states() throws SQLException {
    return Servers.column(
        Servers.postgresUrl("postgres"),
        "SELECT state FROM pg_stat_activity WHERE datname = 'pooled' AND application_name = 'shardplan'");
  }

  @Test
  void aConnectionIsKeptOutsideAnyTransactionUntilItIsClosed() throws Exception {
    Servers.execute(url, PROCESS);
    Cluster cluster = cluster(url, "a integer");
    String twice = "SELECT a FROM t UNION SELECT a FROM t WHERE a > 0";
    assertThat(run(cluster, twice)).hasSize(1).isEqualTo(run(cluster, "SELECT a FROM t"));
    assertThat(states()).containsExactly("idle");
    JdbcTables.closeIdleConnections();
    while (!states().isEmpty()) {
      Thread.sleep(10);
    }
  }

  @Test
  void aConnectionThatHasDiedIsReplaced() throws SQLException {
    Servers.execute(url, PROCESS);
    Cluster cluster = cluster(url, "a integer");
    List<String> first = run(cluster, "SELECT a FROM t");
    Servers.execute(url, "SELECT pg_terminate_backend(" + first.get(0) + ", 60000)");
    assertThat(run(cluster, "SELECT a FROM t")).hasSize(1).isNotEqualTo(first);
  }

  @Test
  void aPreparedQueryIsOneRoundTripToAStatementThatTheServerKeeps() throws Exception {
    Servers.execute(
        url,
        "CREATE VIEW t AS SELECT generic_plans + custom_plans AS a FROM pg_prepared_statements WHERE statement LIKE '%\"public\".\"t\"%'");
    try (Relay relay = new Relay()) {
      Cluster cluster = cluster(through(relay), "a bigint");
      PreparedQuery query =
          EmbeddedExecutor.forCluster(cluster)
              .prepare(Sources.plan(cluster, "SELECT a FROM t WHERE a > ?"));
      List<Integer> roundTrips = new ArrayList<>();
      for (long runs = 1; runs <= 20; runs++) {
        assertThat(query.run(0).rows()).containsExactly(List.of(runs));
        roundTrips.add(relay.takeRoundTrips());
      }
      // Now and then, the table is looked at anew.
      assertThat(roundTrips).contains(1);
    }
  }

  @Test
  void briefReadsShareASnapshot() throws SQLException {
    Servers.execute(url, "CREATE TABLE t AS SELECT 1 AS a");
    Cluster cluster = cluster(url, "a integer");
    Plan plan = Sources.plan(cluster, "SELECT a FROM t UNION ALL SELECT -a FROM t WHERE a > 0");
    for (long value = 1; value <= 3; value++) {
      try (Stream<Object[]> rows = EmbeddedExecutor.forCluster(cluster).stream(plan)) {
        Iterator<Object[]> open = rows.iterator();
        assertThat(open.next()).containsExactly(value);
        Servers.execute(url, "UPDATE t SET a = a + 1");
        assertThat(open.next()).containsExactly(-value);
      }
    }
  }

  @Test
  void aReadThatIsNotBriefAfterAllGivesAllItsRows() throws SQLException {
    Servers.execute(url, "CREATE VIEW t AS SELECT generate_series(1, 50000) AS a");
    Cluster cluster = cluster(url, "a integer");
    for (int run = 0; run < 2; run++) {
      assertThat(run(cluster, "SELECT a FROM t").size()).isEqualTo(50_000);
    }
  }

  @Test
  void aStatementIsWrittenAgainForATableThatWasAltered() throws SQLException {
    Servers.execute(url, "CREATE TABLE t AS SELECT 1 AS a");
    Cluster cluster = cluster(url, "a bigint");
    String twice = "SELECT a FROM t UNION ALL SELECT -a FROM t WHERE a > 0";
    for (String change :
        List.of("ALTER a TYPE integer", "ALTER a TYPE bigint", "RENAME a TO \"A\"")) {
      Servers.execute(url, "ALTER TABLE t " + change);
      assertThat(run(cluster, twice)).containsExactly("1", "-1");
    }
  }

  @Test
  void aQueryNeitherWritesNorLeavesASettingBehind() throws SQLException {
    Servers.execute(
        url,
        "CREATE SEQUENCE s",
        "CREATE VIEW t AS SELECT current_setting('TimeZone') AS a, n AS b FROM generate_series(1, 2) n"
            + " WHERE CASE n WHEN 1 THEN true ELSE set_config('TimeZone', 'Asia/Tokyo', false) IS NULL END",
        "CREATE VIEW u AS SELECT nextval('s') AS b");
    Cluster cluster = cluster(url, "a varchar");
    for (int run = 0; run < 4; run++) {
      assertThat(run(cluster, "SELECT a FROM t")).containsExactly("UTC");
    }
    Cluster writing =
        Sources.cluster(
            folder,
            1,
            Sources.table("u", "b bigint").put("rows", 1).set("source", Servers.source(url)));
    for (int run = 0; run < 2; run++) {
      assertThatThrownBy(() -> run(writing, "SELECT b FROM u"))
          .hasMessageContaining("read-only transaction");
    }
  }

  @Test
  void anInterruptStopsABriefStatementAndSparesTheNext() throws Exception {
    Servers.execute(url, "CREATE VIEW t AS SELECT 1 AS a FROM pg_sleep(1000)");
    Cluster cluster = cluster(url, "a integer");
    FutureTask<List<String>> query = new FutureTask<>(() -> run(cluster, "SELECT a FROM t"));
    Thread thread = new Thread(query);
    thread.start();
    while (Servers.column(
            url,
            "SELECT pid FROM pg_stat_activity WHERE datname = 'pooled' AND wait_event = 'PgSleep'")
        .isEmpty()) {
      Thread.sleep(10);
    }
    thread.interrupt();
    assertThatThrownBy(query::get).hasCauseInstanceOf(CancellationException.class);
    // This waits for the first query's lock.
    Servers.execute(url, "CREATE OR REPLACE VIEW t AS SELECT 2 AS a");
    assertThat(run(cluster, "SELECT a FROM t")).containsExactly("2");
  }

  @Test
  void behindAPoolerNothingOutlastsATransaction() throws Exception {
    Servers.execute(
        url,
        "ALTER DATABASE pooled SET IntervalStyle = sql_standard",
        "CREATE VIEW t AS SELECT current_setting('IntervalStyle') AS a, current_setting('default_transaction_read_only') AS b,"
            + " (SELECT count(*) FROM pg_prepared_statements) AS c");
    try (Relay pooler = new Relay()) {
      pooler.hideProcesses();
      Cluster cluster = cluster(through(pooler), "a varchar", "b varchar", "c bigint");
      for (int run = 0; run < 7; run++) {
        assertThat(run(cluster, "SELECT * FROM t")).containsExactly("postgres|off|0");
      }
    }
  }

  @Test
  void keptConnectionsMakeRoomForAllShardsThatAreOpenedTogether() throws SQLException {
    Servers.execute(
        url,
        "DROP ROLE IF EXISTS limited",
        "CREATE ROLE limited LOGIN CONNECTION LIMIT 4 PASSWORD '"
            + System.getenv(Servers.PASSWORD_VARIABLE)
            + "'",
        "CREATE TABLE t AS SELECT 1 AS a; GRANT SELECT ON t TO PUBLIC");
    for (int run = 0; run < 6; run++) {
      ObjectNode table = Sources.table("t", "a integer").put("rows", 5);
      ArrayNode shards = table.putObject("placement").put("type", "random").putArray("shards");
      for (int shard = 0; shard < 3; shard++) {
        shards
            .addObject()
            .put("on", "worker")
            .set(
                "source",
                Servers.source(url + "?ApplicationName=" + run + "-" + shard)
                    .put("user", "limited"));
      }
      assertThat(run(Sources.cluster(folder, 1, table), "SELECT a FROM t")).hasSize(3);
    }
    JdbcTables.closeIdleConnections();
  }
}
