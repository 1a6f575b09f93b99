package dev.shardplan.benchmarks;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.hash.Hashing;
import com.google.common.io.Resources;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.embedded.PreparedQuery;
import dev.shardplan.jdbc.JdbcTables;
import dev.shardplan.jdbc.analyze.Analyzer;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * An application's orders in three PostgreSQL databases, divided by ranges of their accounts' ids,
 * on the server that {@code .ci/with-postgres} starts.
 */
final class ShardedApplication {
  static final int SHARDS = 3;
  static final List<String> LARGE_TABLES =
      List.of("gifts", "line_items", "orders", "products", "users");

  private static final String USER = "shardplan";
  private static final String PASSWORD_VARIABLE = "SHARDPLAN_TEST_PASSWORD";
  private static final int ORDERS_PER_ACCOUNT = 50;
  private static final int USERS_PER_ACCOUNT = 10;

  /** The least account of each shard, and the greatest of all. None of these is an account. */
  private static final List<String> BOUNDS =
      mapAll(
          List.of("0", "5", "a", "f"),
          digit -> "00000000-0000-0000-0000-000000000000".replace("0", digit));

  /** A query, and its values for the account with some number. */
  record Query(String name, String sql, IntFunction<List<Object>> values) {}

  static final Query BY_KEY =
      new Query(
          "an order by its key",
          "SELECT id, user_id, status, total, created_at FROM orders WHERE account_id = ? AND id = ?",
          n -> List.of(account(n), order(n)));

  static final Query ACROSS_SHARDS =
      new Query(
          "an account's gifts, with their recipients",
          "SELECT g.id, a.name FROM gifts g JOIN accounts a ON a.id = g.to_account WHERE g.account_id = ?",
          n -> List.of(account(n)));

  static final List<Query> QUERIES =
      List.of(
          BY_KEY,
          new Query(
              "an order by its id alone",
              "SELECT id, total FROM orders WHERE id = ?",
              n -> List.of(order(n))),
          new Query(
              "a user by email",
              "SELECT id, name FROM users WHERE email = CAST(? AS citext)",
              n -> List.of("user" + n * USERS_PER_ACCOUNT + "@example.COM")),
          new Query(
              "an order with its product",
              "SELECT o.total, l.qty, p.title FROM orders o JOIN line_items l ON l.order_id = o.id AND l.account_id = o.account_id"
                  + " JOIN products p ON p.id = l.product_id WHERE o.account_id = ? AND o.id = ?",
              BY_KEY.values),
          new Query(
              "the same by its id alone",
              "SELECT o.total, l.qty, p.title FROM orders o JOIN line_items l ON l.order_id = o.id"
                  + " JOIN products p ON p.id = l.product_id WHERE o.id = ?",
              n -> List.of(order(n))),
          new Query(
              "an account's last 20 orders",
              "SELECT id, total FROM orders WHERE account_id = ? ORDER BY created_at DESC, id DESC LIMIT ?",
              n -> List.of(account(n), 20)),
          new Query(
              "the next page",
              "SELECT id, total FROM orders WHERE account_id = ? AND (created_at, id) < (?, ?)"
                  + " ORDER BY created_at DESC, id DESC LIMIT 20",
              n ->
                  List.of(
                      account(n), Instant.parse("2026-10-11T00:00:00Z").plusSeconds(n), order(n))),
          ACROSS_SHARDS);

  /** What the server has counted for a table, in all shards together. */
  record Counters(long sequentialScans, long indexScans, long rowsRead) {}

  private final String server;
  private final int orders;

  private ShardedApplication(String server, int orders) {
    this.server = server;
    this.orders = orders;
  }

  /** The host and port of the server, if there is one. */
  static Optional<String> server() {
    return Optional.ofNullable(System.getenv("SHARDPLAN_TEST_POSTGRES"));
  }

  static ShardedApplication load(String server, int orders) throws IOException, SQLException {
    ShardedApplication application = new ShardedApplication(server, orders);
    for (int shard = 0; shard < SHARDS; shard++) {
      application.fill(databaseOf(shard), BOUNDS.get(shard), BOUNDS.get(shard + 1));
    }
    return application;
  }

  /** Another database, which holds the rows of all shards. */
  Connection unsharded() throws IOException, SQLException {
    fill("grown", BOUNDS.get(0), BOUNDS.get(SHARDS));
    return connect("grown");
  }

  private void fill(String database, String low, String high) throws IOException, SQLException {
    execute("postgres", "DROP DATABASE IF EXISTS " + database + " WITH (FORCE)");
    execute("postgres", "CREATE DATABASE " + database);
    execute(database, script("schema.sql"));
    execute(
        database,
        script("grown.sql")
            .replace(":orders", Integer.toString(orders))
            .replace(":low", low)
            .replace(":high", high));
    // Otherwise the server would do it in the middle of a measurement.
    execute(database, "VACUUM");
  }

