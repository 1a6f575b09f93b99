package dev.shardplan.optimizer;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.search.Hint;
import dev.shardplan.sql.Sql;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HintsTest {
  private static final Cluster CLUSTER = Cluster.spec("tpch-8");
  private static final Optimizer OPTIMIZER = Optimizer.forCluster(CLUSTER).withoutPricedRewrites();
  private static final String ORDERS =
      "SELECT count(*) FROM lineitem l, customer, orders, nation WHERE l_orderkey = o_orderkey AND o_custkey = c_custkey AND c_nationkey = n_nationkey AND n_name = 'PERU'";

  private static Planned plan(Hint hint, String sql) {
    return Planned.of(OPTIMIZER.withHint(hint), sql);
  }

  @Test
  void theWrittenOrderPutsOffATableUntilAConditionLinksIt() {
    Planned written = plan(Hint.writtenOrder(), ORDERS);
    assertThat(written.joinTree()).isEqualTo("(((l orders) customer) nation)");
    assertThat(written.plan().planning().exact()).isTrue();
    assertThat(written.plan().estimate().seconds())
        .isGreaterThan(Planned.of(OPTIMIZER, ORDERS).plan().estimate().seconds());
  }

  @Test
  void aForcedOrderMayNeedAProductAndLeavesTheOtherTablesFree() {
    assertThat(plan(Hint.joinOrder(List.of("NATION", "orders", "customer")), ORDERS).joinTree())
        .isEqualTo("(((nation orders) customer) l)");
    assertThat(plan(Hint.joinOrder(List.of("lineitem", "orders")), ORDERS).joinTree())
        .isEqualTo("((customer nation) (l orders))");
  }

  @Test
  void aBroadcastCanBeForcedOrForbidden() {
    String sql =
        "SELECT count(*) FROM lineitem JOIN supplier ON l_suppkey = s_suppkey WHERE s_acctbal > 0";
    assertThat(Planned.of(OPTIMIZER, sql).routings()).contains(Operator.Routing.BROADCAST);
    assertThat(plan(Hint.noBroadcast("supplier"), sql).routings())
        .doesNotContain(Operator.Routing.BROADCAST);
    Planned forced =
        plan(
            Hint.broadcast("orders"),
            "SELECT count(*) FROM lineitem JOIN orders ON l_orderkey = o_orderkey WHERE o_totalprice > 400000");
    assertThat(forced.routings())
        .containsExactly(Operator.Routing.BROADCAST, Operator.Routing.GATHER);
    assertThat(forced.plan().fragments().get(0).root().input().operator())
        .isSameAs(forced.scan("orders"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "y | WITH t AS (SELECT o_orderkey k, o_comment c FROM orders WHERE o_totalprice > 500000) SELECT max(x.c), max(y.c) FROM t x JOIN t y ON x.k = y.k",
        "orders | WITH t AS (SELECT o_custkey, max(o_totalprice) n FROM orders GROUP BY 1) SELECT count(*) FROM t a JOIN t b ON a.n = b.n",
        "b | SELECT count(*) FROM (SELECT max(o_totalprice) n FROM orders a GROUP BY o_custkey) x JOIN (SELECT max(o_totalprice) n FROM orders b GROUP BY o_custkey) y ON x.n = y.n"
      })
  void noOtherFormOfTheQueryEvadesAHint(String table, String sql) {
    Optimizer all = Optimizer.forCluster(CLUSTER);
    assertThat(Planned.of(all, sql).routings()).doesNotContain(Operator.Routing.BROADCAST);
    assertThat(all.withHint(Hint.broadcast(table)).alternatives(Sql.parse(sql, CLUSTER), 3))
        .allSatisfy(
            plan ->
                assertThat(new Planned(plan).routings()).containsAnyOf(Operator.Routing.BROADCAST));
  }

  @Test
  void aTableThatJoinsAReplicatedOneIsBroadcastToOneOfItsCopies() {
    assertThat(
            plan(
                    Hint.broadcast("supplier"),
                    "SELECT s_name, n_name FROM supplier JOIN nation ON s_nationkey = n_nationkey")
                .nodes(Operator.Join.class)
                .get(0)
                .machines())
        .hasSize(1);
  }

  @Test
  void aTableIsNotBroadcastInsideAJoinEither() {
    assertThat(Planned.of(OPTIMIZER, ORDERS).routings()).contains(Operator.Routing.BROADCAST);
    assertThat(plan(Hint.noBroadcast("customer"), ORDERS).routings())
        .doesNotContain(Operator.Routing.BROADCAST);
  }

  @Test
  void aHintThatCannotBeFollowedIsRefused() {
    String chain =
        "SELECT * FROM nation n0"
            + IntStream.range(1, 70)
                .mapToObj(
                    i ->
                        " JOIN nation n%d ON n%d.n_regionkey = n%1$d.n_nationkey"
                            .formatted(i, i - 1))
                .collect(joining());
    assertThatThrownBy(() -> plan(Hint.joinOrder(List.of("n0", "n69")), chain))
        .hasMessageContaining("more than 64 tables");
    String outer =
        "SELECT * FROM customer LEFT JOIN orders ON c_custkey = o_custkey LEFT JOIN nation ON c_nationkey = n_nationkey";
    assertThatThrownBy(() -> plan(Hint.broadcast("part"), ORDERS))
        .isInstanceOf(InvalidQueryException.class)
        .hasMessageContaining("\"broadcast part\" fits no join");
    assertThatThrownBy(
            () ->
                plan(
                    Hint.broadcast("customer"),
                    "SELECT * FROM customer LEFT JOIN orders ON c_custkey = o_custkey"))
        .hasMessageContaining("no plan follows the hints [broadcast customer]");
    assertThatThrownBy(() -> plan(Hint.joinOrder(List.of("orders", "nation")), outer))
        .hasMessageContaining("no plan follows the hints [join order orders, nation]");
    assertThatThrownBy(
            () ->
                plan(
                    Hint.joinOrder(List.of("nation", "region")),
                    "SELECT * FROM nation a, nation b, region"))
        .hasMessageContaining("by their aliases");
  }
}
