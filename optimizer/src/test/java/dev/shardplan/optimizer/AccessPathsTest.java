package dev.shardplan.optimizer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Like;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.text.PlanText;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.Engine;
import dev.shardplan.optimizer.search.AccessMethod;
import dev.shardplan.optimizer.search.Hint;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AccessPathsTest {
  private static final double QUICK = 0.02;

  private static String text(Planned planned) {
    return PlanText.of(planned.plan());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM users WHERE id = 42",
        "SELECT * FROM users WHERE email = 'ann@example.com'",
        "SELECT * FROM orders o JOIN products p ON p.id = o.product_id WHERE o.user_id = 42 AND o.id = 7",
        "SELECT * FROM orders WHERE user_id = 42 ORDER BY created DESC LIMIT 20",
        "SELECT * FROM orders WHERE user_id = 42 AND (created, id) < ('2025-03-01', 9) ORDER BY created DESC, id DESC LIMIT 20",
        "SELECT * FROM users WHERE id > 1000000 ORDER BY id LIMIT 20"
      })
  void anApplicationsQueriesAreQuickOnTheSharedShop(String sql) {
    Cluster shop = Cluster.load(Planned.shared("faults/plans").resolve("shop.json"));
    ObjectNode state = shop.toJson();
    state
        .withArray("/tables/0/indexes")
        .addObject()
        .put("unique", true)
        .withArray("columns")
        .add("email");
    state
        .withArray("/tables/1/indexes")
        .addObject()
        .withArray("columns")
        .add("user_id")
        .add("created");
    Planned planned = Planned.of(shop.withState(state), sql);
    assertThat(planned.seconds()).as(text(planned)).isLessThan(QUICK);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM users WHERE id IN (1, 2, 3) OR id = 9",
        "SELECT * FROM users WHERE id = ANY($1)",
        "SELECT * FROM users WHERE email = $1",
        "SELECT * FROM orders WHERE product_id = 5",
        "SELECT * FROM orders WHERE created BETWEEN '2025-03-01 10:00' AND '2025-03-01 10:01'",
        "SELECT * FROM orders ORDER BY created DESC LIMIT 20",
        "SELECT * FROM orders ORDER BY created, id LIMIT $1 OFFSET 40",
        "SELECT * FROM orders WHERE (created, id) < ($1, $2) ORDER BY created DESC, id DESC LIMIT 20",
        "SELECT max(created) FROM orders",
        "SELECT u.*, (SELECT count(*) FROM orders WHERE user_id = u.id) FROM users u WHERE email = 'a'",
        "SELECT u.name, last FROM users u JOIN (SELECT user_id, max(created) AS last FROM orders GROUP BY 1) o ON user_id = u.id WHERE email = 'a'",
        "SELECT min(created), max(created) FROM orders WHERE total > 5",
        "SELECT * FROM users u JOIN orders o ON o.user_id = u.id JOIN products p ON p.id = o.product_id WHERE u.email = 'a'",
        "SELECT * FROM users u LEFT JOIN users m ON m.id = u.manager WHERE u.id = 3",
        "SELECT * FROM users u LEFT JOIN users r ON r.manager = u.id WHERE u.id IN (3, 4, 5)",
        "SELECT * FROM users u WHERE email = 'a' AND NOT EXISTS (SELECT 1 FROM orders WHERE user_id = u.id)",
        "SELECT * FROM products WHERE id IN (SELECT product_id FROM orders WHERE user_id = 7)",
        "SELECT u.name, (SELECT sum(total) FROM orders WHERE user_id = u.id) FROM users u WHERE email = 'a'",
        "SELECT * FROM users u, LATERAL (SELECT * FROM orders WHERE user_id = u.id ORDER BY created DESC LIMIT 3) o WHERE u.manager = 8",
        "SELECT * FROM users WHERE id = 1 OR email = 'a'",
        "WITH RECURSIVE up AS (SELECT id, manager FROM users WHERE id = 5 UNION ALL SELECT u.id, u.manager FROM users u JOIN up ON u.id = up.manager) SELECT * FROM up"
      })
  void noQueryForAFewRowsReadsALargeTable(String sql) {
    Planned planned = Shop.plan(sql);
    assertThat(planned.all(Operator.Scan.class))
        .as(text(planned))
        .allMatch(scan -> scan.index() != null);
    assertThat(planned.seconds()).as(text(planned)).isLessThan(QUICK);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM users WHERE plan = 'free'",
        "SELECT * FROM users WHERE email <> 'a'",
        "SELECT * FROM orders WHERE created > '2025-01-01'",
        "SELECT * FROM orders WHERE product_id < 5",
        "SELECT * FROM orders ORDER BY created",
        "SELECT * FROM users ORDER BY email NULLS FIRST LIMIT 5",
        "SELECT * FROM orders o JOIN products p ON p.id = o.product_id",
        "SELECT * FROM countries WHERE label = 'x'"
      })
  void aScanWinsOnceTheFilterKeepsTooMuchOrNoIndexFits(String sql) {
    Planned planned = Shop.plan(sql);
    assertThat(planned.all(Operator.Scan.class))
        .as(text(planned))
        .allMatch(scan -> scan.index() == null);
  }

  @Test
  void keysGoToTheShardsThatHoldThem() {
    Planned planned =
        Shop.plan(
            "SELECT * FROM orders o JOIN products p ON p.id = o.product_id WHERE o.created > '2025-12-31 23:50'");
    assertThat(planned.lookups()).isOne();
    assertThat(planned.routings()).containsExactly(Operator.Routing.HASH, Operator.Routing.GATHER);
  }

  @Test
  void keysGoToTheShardsOfATablesOwnFunction() {
    ObjectNode state = Shop.CLUSTER.toJson();
    state.withObject("/tables/2/placement").put("function", "postgresql-hash-partition");
    String sql =
        "SELECT * FROM orders o JOIN products p ON p.id = product_id WHERE created > '2025-12-31 23:50'";
    assertThat(text(Planned.of(Shop.CLUSTER.withState(state), sql)))
        .contains("route on product_id to the shards of products");

    state.putObject("engine").putArray("extras").add("indexes");
    assertThat(Planned.of(Shop.CLUSTER.withState(state), sql).routings())
        .contains(Operator.Routing.BROADCAST);
  }

  @Test
  void aCoveringIndexServesAFilterThatIsTooWideForFetchingRows() {
    assertThat(
            Shop.plan("SELECT name FROM users WHERE country IN ('a', 'b', 'c', 'd')")
                .scan("users")
                .index())
        .isNotNull();
    assertThat(
            Shop.plan("SELECT email FROM users WHERE country IN ('a', 'b', 'c', 'd')")
                .scan("users")
                .index())
        .isNull();
  }

  @Test
  void aStoredOrderSparesTheSortAndTheHashTable() {
    assertThat(text(Shop.plan("SELECT user_id, sum(pages) FROM visits GROUP BY user_id")))
        .contains("Streaming aggregate")
        .doesNotContain("Sort");
    assertThat(text(Shop.plan("SELECT pages, ad FROM visits JOIN clicks USING (user_id)")))
        .contains("Streaming merge join")
        .doesNotContain("Sort");
  }

  @Test
  void aUniqueIndexIsAKeyWhereItsNullsAreLeftOut() {
    assertThat(
            Shop.plan("SELECT at FROM log LEFT JOIN users ON email = line")
                .all(Operator.Join.class))
        .isEmpty();
    assertThat(
            Shop.plan("SELECT at FROM log LEFT JOIN users ON email IS NOT DISTINCT FROM line")
                .all(Operator.Join.class))
        .isNotEmpty();
    assertThat(
            Shop.query("SELECT email FROM users WHERE email = 'a'")
                .root()
                .properties()
                .hasAtMostOneRow())
        .isTrue();
    assertThat(
            Shop.query("SELECT email FROM users WHERE email IS NULL")
                .root()
                .properties()
                .hasAtMostOneRow())
        .isFalse();
  }

  @Test
  void hintsForceAnIndexOrForbidAll() {
    String sql = "SELECT * FROM users u WHERE id = 4 AND plan = 'free'";
    assertThat(text(Planned.of(Shop.OPTIMIZER.withHint(Hint.index("u", List.of("plan"))), sql)))
        .contains("by (plan)");
    assertThat(Planned.of(Shop.OPTIMIZER.withHint(Hint.noIndex("users")), sql).scan("u").index())
        .isNull();
    assertThatThrownBy(
            () -> Planned.of(Shop.OPTIMIZER.withHint(Hint.index("u", List.of("tags"))), sql))
        .hasMessageContaining("names no index");
    assertThatThrownBy(() -> Planned.of(Shop.OPTIMIZER.withHint(Hint.noIndex("orders")), sql))
        .hasMessageContaining("names no table");
  }

  @Test
  void anEngineWithoutIndexesGetsNone() {
    assertThat(
            Planned.of(Shop.CLUSTER.withEngine(Engine.SPARK), "SELECT * FROM users WHERE id = 4")
                .scan("users")
                .index())
        .isNull();
  }

  @Test
  void aUsersAccessMethodIsPricedWithTheRest() {
    Optimizer optimizer =
        Shop.OPTIMIZER.withAccessMethod(
            new AccessMethod() {
              @Override
              public String name() {
                return "trigram";
              }

              @Override
              public boolean finds(Expression conjunct, List<Column> indexed) {
                return conjunct instanceof Like like && indexed.contains(like.operand());
              }
            });
    String rare = "SELECT * FROM users WHERE name LIKE '%fitzwilliam-smythe%'";
    assertThat(Shop.plan(rare).scan("users").index()).isNull();
    assertThat(text(Planned.of(optimizer, rare))).contains("by (name)");
    assertThat(
            Planned.of(optimizer, "SELECT * FROM users WHERE name LIKE '%a%'")
                .scan("users")
                .index())
        .isNull();
  }

  @Test
  void aCostlyFunctionIsTestedLastAndPricedForTheRowsThatReachIt() {
    Planned late = Shop.plan("SELECT * FROM log WHERE slow(line) AND at = 3");
    assertThat(text(late)).containsPattern("at = 3 (AND|and) slow");
    assertThat(late.seconds())
        .isLessThan(Shop.plan("SELECT * FROM log WHERE slow(line)").seconds() / 5);
  }
}
