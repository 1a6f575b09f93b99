package dev.shardplan.jdbc;

import static dev.shardplan.jdbc.Sources.plan;
import static dev.shardplan.jdbc.Sources.run;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.type.RowHash;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.SourceException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whole queries on three shards: what reaches the sources, and that it changes no answer. */
class PushdownTest {
  private static final Logger LOG = Logger.getLogger("dev.shardplan.jdbc");
  private static final Map<Shop.Kind, Shop> SHOPS = new EnumMap<>(Shop.Kind.class);

  /** Each query, after a pattern that must be found in the SQL that its sources get. */
  private static final List<String> QUERIES =
      List.of(
          "WHERE | SELECT id, note FROM orders WHERE total > 50.5 AND status < 'a'",
          "ORDER BY.*LIMIT 7 | SELECT id, note FROM orders ORDER BY note, id LIMIT 7",
          "ORDER BY.*LIMIT 30 | SELECT id, note FROM orders ORDER BY note DESC, status NULLS FIRST, id LIMIT 5 OFFSET 25",
          "JOIN.*ORDER BY.*LIMIT 4 | SELECT id, quantity FROM orders JOIN items ON id = order_id ORDER BY quantity DESC NULLS LAST, id LIMIT 4",
          "LIMIT 3 | SELECT count(*) FROM (SELECT note FROM orders WHERE total > 5 LIMIT 3) few",
          "WHERE | SELECT id FROM orders WHERE customer <> 0 AND 100 / customer > 9 AND upper(note) LIKE 'A%'",
          "GROUP BY | SELECT status, count(*), sum(total), avg(total), min(note), max(note), stddev(customer) FROM orders GROUP BY status",
          "GROUP BY | SELECT note, count(*) FILTER (WHERE total > 20), bool_or(customer = 3) FROM orders GROUP BY note HAVING count(*) > 1",
          "GROUP BY | SELECT EXTRACT(year FROM placed) > 2021, sum(total * (1 - 0.05)) FROM orders GROUP BY 1",
          "GROUP BY | SELECT order_id, count(DISTINCT quantity) FROM items GROUP BY order_id",
          "GROUP BY | SELECT DISTINCT status FROM orders",
          " | SELECT count(*), sum(total), max(placed) FROM orders WHERE total < 0",
          " | SELECT count(DISTINCT customer) FROM orders",
          "JOIN | SELECT o.id, quantity FROM orders o JOIN items ON o.id = order_id WHERE status = 'F'",
          "JOIN.*GROUP BY | SELECT status, sum(quantity * total) FROM orders o JOIN items ON o.id = order_id GROUP BY status",
          "JOIN.*GROUP BY | SELECT o.id, count(quantity) FROM orders o LEFT JOIN items ON o.id = order_id AND quantity > 2 GROUP BY o.id",
          "JOIN | SELECT order_id, count(*) FROM orders o LEFT JOIN items ON o.id = order_id AND quantity > 2 GROUP BY order_id",
          "JOIN | SELECT count(o.id), count(quantity), count(*) FROM orders o FULL JOIN items ON o.id = order_id",
          "JOIN | SELECT count(*), sum(total) FROM orders o JOIN items ON o.id = order_id WHERE o.id = 7",
          "EXISTS|SEMI JOIN | SELECT count(*) FROM orders o WHERE EXISTS (SELECT 1 FROM items WHERE order_id = o.id AND quantity > customer)",
          "NOT EXISTS|ANTI JOIN | SELECT id FROM orders o WHERE NOT EXISTS (SELECT 1 FROM items WHERE order_id = o.id)",
          " | SELECT count(*) FROM orders WHERE id NOT IN (SELECT order_id FROM items)",
          " | SELECT count(*), sum(quantity) FROM orders JOIN items ON customer = quantity",
          " | SELECT count(*), sum(quantity) FROM orders JOIN items ON customer = order_id",
          " | SELECT label, count(id) FROM statuses LEFT JOIN orders ON code = status GROUP BY label",
          " | SELECT label FROM statuses WHERE EXISTS (SELECT 1 FROM orders WHERE code = status)",
          " | SELECT label, count(*) FROM orders FULL JOIN statuses ON code = status GROUP BY label",
          " | SELECT label, sum(total) FROM orders JOIN statuses ON code = status GROUP BY label",
          " | SELECT sum(100 / customer) FROM orders o JOIN items ON o.id = order_id WHERE customer <> 0",
          "GROUP BY | WITH s AS (SELECT customer, sum(total) t FROM orders GROUP BY customer) SELECT customer FROM s WHERE t > (SELECT avg(t) FROM s)");