  private static String script(String name) throws IOException {
    return Resources.toString(
        Resources.getResource(ShardedApplication.class, "app/" + name), UTF_8);
  }

  private void execute(String database, String sql) throws SQLException {
    try (Connection connection = connect(database);
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  private static String databaseOf(int shard) {
    return "grown" + shard;
  }

  private String urlOf(String database) {
    return "jdbc:postgresql://" + server + "/" + database;
  }

  private Connection connect(String database) throws SQLException {
    return DriverManager.getConnection(urlOf(database), USER, System.getenv(PASSWORD_VARIABLE));
  }

  Connection connect(int shard) throws SQLException {
    return connect(databaseOf(shard));
  }

  int accounts() {
    return orders / ORDERS_PER_ACCOUNT;
  }

  static int shardOf(UUID account) {
    long high = account.getMostSignificantBits();
    return Long.compareUnsigned(high, 0x5555555555555555L) < 0
        ? 0
        : Long.compareUnsigned(high, 0xaaaaaaaaaaaaaaaaL) < 0 ? 1 : 2;
  }

  private static UUID account(int number) {
    return md5("a" + number);
  }

  private static UUID order(int account) {
    return md5("o" + (account * ORDERS_PER_ACCOUNT + account % ORDERS_PER_ACCOUNT));
  }

  @SuppressWarnings("deprecation") // It only spreads the ids, as the script does.
  private static UUID md5(String text) {
    ByteBuffer bytes = ByteBuffer.wrap(Hashing.md5().hashString(text, UTF_8).asBytes());
    return new UUID(bytes.getLong(), bytes.getLong());
  }

  /** The state that {@code analyze} gives, which does not know how the rows are divided. */
  Cluster analyzed(Path folder) {
    return Analyzer.of(
            IntStream.range(0, SHARDS).mapToObj(shard -> urlOf(databaseOf(shard))).toList())
        .withLogin(USER, PASSWORD_VARIABLE)
        .analyze(null, folder);
  }

  /** That state with the placement of each table that belongs to accounts. */
  static Cluster placed(Cluster analyzed) {
    ObjectNode state = analyzed.toJson();
    for (JsonNode table : state.get("tables")) {
      String name = table.get("name").asText();
      if (List.of("accounts", "gifts", "line_items", "orders", "users").contains(name)) {
        ObjectNode placement = ((ObjectNode) table.get("placement")).retain("shards");
        placement.put("type", "range").put("confirmed", true);
        placement.putArray("columns").add(name.equals("accounts") ? "id" : "account_id");
        BOUNDS.subList(1, SHARDS).forEach(placement.putArray("bounds")::add);
      }
    }
    return analyzed.withState(state);
  }

  /** The counters of the large tables since the last call. No other connection may be open. */
  Map<String, Counters> takeCounters() throws SQLException {
    JdbcTables.closeIdleConnections();
    // A process reports its counts when it ends, at the latest.
    execute(
        "postgres",
        """
        DO $$ BEGIN
          WHILE EXISTS (SELECT FROM pg_stat_activity WHERE datname ~ '^grown[0-9]' AND backend_type = 'client backend') LOOP
            PERFORM pg_sleep(0.01), pg_stat_clear_snapshot();
          END LOOP;
        END $$""");
    Map<String, Counters> all = new TreeMap<>();
    for (int shard = 0; shard < SHARDS; shard++) {
      try (Connection connection = connect(shard);
          Statement statement = connection.createStatement()) {
        ResultSet counts =
            statement.executeQuery(
                "SELECT relname, seq_scan, idx_scan, seq_tup_read + idx_tup_fetch FROM pg_stat_user_tables WHERE schemaname = 'public'");
        while (counts.next()) {
          all.merge(
              counts.getString(1),
              new Counters(counts.getLong(2), counts.getLong(3), counts.getLong(4)),
              (a, b) ->
                  new Counters(
                      a.sequentialScans + b.sequentialScans,
                      a.indexScans + b.indexScans,
                      a.rowsRead + b.rowsRead));
        }
        statement.execute("SELECT pg_stat_reset()");
      }
    }
    all.keySet().retainAll(LARGE_TABLES);
    return all;
  }

  static PreparedQuery prepare(Query query, Cluster cluster) {
    return EmbeddedExecutor.forCluster(cluster)
        .prepare(Optimizer.forCluster(cluster).optimize(Sql.parse(query.sql, cluster)));
  }
}
