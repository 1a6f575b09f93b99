package dev.shardplan.jdbc;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.expression.ParameterValues;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.embedded.PreparedQuery;
import dev.shardplan.embedded.QueryResult;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import java.util.stream.LongStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.From;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

/** Generic plans on three PostgreSQL shards: what the servers get, and that no answer changes. */
class PreparedQueryTest {
  private static final Logger LOG = Logger.getLogger("dev.shardplan.jdbc");

  /** Each reads only the shard of the order $1. $2 is a small number, and $3 a note. */
  private static final List<String> ON_ONE_SHARD =
      List.of(
          "SELECT note, total, placed FROM orders WHERE id = $1",
          "SELECT id FROM orders WHERE id = $1 AND note IS DISTINCT FROM $3 AND customer > $2 - 1",
          "SELECT total + $2, upper($3) FROM orders WHERE id = $1",
          "SELECT quantity, status FROM orders JOIN items ON id = order_id WHERE id = $1 AND quantity > $2",
          "SELECT quantity, note FROM orders LEFT JOIN items ON id = order_id AND quantity = $2 WHERE id = $1",
          "SELECT count(*), sum(quantity), avg(quantity) FROM items WHERE order_id = $1",
          "SELECT quantity, count(*) FROM items WHERE order_id = $1 GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT $2",
          "SELECT quantity FROM items WHERE order_id = $1 ORDER BY quantity DESC NULLS LAST LIMIT $2 OFFSET 1",
          "SELECT quantity FROM items WHERE order_id = $1 ORDER BY quantity",
          "SELECT count(*) FROM (SELECT 1 FROM items WHERE order_id = $1 LIMIT $2) few",
          "SELECT quantity, rank() OVER (ORDER BY quantity) FROM items WHERE order_id = $1",
          "SELECT sum(q), max(note) FROM orders, (SELECT order_id, quantity q FROM items WHERE order_id = $1 ORDER BY 2 LIMIT 3 OFFSET $2) some_items WHERE id = order_id AND id = $1");

  private static final List<String> ACROSS_SHARDS =
      List.of(
          "SELECT id FROM orders WHERE note = $3 ORDER BY id LIMIT $2",
          "SELECT id FROM orders WHERE id = ANY (ARRAY[$1, $2, 7])",
          "SELECT id, note FROM orders WHERE (customer, id) > ($2, $1) ORDER BY customer, id LIMIT 9",
          "SELECT id FROM orders WHERE (note, customer, id) <= ($3, $2, $1) ORDER BY note DESC, id LIMIT 30",
          "SELECT id FROM orders WHERE customer < $2 OR (customer = $2 AND id <= $1)",
          "SELECT id FROM orders WHERE customer <= $2 AND (customer < $2 OR id > $1)",
          "SELECT o.id, o.note FROM items i JOIN orders o ON o.id = i.quantity WHERE i.order_id = $1",
          "SELECT b.id FROM orders a JOIN orders b ON a.note = b.note AND a.customer = b.customer WHERE a.id = $1",
          "SELECT b.id, a.status FROM orders a LEFT JOIN orders b ON a.status = b.status AND b.total < $2 WHERE a.id = $1",
          "SELECT id FROM orders WHERE customer IN (SELECT quantity FROM items WHERE order_id = $1)",
          "WITH RECURSIVE r(n) AS (SELECT CAST($1 AS bigint) UNION SELECT customer FROM r JOIN orders ON id = n) SELECT n FROM r");

  private static Shop shop;
  private static Cluster indexed;

  /** The shop as if it were large, so that its plans use indexes. */
  private static Cluster indexed() throws SQLException {
    if (indexed == null) {
      shop = new Shop(Shop.Kind.POSTGRESQL, Path.of("."));
      Cluster small = shop.cluster(3, "translatable");
      ObjectNode state = small.toJson();
      index(
          state,
          0,
          List.of("id"),
          List.of("note", "customer"),
          List.of("status"),
          List.of("customer", "id"));
      index(state, 1, List.of("order_id"));
      indexed = small.withState(state);
    }
    return indexed;
  }

  @SafeVarargs
  private static void index(ObjectNode state, int number, List<String>... indexes) {
    ObjectNode table = ((ObjectNode) state.get("tables").get(number)).put("rows", 1e8);
    table.get("columns").forEach(column -> ((ObjectNode) column).put("distinct", 5e7));
    for (List<String> columns : indexes) {
      columns.forEach(table.withArray("indexes").addObject().putArray("columns")::add);
    }
  }

