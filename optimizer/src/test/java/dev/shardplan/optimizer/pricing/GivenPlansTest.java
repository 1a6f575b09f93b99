package dev.shardplan.optimizer.pricing;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.optimizer.Warehouse.CLUSTER;
import static dev.shardplan.optimizer.Warehouse.JOIN;
import static dev.shardplan.optimizer.Warehouse.plan;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.InvalidPlanException;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.physical.Estimate;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.text.PlanText;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.Warehouse;
import dev.shardplan.optimizer.search.Hint;
import dev.shardplan.sql.Sql;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Plans that were edited by hand or made for another cluster get that cluster's prices, or a
 * refusal.
 */
class GivenPlansTest {
  private static final String COUNT =
      "SELECT max(o.note), max(c.name) FROM orders o JOIN customers c ON o.customer = c.id";

  private static Plan priced(Cluster cluster, Plan plan) {
    return Optimizer.forCluster(cluster).price(plan);
  }

  private static Plan edited(Plan plan, String field, Consumer<ObjectNode> edit) {
    ObjectNode json = PlanJson.write(plan);
    edit.accept((ObjectNode) json.get("fragments").findParent(field));
    return priced(CLUSTER, PlanJson.read(json, CLUSTER));
  }

  private static Estimate joinOf(Plan plan) {
    return joinsOf(plan).get(0).estimate();
  }

  private static List<PhysicalNode> joinsOf(Plan plan) {
    return plan.fragments().stream()
        .flatMap(fragment -> fragment.nodes().stream())
        .filter(node -> node.operator() instanceof Operator.Join)
        .toList();
  }

  @Test
  void fasterDisksHalveTheDiskTimeAndNothingElse() {
    Estimate before = plan(CLUSTER, COUNT).estimate();
    Estimate after =
        priced(Warehouse.with("machines.*.disk.read", "2 GB/s"), plan(CLUSTER, COUNT)).estimate();

    assertThat(before.diskSeconds()).isCloseTo(5.005, within(1e-9));
    assertThat(after.diskSeconds()).isCloseTo(2.5025, within(1e-9));
    assertThat(after.cpuSeconds()).isCloseTo(before.cpuSeconds(), within(1e-9));
    assertThat(after.networkSeconds()).isEqualTo(before.networkSeconds());
  }

  @Test
  void otherStatisticsGiveTheFiguresOfThatClustersOwnPlan() {
    Cluster grown = Warehouse.with("tables.orders.rows", 3e9);
    Plan priced = priced(grown, plan(CLUSTER, COUNT));

    assertThat(joinOf(priced).rows()).isCloseTo(3e9, withinPercentage(1e-6));
    assertThat(priced.estimate().seconds())
        .isCloseTo(plan(grown, COUNT).estimate().seconds(), withinPercentage(1e-6));
  }

  @Test
  void aReductionDropsWhatTheNewStatisticsSay() {
    String sql =
        "SELECT c.name, t.n FROM customers c JOIN (SELECT customer, count(DISTINCT note) AS n FROM orders GROUP BY customer) t ON t.customer = c.id WHERE c.land = 7";
    Plan plan = plan(CLUSTER, sql);
    ToDoubleFunction<Plan> kept =
        of ->
            keepIf(joinsOf(of), node -> ((Operator.Join) node.operator()).isReduction())
                .get(0)
                .estimate()
                .rows();

    assertThat(kept.applyAsDouble(plan)).isCloseTo(1e7, withinPercentage(5));
    assertThat(
            kept.applyAsDouble(
                priced(Warehouse.with("tables.customers.columns.land.distinct", 4), plan)))
        .isCloseTo(2.5e8, withinPercentage(5));
  }

  @Test
  void buildingOnTheLargeSideCostsMemoryAndTime() {
    Plan plan = plan(CLUSTER, COUNT);
    Plan swapped =
        edited(
            plan,
            "build",
            join ->
                join.put("build", join.get("build").asText().equals("left") ? "right" : "left"));

    // A quarter of the orders, at 20 bytes and 48 for the entry, is more than a quarter of the RAM.
    assertThat(joinOf(swapped).peakMemoryBytes()).isEqualTo(16e9);
    assertThat(joinOf(swapped).diskSeconds()).isPositive();
    assertThat(joinOf(plan).peakMemoryBytes()).isEqualTo(68e6);
    assertThat(joinOf(swapped).rows()).isEqualTo(joinOf(plan).rows());
  }

  @Test
  void eachMachineSortsAllOfACopy() {
    Plan merging = edited(plan(CLUSTER, COUNT), "build", join -> join.put("algorithm", "merge"));

    // Each holds a quarter of the orders and all customers, at 20 bytes and 8 for the entry.
    assertThat(joinOf(merging).peakMemoryBytes())
        .isCloseTo((250e6 + 1e6) * 28, withinPercentage(1e-6));
  }

