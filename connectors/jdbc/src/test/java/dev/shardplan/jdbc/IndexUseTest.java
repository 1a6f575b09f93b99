package dev.shardplan.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.sql.writer.Dialect;
import dev.shardplan.sql.writer.SqlText;
import dev.shardplan.sql.writer.SqlWriter;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Pushed filters can use PostgreSQL's indexes and partitions, and keep our meaning. */
class IndexUseTest {
  private static final String[] COLUMNS = {
    "id uuid",
    "at timestamptz",
    "local timestamp",
    "status enum('new','paid','lost')",
    "email citext",
    "login varchar",
    "ip inet",
    "name varchar(20)",
    "sorted varchar",
    "code char(3)",
    "rating real",
    "wake time",
    "hash bytea",
    "meta jsonb",
    "roles varchar[]"
  };

  @TempDir static Path folder;
  private static String url;

  /** In Turkish the small form of I has no dot, and citext's operators are off the search path. */
  @BeforeAll
  static void createDatabase() throws SQLException {
    Servers.execute(
        Servers.postgresUrl("postgres"),
        "DROP DATABASE IF EXISTS indexes WITH (FORCE)",
        "CREATE DATABASE indexes TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'tr-TR'",
        "ALTER DATABASE indexes SET enable_seqscan = off",
        "ALTER DATABASE indexes SET enable_indexonlyscan = off");
    url = Servers.postgresUrl("indexes");
    Servers.execute(
        url,
        "CREATE SCHEMA extensions; CREATE EXTENSION citext SCHEMA extensions",
        "CREATE TYPE status AS ENUM ('new', 'paid', 'lost'); CREATE DOMAIN own_status AS status",
        """
        CREATE TABLE t (id uuid, at timestamptz, local timestamptz, status own_status,
          email extensions.citext, login extensions.citext, ip inet, name varchar(20),
          sorted text COLLATE "und-x-icu", code char(3), rating real, wake time, hash bytea,
          meta jsonb, roles text[]) PARTITION BY RANGE (at);
        CREATE TABLE t_2023 PARTITION OF t FOR VALUES FROM (MINVALUE) TO ('2024-01-01 00:00Z');
        CREATE TABLE t_2024 PARTITION OF t FOR VALUES FROM ('2024-01-01 00:00Z') TO (MAXVALUE);
        INSERT INTO t VALUES ('a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '2024-05-01 00:00Z',
          '2024-05-01 00:00Z', 'paid', 'KIM.Émile@x', 'Kim', '10.0.0.1', 'a', 'b', 'DE', 0.1, '08:00',
          '\\x00ff', '{"a": 1}', '{x,y}'),
          ('00000000-0000-0000-0000-000000000000', '2023-05-01 00:00Z', '2023-05-01 00:00Z', 'new',
          'kım.émile@x', 'KIM', '10.0.0.1/8', 'A', 'B', 'de', 0.2, '07:00', '', '{}', '{}')""");
    Servers.execute(url, "CREATE INDEX ON t USING gin (meta)");
    for (String column : COLUMNS) {
      Servers.execute(url, "CREATE INDEX ON t (" + column.split(" ")[0] + ")");
    }
  }