  @TempDir static Path folder;

  private final List<String> sent = new ArrayList<>();
  private final Handler recorder =
      new StreamHandler() {
        @Override
        public synchronized void publish(LogRecord entry) {
          sent.add(entry.getMessage());
        }
      };

  @BeforeEach
  void record() {
    LOG.setLevel(Level.ALL);
    LOG.addHandler(recorder);
  }

  @AfterEach
  void stopRecording() {
    LOG.removeHandler(recorder);
    LOG.setLevel(null);
  }

  private static Shop shop(Shop.Kind kind) throws SQLException {
    if (!SHOPS.containsKey(kind)) {
      SHOPS.put(kind, new Shop(kind, folder));
    }
    return SHOPS.get(kind);
  }

  static Stream<Arguments> changesNoAnswer() {
    return Arrays.stream(Shop.Kind.values())
        .flatMap(
            kind ->
                QUERIES.stream()
                    .map(line -> line.split(" \\| "))
                    .map(parts -> Arguments.of(kind, parts[0], parts[1])));
  }

  /** On one machine every join is local, though not every join is local to a shard. */
  @ParameterizedTest
  @MethodSource
  void changesNoAnswer(Shop.Kind kind, String clauses, String query) throws SQLException {
    List<String> expected = run(shop(kind).inline(), query);
    assertThat(expected).isNotEmpty();
    for (int machines : List.of(1, 3)) {
      sent.clear();
      assertThat(run(shop(kind).cluster(machines, "translatable"), query))
          .containsExactlyInAnyOrderElementsOf(expected);
      assertThat(sent)
          .as("on %s machines", machines)
          .anySatisfy(sql -> assertThat(sql).containsPattern(clauses));
    }
  }

  @ParameterizedTest
  @EnumSource
  void eachLevelSendsMoreAndCostsLess(Shop.Kind kind) throws SQLException {
    String query =
        "SELECT status, sum(quantity) FROM orders JOIN items ON id = order_id WHERE total > 30 GROUP BY status";
    Map<String, String> sql = new HashMap<>();
    List<Double> seconds = new ArrayList<>();
    for (String level : List.of("translatable", "filterable", "scannable")) {
      Cluster cluster = shop(kind).cluster(3, level);
      sent.clear();
      assertThat(run(cluster, query))
          .containsExactlyInAnyOrderElementsOf(run(shop(kind).inline(), query));
      // Each of three shards is asked for both tables, if only to check their first keys.
      assertThat(sent).hasSize(level.equals("translatable") ? 9 : 6);
      sql.put(level, String.join("\n", sent));
      seconds.add(plan(cluster, query).estimate().seconds());
    }
    assertThat(seconds).isSorted().doesNotHaveDuplicates();
    assertThat(sql.get("translatable")).contains("> CAST(? AS", "INNER JOIN", "GROUP BY");
    assertThat(sql.get("filterable")).contains("> CAST(? AS").doesNotContain("JOIN");
    assertThat(sql.get("scannable")).doesNotContain("> CAST(? AS", "JOIN");
  }

