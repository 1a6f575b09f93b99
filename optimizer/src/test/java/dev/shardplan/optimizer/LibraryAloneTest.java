package dev.shardplan.optimizer;

import static dev.shardplan.algebra.builder.Terms.and;
import static dev.shardplan.algebra.builder.Terms.column;
import static dev.shardplan.algebra.builder.Terms.date;
import static dev.shardplan.algebra.builder.Terms.of;
import static dev.shardplan.algebra.builder.Terms.sum;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.io.Resources;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.algebra.builder.JoinType;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.json.AlgebraJson;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.logical.InlineRows;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The library through the builder and JSON, with no SQL. */
class LibraryAloneTest {
  private final Cluster cluster = Cluster.spec("tpch-8");
  private final PlanBuilder tables = PlanBuilder.over(cluster);

  private LogicalPlan localSupplierVolume() {
    return Stream.of("customer", "orders", "lineitem", "supplier", "nation", "region")
        .map(tables::scan)
        .reduce(Relation::crossJoin)
        .orElseThrow()
        .where(
            and(
                column("c_custkey").eq(column("o_custkey")),
                column("l_orderkey").eq(column("o_orderkey")),
                column("l_suppkey").eq(column("s_suppkey")),
                column("c_nationkey").eq(column("s_nationkey")),
                column("s_nationkey").eq(column("n_nationkey")),
                column("n_regionkey").eq(column("r_regionkey")),
                column("r_name").eq("ASIA"),
                column("o_orderdate").gte(date("1994-01-01")),
                column("o_orderdate").lt(date("1995-01-01"))))
        .groupBy(
            List.of(column("n_name")),
            sum(column("l_extendedprice").times(of(1).minus(column("l_discount")))).as("revenue"))
        .orderBy(column("revenue").descending())
        .build();
  }

  private JsonNode planned(Optimizer optimizer, LogicalPlan query) {
    Plan plan = optimizer.optimize(query);
    PlanChecker.check(plan, cluster);
    return PlanJson.write(plan).without("planning");
  }

  @Test
  void theBuilderAndAlgebraJsonGiveOnePlan() throws IOException {

    String json =
        Resources.toString(
            Resources.getResource(getClass(), "local-supplier-volume.json"),
            StandardCharsets.UTF_8);
    Optimizer optimizer = Optimizer.forCluster(cluster);
    assertThat(planned(optimizer, AlgebraJson.read(json, cluster)))
        .isEqualTo(planned(optimizer, localSupplierVolume()));
  }

  @Test
  void threadsThatShareAnOptimizerGetTheSamePlan() {
    JsonNode alone = planned(Optimizer.forCluster(cluster), localSupplierVolume());
    Optimizer shared = Optimizer.forCluster(cluster);
    LogicalPlan query = localSupplierVolume();
    assertThat(IntStream.range(0, 200).parallel().mapToObj(unused -> planned(shared, query)))
        .containsOnly(alone);
  }

  @Test
  void aUsersRuleChangesThePlan() {
    RewriteRule emptyRegions =
        node ->
            node instanceof Scan scan && scan.alias().equals("region")
                ? InlineRows.empty(node.columns())
                : node;
    Plan plan =
        Optimizer.forCluster(cluster).withRule(emptyRegions).optimize(localSupplierVolume());
    assertThat(plan.fragments())
        .singleElement()
        .satisfies(
            only -> assertThat(only.root().operator()).isInstanceOf(Operator.InlineRows.class));
  }

  @Test
  void aRuleThatLosesColumnsIsRefused() {
    Optimizer optimizer = Optimizer.forCluster(cluster).withRule(node -> InlineRows.oneRow());
    assertThatThrownBy(() -> optimizer.optimize(localSupplierVolume()))
        .isInstanceOf(ShardplanException.class)
        .hasMessageContaining("lost the columns");
  }

  @ParameterizedTest
  @CsvSource({
    "10, 9, true",
    "15, 14, true",
    "16, 15, false",
    "64, 1, true",
    "64, 63, false",
    "200, 1, false",
    "200, 199, false"
  })
  void joinsPastTheBudgetStillGetAValidPlan(int size, int reach, boolean exact) {
    Relation joined = tables.scan("supplier", "s0");
    for (int i = 1; i < size; i++) {
      // A reach of 1 makes a chain, and one as large as the join a star.
      joined =
          joined.join(
              i % 5 == 0 && reach > 1 ? JoinType.LEFT : JoinType.INNER,
              tables.scan("supplier", "s" + i),
              column("s" + Math.max(0, i - reach) + ".s_suppkey")
                  .plus(i)
                  .eq(column("s" + i + ".s_nationkey")));
    }
    Plan plan = Optimizer.forCluster(cluster).withoutPricedRewrites().optimize(joined.build());
    PlanChecker.check(plan, cluster);
    assertThat(plan.planning().exact()).isEqualTo(exact);
    assertThat(
            plan.fragments().stream()
                .flatMap(fragment -> fragment.nodes().stream())
                .filter(node -> node.operator() instanceof Operator.Join))
        .hasSize(size - 1);
  }
}