  /** The server's plan for a filter that just the first row passes. */
  private static String explain(String filter) throws SQLException {
    Cluster cluster =
        Sources.cluster(folder, 1, Sources.table("t", COLUMNS).set("source", Servers.source(url)));
    String query = "SELECT name FROM t WHERE " + filter;
    assertThat(Sources.run(cluster, query)).containsExactly("a");
    Operator.Scan scan =
        (Operator.Scan)
            Sources.plan(cluster, query).fragments().get(0).nodes().stream()
                .filter(node -> node.inputs().isEmpty())
                .findAny()
                .orElseThrow()
                .operator();
    Postgres database = (Postgres) Servers.database(url);
    try (Connection connection = database.connect()) {
      SqlText sql =
          new SqlWriter(Dialect.POSTGRESQL)
              .scan(
                  new DatabaseTable(database, "", "t")
                      .inspect(connection, List.copyOf(scan.table().columns())),
                  scan.positions(),
                  scan.filter(),
                  List.of())
              .orElseThrow();
      return String.join(
          "\n", Queries.list(connection, SqlText.of("EXPLAIN %s", sql), row -> row.getString(1)));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id = 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'",
        "id IN ('a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a12')",
        "at BETWEEN '2024-04-30 17:00-07' AND '2024-06-01'",
        "local >= '2024-05-01' AND local < '2024-05-02'",
        "status = 'paid'",
        "status > 'new'",
        "email = 'kim.émile@X'",
        "email IN ('kim.émile@X', 'bo') OR code = 'US'",
        "login = 'Kim'",
        "ip = '10.0.0.1'",
        "name = 'a'",
        "sorted = 'b'",
        "code IN ('DE', 'US')",
        "rating = 0.1::real",
        "wake > '07:30'",
        "hash = '\\x00ff'",
        "meta = '{\"a\": 1.0}'",
        "meta ? 'a'",
        "meta ?| '{a,b}'",
        "meta ?& '{a}'",
        "roles = '{x,y}'"
      })
  void aFilterCanUseAnIndex(String filter) throws SQLException {
    assertThat(explain(filter)).contains("Index Cond").doesNotContain("Seq Scan");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"at >= '2024-01-01'", "at >= date '2024-01-01'", "at > timestamp '2024-01-01'"})
  void aRangeOfInstantsPrunesPartitions(String filter) throws SQLException {
    assertThat(explain(filter)).contains("t_2024").doesNotContain("t_2023");
  }

  @Test
  void aCitextWithTooManySpellingsIsStillFound() throws SQLException {
    assertThat(explain("email IN ('kim.émile@x', '" + "i".repeat(30) + "')"))
        .doesNotContain("Index Cond");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id",
        "at",
        "status",
        "email",
        "login",
        "ip",
        "name",
        "sorted",
        "code",
        "hash",
        "sorted code",
        "email status"
      })
  void theKeysOfALookupCanUseAnIndex(String key) throws SQLException {
    List<String> columns = List.of(key.split(" "));
    ObjectNode stored = Sources.table("t", COLUMNS).put("rows", 1e8);
    stored.get("columns").forEach(column -> ((ObjectNode) column).put("distinct", 1e8));
    columns.forEach(stored.withArray("indexes").addObject().putArray("columns")::add);
    // Another URL is another database, so the keys must be sent.
    ObjectNode keys = Sources.table("k", COLUMNS).put("rows", 2);
    Cluster cluster =
        Sources.cluster(
            folder,
            1,
            stored.set("source", Servers.source(url)),
            keys.set("source", Servers.source(url + "?ApplicationName=keys").put("table", "keys")));
    Servers.execute(url, "CREATE TABLE IF NOT EXISTS keys AS TABLE t");
    long before = rowsScanned();
    assertThat(
            Sources.run(
                cluster, "SELECT t.name FROM k JOIN t USING (" + String.join(", ", columns) + ")"))
        .containsExactlyInAnyOrder("a", "A");
    assertThat(rowsScanned()).isEqualTo(before);
  }

  /** The rows of t that were read without an index. A process reports them when it ends. */
  private static long rowsScanned() throws SQLException {
    JdbcTables.closeIdleConnections();
    String others =
        "SELECT pid FROM pg_stat_activity WHERE datname = 'indexes' AND backend_type = 'client backend'";
    while (!Servers.column(Servers.postgresUrl("postgres"), others).isEmpty()) {
      Thread.onSpinWait();
    }
    return Long.parseLong(
        Servers.column(
                url, "SELECT sum(seq_tup_read) FROM pg_stat_user_tables WHERE relname ~ '^t_'")
            .get(0));
  }
}