  @Test
  void aConditionThatIsPutOffDropsNoRowsBeforeItsPlace() {
    String sql =
        "SELECT max(o.id), max(l.size) FROM orders o JOIN customers c ON o.customer = c.id AND o.id < c.land JOIN lands l ON c.land = l.id";
    Plan plan =
        Optimizer.forCluster(CLUSTER)
            .withoutPricedRewrites()
            .withHint(Hint.writtenOrder())
            .optimize(Sql.parse(sql, CLUSTER));
    ObjectNode json = PlanJson.write(plan);
    ObjectNode upper = (ObjectNode) json.findParent("build");
    ObjectNode lower = (ObjectNode) upper.get(upper.get("base").has("build") ? "base" : "head");
    upper.set("condition", lower.remove("condition"));
    Plan late = priced(CLUSTER, PlanJson.read(json, CLUSTER));

    assertThat(joinOf(plan).rows()).isLessThan(0.6e9);
    assertThat(joinOf(late).rows()).isCloseTo(1e9, withinPercentage(1e-6));
  }

  @Test
  void aBrokenPlanIsRefusedWithItsOperatorAndRule() {
    Plan shuffled = plan(CLUSTER, COUNT, Hint.noBroadcast("customers"));

    assertThatThrownBy(() -> edited(shuffled, "routing", send -> send.withArray("to").add("eu-1")))
        .isInstanceOf(InvalidPlanException.class)
        .hasMessageContainingAll("Join", "rows that match could be on different machines");
    assertThatThrownBy(() -> edited(shuffled, "shards", scan -> scan.withArray("shards").remove(0)))
        .isInstanceOf(InvalidPlanException.class)
        .hasMessageContainingAll("Scan", "a shard that can have rows is not read");
    assertThatThrownBy(() -> edited(shuffled, "build", join -> join.put("reduction", true)))
        .isInstanceOf(InvalidPlanException.class)
        .hasMessageContainingAll("Join", "a reduction is a semi join");
    assertThatThrownBy(
            () ->
                edited(
                    plan(CLUSTER, JOIN),
                    "build",
                    join -> join.set("condition", join.remove("key"))))
        .isInstanceOf(InvalidPlanException.class)
        .hasMessageContainingAll("Join", "a hash join needs a key");
  }

  @Test
  void aPlanThatTheClusterCannotRunIsRefused() {
    Plan plan = plan(CLUSTER, COUNT);

    assertThatThrownBy(() -> priced(Warehouse.with("machines.*.ram", "100 MB"), plan))
        .isInstanceOf(InvalidPlanException.class)
        .hasMessageContainingAll("Join", "cannot spill", "20 MB");
    assertThatThrownBy(
            () -> priced(Warehouse.with("tables.orders.columns.note.type", "date"), plan))
        .isInstanceOf(InvalidPlanException.class)
        .hasMessageContainingAll("Scan", "orders.note", "date");
    assertThatThrownBy(() -> priced(Warehouse.with("tables.orders.name", "sales"), plan))
        .isInstanceOf(InvalidPlanException.class)
        .hasMessageContainingAll("Scan", "unknown table \"orders\"");
  }

  @Test
  void aJoinOfMoreTablesThanOneBlockHoldsIsPriced() {
    String sql =
        IntStream.range(1, 300)
            .mapToObj(i -> " JOIN lands l%d ON l%d.id = l%d.size".formatted(i, i, i - 1))
            .collect(joining("", "SELECT l0.id FROM lands l0", ""));
    Plan plan = Optimizer.forCluster(CLUSTER).withSearchBudget(0).optimize(Sql.parse(sql, CLUSTER));

    assertThat(priced(CLUSTER, plan).estimate().seconds())
        .isCloseTo(plan.estimate().seconds(), withinPercentage(1e-6));
  }

  @Test
  void nestedLeftJoinsCostWhatTheSearchSaw() {
    String sql =
        "SELECT max(o.note), max(l.size) FROM orders o LEFT JOIN (customers c LEFT JOIN lands l ON l.id = c.land AND l.size < 5) ON o.customer = c.id LEFT JOIN lands k ON k.id = l.size";
    for (Plan plan : Optimizer.forCluster(CLUSTER).alternatives(Sql.parse(sql, CLUSTER), 20)) {
      assertThat(priced(CLUSTER, plan).estimate().seconds())
          .isCloseTo(plan.estimate().seconds(), withinPercentage(1e-6));
    }
  }

  @Test
  void aPlanWithoutOriginsIsCompletedFromItsOperators() {
    Plan plan =
        plan(
            CLUSTER,
            "SELECT l.size, avg(o.id) FROM orders o JOIN customers c ON o.customer = c.id JOIN lands l ON c.land = l.id WHERE l.size < 9 GROUP BY 1 ORDER BY 2 LIMIT 3");
    ObjectNode json = PlanJson.write(plan);
    assertThat(json.remove("origins")).isNotNull();
    assertThat(PlanText.of(priced(CLUSTER, PlanJson.read(json, CLUSTER))))
        .isEqualTo(PlanText.of(plan));
  }
}