  private static List<String> texts(String query, QueryResult result) {
    List<String> rows = mapAll(result.rows(), Sources::text);
    return query.matches(".* ORDER BY [^)]*") ? rows : ImmutableList.sortedCopyOf(rows);
  }

  private static List<String> sentBy(Runnable work) {
    List<String> sent = new ArrayList<>();
    Handler recorder =
        new StreamHandler() {
          @Override
          public synchronized void publish(LogRecord entry) {
            sent.add(entry.getMessage());
          }
        };
    LOG.setLevel(Level.ALL);
    LOG.addHandler(recorder);
    try {
      work.run();
    } finally {
      LOG.removeHandler(recorder);
      LOG.setLevel(null);
    }
    return sent;
  }

  private static PreparedQuery prepare(Cluster cluster, String query) {
    return EmbeddedExecutor.forCluster(cluster).prepare(Sources.plan(cluster, query));
  }

  @Provide
  Arbitrary<ParameterValues> values() {
    return Combinators.combine(
            Arbitraries.longs().between(0, 130).injectNull(0.1),
            Arbitraries.longs().between(0, 8).injectNull(0.15),
            Arbitraries.of("apple", "Apple", "é", "b ", "?'\\\"", "\0").injectNull(0.1))
        .as(ParameterValues::inOrder);
  }

  @Property(tries = 2, seed = "11", shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
  void givesTheRowsOfThePlanForItsValues(
      @ForAll @Size(12) List<@From("values") ParameterValues> all) throws SQLException {
    List<Cluster> clusters = List.of(indexed(), shop.cluster(1, "translatable"));
    Cluster inline = shop.inline();
    for (String query : concat(ON_ONE_SHARD, ACROSS_SHARDS)) {
      List<PreparedQuery> prepared = mapAll(clusters, cluster -> prepare(cluster, query));
      Plan plain = Sources.plan(inline, query);
      for (ParameterValues values : all) {
        List<String> expected =
            texts(query, EmbeddedExecutor.forCluster(inline).run(plain.bind(values)));
        prepared.forEach(
            each -> assertThat(texts(query, each.run(values))).as(query).isEqualTo(expected));
      }
    }
  }

  @Test
  void aQueryOnOneShardIsOneStatement() throws SQLException {
    for (String query : ON_ONE_SHARD) {
      PreparedQuery prepared = prepare(indexed(), query);
      assertThat(sentBy(() -> prepared.run(7, 2, "a"))).as(query).hasSize(1);
    }
  }

  @Test
  void eachShardGetsTheNextPageAsARowComparisonWithItsLimit() throws SQLException {
    PreparedQuery page =
        prepare(
            indexed(),
            "SELECT id FROM orders WHERE (customer, id) > (?, ?) ORDER BY customer, id LIMIT ?");
    assertThat(sentBy(() -> page.run(3, 50, 9)))
        .hasSize(3)
        .allSatisfy(
            sql ->
                assertThat(sql).containsPattern("\\(\"c.\", \"c.\"\\) > .* ORDER BY .* LIMIT 9"));
  }

  @Test
  void keysFromAnotherShardGoDownAsOneList() throws SQLException {
    PreparedQuery join =
        prepare(
            indexed(), "SELECT note FROM items JOIN orders ON id = quantity WHERE order_id = ?");
    List<String> sent = sentBy(() -> assertThat(join.run(7).rows()).isNotEmpty());
    assertThat(sent.subList(1, sent.size()))
        .hasSizeBetween(1, 3)
        .allSatisfy(
            sql -> assertThat(sql).contains("\"orders\"").containsAnyOf(" = ANY (", " IN ("));
  }

  @Test
  void aMissingValueIsNamed() throws SQLException {
    PreparedQuery query =
        prepare(indexed(), "SELECT note FROM orders WHERE id = $1 AND customer = $2");
    assertThatThrownBy(() -> query.run(7))
        .isInstanceOf(InvalidQueryException.class)
        .hasMessageContaining("$2 has no value");
  }

  @Test
  void threadsShareIt() throws SQLException {
    PreparedQuery query = prepare(indexed(), "SELECT id FROM orders WHERE id = ?");
    assertThat(
            LongStream.range(0, 600)
                .parallel()
                .mapToObj(n -> query.run(n % 120).rows().get(0).get(0)))
        .containsExactlyElementsOf(LongStream.range(0, 600).mapToObj(n -> n % 120).toList());
  }
}