  static Stream<String> staysWithinTheDatabasesLimits() {
    return Stream.of(
        IntStream.range(0, 1700)
            .mapToObj(i -> "sum(customer + " + i + ")")
            .collect(joining(", ", "SELECT ", " FROM orders")),
        "SELECT sum(total" + " + customer".repeat(490) + ") FROM orders",
        "SELECT count(*) FROM orders WHERE length(note" + " || status".repeat(490) + ") > 5",
        "SELECT count(*) FROM orders WHERE length(note" + " || status".repeat(140) + ") > 5");
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource
  void staysWithinTheDatabasesLimits(String query) throws SQLException {
    for (Shop.Kind kind : List.of(Shop.Kind.DUCKDB, Shop.Kind.POSTGRESQL)) {
      assertThat(run(shop(kind).cluster(3, "translatable"), query))
          .isEqualTo(run(shop(kind).inline(), query));
    }
  }

  @Test
  void aJoinThatMultipliesRowsStaysOutside() throws SQLException {
    run(
        shop(Shop.Kind.DUCKDB).cluster(3, "translatable"),
        "SELECT * FROM items a JOIN items b ON a.order_id = b.order_id");
    assertThat(sent).hasSize(6).noneMatch(sql -> sql.contains("JOIN"));
  }

  @Test
  void constantsAreBoundAndShardsPruned() throws SQLException {
    Cluster cluster = shop(Shop.Kind.POSTGRESQL).cluster(3, "translatable");
    assertThat(
            run(
                cluster,
                "SELECT id FROM orders WHERE id = 7 AND note <> 'x''); DROP TABLE orders; --'"))
        .containsExactly("7");
    assertThat(sent)
        .singleElement()
        .asString()
        .doesNotContain("DROP", "placed", System.getenv(Servers.PASSWORD_VARIABLE));
  }

  @ParameterizedTest
  @ValueSource(strings = {"SELECT id FROM orders", "SELECT count(*) FROM orders"})
  void aDeadShardEndsTheQueriesThatNeedIt(String query) throws SQLException {
    ObjectNode state = shop(Shop.Kind.POSTGRESQL).cluster(3, "translatable").toJson();
    int dead = (RowHash.bucket(List.of(7L), 3) + 1) % 3;
    ((ObjectNode) state.at("/tables/0/placement/shards/" + dead + "/source"))
        .put("url", Servers.postgresUrl("lost"));
    Cluster cluster = Cluster.of(state, folder);
    assertThatThrownBy(() -> run(cluster, query))
        .isInstanceOf(SourceException.class)
        .hasMessageContaining("shard " + dead)
        .hasMessageContaining("\"lost\" does not exist");
    assertThat(run(cluster, query + " WHERE id = 7")).hasSize(1);
  }

  @Test
  void aShardsFirstKeysAreCheckedOnce() throws SQLException {
    Cluster cluster = shop(Shop.Kind.POSTGRESQL).cluster(3, "translatable");
    run(cluster, "SELECT sum(total) FROM orders");
    sent.clear();
    run(cluster, "SELECT sum(total) FROM orders");
    assertThat(sent).hasSize(3);
  }

  @Test
  void aJoinGoesToEachShardThatHasACopyOfTheOtherTable() throws SQLException {
    ObjectNode state = shop(Shop.Kind.POSTGRESQL).cluster(3, "translatable").toJson();
    ObjectNode statuses = (ObjectNode) state.at("/tables/2");
    ObjectNode source = (ObjectNode) statuses.at("/placement/shards/0/source");
    for (int shard = 1; shard < 3; shard++) {
      source
          .withArray("copies")
          .add(state.at("/tables/0/placement/shards/" + shard + "/source/url"));
    }
    statuses.<ObjectNode>set("source", source).putObject("placement").put("type", "replicated");
    String query =
        "SELECT count(*) FROM orders JOIN statuses ON code = status AND length(label) > customer";
    assertThat(run(Cluster.of(state, folder), query))
        .containsExactlyInAnyOrderElementsOf(run(shop(Shop.Kind.POSTGRESQL).inline(), query));
    assertThat(sent).filteredOn(sql -> sql.contains("JOIN")).hasSize(3);
  }
}
