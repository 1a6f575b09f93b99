package dev.shardplan.optimizer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.expression.ParameterValues;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.text.PlanText;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.InvalidClusterException;
import dev.shardplan.optimizer.search.Hint;
import dev.shardplan.sql.Sql;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PreparedPlanTest {
  private static Planned bound(String sql, Object... values) {
    Plan plan = Shop.OPTIMIZER.prepare(Shop.query(sql)).bind(ParameterValues.inOrder(values));
    assertThat(Shop.OPTIMIZER.price(plan).estimate().seconds()).isPositive();
    return new Planned(plan);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM users WHERE id = $1",
        "SELECT * FROM orders WHERE user_id = $1 ORDER BY created DESC LIMIT 20",
        "SELECT count(*) FROM orders WHERE user_id = $1",
        "SELECT * FROM users u JOIN orders o ON o.user_id = u.id JOIN countries ON code = country WHERE u.id = $1"
      })
  void aBoundPlanRunsWhereItsShardIs(String sql) {
    Planned planned = bound(sql, 42);
    Operator.ShardRead home =
        Shop.plan("SELECT * FROM users WHERE id = 42").scan("users").shards().get(0);
    assertThat(planned.plan().fragments())
        .as(PlanText.of(planned.plan()))
        .singleElement()
        .extracting(Fragment::machines)
        .isEqualTo(List.of(home.machine()));
    assertThat(planned.all(Operator.Scan.class)).allMatch(scan -> scan.shards().size() == 1);
  }

  @Test
  void aListIsRoutedToItsShards() {
    assertThat(
            bound("SELECT * FROM users WHERE id = ANY($1)", List.of(1, 2, 3))
                .scan("users")
                .shards())
        .isEqualTo(Shop.plan("SELECT * FROM users WHERE id IN (1, 2, 3)").scan("users").shards());
  }

  @Test
  void aLookupInAnotherTableStaysOpenToAllItsShards() {
    Planned planned =
        bound("SELECT * FROM orders o JOIN products p ON p.id = product_id WHERE user_id = $1", 42);
    assertThat(planned.scan("o").shards()).hasSize(1);
    assertThat(planned.scan("p").shards()).hasSize(64);
  }

  @Test
  void itSaysWhenValuesAreSoUnusualThatPlanningAgainPays() {
    PreparedPlan byPlan = Shop.OPTIMIZER.prepare(Shop.query("SELECT * FROM users WHERE plan = $1"));
    ParameterValues free = ParameterValues.inOrder("free");
    assertThat(byPlan.gainsByReplanning(ParameterValues.inOrder("gold"))).isFalse();
    assertThat(byPlan.gainsByReplanning(free)).isTrue();
    assertThat(byPlan.replan(free).estimate().seconds())
        .isLessThan(Shop.OPTIMIZER.price(byPlan.bind(free)).estimate().seconds());

    PreparedPlan since =
        Shop.OPTIMIZER.prepare(Shop.query("SELECT * FROM orders WHERE created > $1"));
    assertThat(since.gainsByReplanning(ParameterValues.inOrder("2024-01-01"))).isFalse();
    assertThat(since.gainsByReplanning(ParameterValues.inOrder("2025-12-31 23:00"))).isTrue();

    PreparedPlan page =
        Shop.OPTIMIZER.prepare(Shop.query("SELECT * FROM orders ORDER BY created LIMIT $1"));
    assertThat(page.gainsByReplanning(ParameterValues.inOrder(5))).isFalse();
    assertThat(page.gainsByReplanning(ParameterValues.inOrder(50_000_000))).isTrue();
  }

  @Test
  void anotherStateKeepsTheOptimizersChoices() {
    ObjectNode state = Shop.CLUSTER.toJson();
    state.withObject("/tables/2").put("rows", 5);
    Optimizer later =
        Shop.OPTIMIZER
            .withHint(Hint.noIndex("products"))
            .withCluster(Shop.CLUSTER.withState(state));
    Plan plan = later.optimize(Shop.query("SELECT * FROM products WHERE id > 0"));
    assertThat(plan.estimate().rows()).isLessThanOrEqualTo(5);
    assertThatThrownBy(() -> later.optimize(Shop.query("SELECT * FROM users")))
        .hasMessageContaining("no index of products");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM users WHERE id = $1",
        "SELECT * FROM users WHERE id IN ($1, $2) ORDER BY email LIMIT $2",
        "SELECT count(*) FROM orders WHERE user_id = $1 AND user_id = $2",
        "SELECT * FROM orders WHERE user_id = $1 ORDER BY created LIMIT $2",
        "SELECT id FROM users WHERE id = $1 UNION ALL SELECT id FROM products WHERE id = $2",
        "SELECT * FROM users a JOIN users b ON a.country = b.country WHERE a.id = $1 AND b.id = $2",
        "SELECT * FROM orders o JOIN products p ON p.id = product_id WHERE user_id = $1"
      })
  void aRouteThatIsKeptGivesThePlanThatBindingAloneGives(String sql) {
    PreparedPlan prepared = Shop.OPTIMIZER.prepare(Shop.query(sql));
    Random random = new Random(1);
    for (int i = 0; i < 200; i++) {
      ParameterValues values = ParameterValues.inOrder(random.nextInt(100), random.nextInt(3));
      assertThat(PlanJson.write(prepared.bind(values)))
          .isEqualTo(PlanJson.write(prepared.generic().bind(values)));
    }
  }

  @Test
  void eachBindingReadsTheClockAnew() {
    PreparedPlan recent =
        Shop.OPTIMIZER.prepare(
            Shop.query(
                "SELECT * FROM orders WHERE created > now() - interval '1 day' AND created::date <= current_date"));
    ParameterValues none = ParameterValues.inOrder();
    assertThat(recent.generic().parameters()).isEmpty();
    assertThat(PlanText.of(recent.bind(none.at(Instant.parse("2025-03-02T10:00:00Z")))))
        .contains("2025-03-01 10:00:00", "2025-03-02");

    String first = new Planned(recent.bind(none)).scan("orders").filter().toString();
    for (Instant then = Instant.now().plusMillis(1); Instant.now().isBefore(then); ) {
      Thread.onSpinWait();
    }
    assertThat(new Planned(recent.bind(none)).scan("orders").filter().toString())
        .isNotEqualTo(first);
  }

  @Test
  void aQueryThatIsPlannedForOneRunHasItsTime() {
    assertThatCode(Shop.plan("SELECT * FROM orders WHERE created > now()").plan()::checkBound)
        .doesNotThrowAnyException();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "INSERT INTO users (id) VALUES ($1)",
        "INSERT INTO users (id) VALUES ($1), ($1 + 0)"
      })
  void anInsertGoesOnlyToTheCopiesOfItsShard(String sql) {
    Plan plan =
        Shop.OPTIMIZER
            .prepare(Sql.parseStatement(sql, Shop.CLUSTER))
            .bind(ParameterValues.inOrder(42));
    PlanChecker.check(plan, Shop.CLUSTER);
    assertThat(plan.result().machines()).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM products WHERE id = $1",
        "INSERT INTO products (id) VALUES ($1)",
        "DELETE FROM products WHERE id = $1"
      })
  void aShardThatIsDownStopsOnlyItsOwnValues(String sql) {
    String home =
        Shop.plan("SELECT * FROM products WHERE id = 1").scan("products").shards().get(0).machine();
    PreparedPlan prepared =
        Shop.OPTIMIZER
            .withCluster(Shop.CLUSTER.withMachineDown(home))
            .prepare(Sql.parseStatement(sql, Shop.CLUSTER));
    assertThat(prepared.bind(ParameterValues.inOrder(2)).result().machines())
        .hasSize(1)
        .doesNotContain(home);
    assertThatThrownBy(() -> prepared.bind(ParameterValues.inOrder(1)))
        .isInstanceOf(InvalidClusterException.class)
        .hasMessageContaining("is down");
  }

  @Test
  void aBoundPlanIsValidWhereReplicasStandInForAMachine() {
    Cluster degraded = Shop.CLUSTER.withMachineDown("n-2");
    PreparedPlan prepared =
        Shop.OPTIMIZER
            .withCluster(degraded)
            .prepare(
                Shop.query(
                    "SELECT * FROM users u JOIN orders o ON o.user_id = u.id WHERE u.id = ANY($1) OR u.id = $2"));
    assertThatCode(
            () ->
                PlanChecker.check(
                    prepared.bind(ParameterValues.inOrder(new int[] {1, 2, 3}, 9)), degraded))
        .doesNotThrowAnyException();
  }
}
