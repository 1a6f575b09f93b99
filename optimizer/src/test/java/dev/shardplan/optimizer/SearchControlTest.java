package dev.shardplan.optimizer;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cost.CostModel;
import dev.shardplan.optimizer.search.Hint;
import dev.shardplan.optimizer.search.Trace;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The search adapts to the size of a join, stops when told to, and says what it did. */
class SearchControlTest {
  private static final Cluster TPCH = Cluster.spec("tpch-8");
  private static final Optimizer OPTIMIZER = Optimizer.forCluster(TPCH);

  /** Each table is joined to the parent that the function gives it, on a key of its own. */
  private static LogicalPlan tree(int size, IntUnaryOperator parent) {
    PlanBuilder builder = PlanBuilder.over(TPCH);
    Relation joined = builder.scan("orders", "t0");
    for (int i = 1; i < size; i++) {
      joined =
          joined.join(
              builder.scan("orders", "t" + i),
              Terms.column("t" + parent.applyAsInt(i), "o_custkey")
                  .lt(Terms.column("t" + i, "o_orderkey")));
    }
    return joined.select(Terms.column("t0.o_custkey")).build();
  }

  private static Trace.JoinSearch search(Optimizer optimizer, LogicalPlan query) {
    Trace trace = optimizer.trace(query);
    PlanChecker.check(trace.plan(), TPCH);
    assertThat(trace.plan().planning().exact())
        .isEqualTo(trace.searches().get(0).method() == Trace.Method.EXACT);
    return trace.searches().get(0);
  }

  @Test
  void theExactSearchVisitsEachConnectedPairOnce() {
    Optimizer exhaustive = OPTIMIZER.withCostModel(new PruningTest.Floorless(CostModel.standard()));

    assertThat(search(exhaustive, tree(10, i -> i - 1)))
        .isEqualTo(new Trace.JoinSearch(10, Trace.Method.EXACT, 45, 165));
    assertThat(search(exhaustive, tree(10, i -> 0)))
        .isEqualTo(new Trace.JoinSearch(10, Trace.Method.EXACT, 511, 9 * 256));
  }

  @ParameterizedTest
  @CsvSource({"2815, EXACT", "2814, LINEARIZED", "165, LINEARIZED", "164, GREEDY", "0, GREEDY"})
  void theMethodIsTheBestWhoseWorkFitsTheBudget(int budget, Trace.Method method) {
    assertThat(search(OPTIMIZER.withSearchBudget(budget), tree(10, i -> 0)).method())
        .isEqualTo(method);
  }

  @Test
  void thousandsOfTablesNeedNoDeepStack() {
    Random random = new Random(1);
    for (IntUnaryOperator parent : List.<IntUnaryOperator>of(i -> i - 1, i -> 0, random::nextInt)) {
      Trace.JoinSearch search = search(OPTIMIZER, tree(3_000, parent));
      assertThat(search.relations()).isEqualTo(3_000);
      assertThat(search.pairs()).isLessThan(3_000 * 100);
    }
  }

  @Test
  void aDeepPlanIsPricedAgainOnASmallStack() throws Exception {
    Plan plan = OPTIMIZER.optimize(tree(1_000, i -> i - 1));
    FutureTask<Plan> priced = new FutureTask<>(() -> OPTIMIZER.price(plan));
    new Thread(null, priced, "small stack", 256 * 1024).start();

    assertThat(priced.get().fragments()).hasSameSizeAs(plan.fragments());
  }

  @Test
  void aCancelledSearchGivesAValidPlanWheneverItStops() {
    LogicalPlan query = tree(12, i -> 0);
    AtomicInteger questions = new AtomicInteger();
    Plan best = OPTIMIZER.optimize(query, () -> questions.incrementAndGet() < 0);
    assertThat(best.planning().exact()).isTrue();
    assertThat(questions).hasValueGreaterThan(10);
    for (int allowed = 0; allowed < questions.get(); allowed++) {
      AtomicInteger left = new AtomicInteger(allowed);
      Plan stopped = OPTIMIZER.optimize(query, () -> left.getAndDecrement() <= 0);
      PlanChecker.check(stopped, TPCH);
      assertThat(stopped.planning().exact()).isFalse();
      assertThat(stopped.estimate().seconds())
          .isGreaterThanOrEqualTo(best.estimate().seconds() * (1 - 1e-9));
    }
  }

  @Test
  void aDeadlineThatHasPassedEndsTheSearchAtItsFirstCheck() {
    Trace.JoinSearch search = search(OPTIMIZER.withDeadline(Duration.ZERO), tree(14, i -> 0));
    assertThat(search.method()).isEqualTo(Trace.Method.GREEDY);
    assertThat(search.pairs()).isLessThan(2_000);
    assertThat(search(OPTIMIZER.withDeadline(Duration.ofDays(400_000)), tree(6, i -> 0)).method())
        .isEqualTo(Trace.Method.EXACT);
  }

  @Test
  void aVolatileOuterJoinStaysBelowAJoinThatRepeatsItsRows() {
    String sql =
        """
 SELECT s_name, x.c_name FROM supplier JOIN (SELECT n_nationkey, c_name FROM nation
 LEFT JOIN customer ON c_nationkey = n_nationkey AND random() < 0.5) x ON s_nationkey = x.n_nationkey""";
    for (Optimizer optimizer : List.of(OPTIMIZER, OPTIMIZER.withHint(Hint.writtenOrder()))) {
      assertThat(optimizer.alternatives(Sql.parse(sql, TPCH), 20))
          .allSatisfy(
              plan ->
                  assertThat(new Planned(plan).joinTree())
                      .isEqualTo("((customer nation) supplier)"));
    }
  }

  @Test
  void aFormThatTheEngineCannotRunGivesWayToAnother() {
    Cluster cluster =
        Planned.cluster(
            "{'machines': [{'name': 'w', 'count': 4}], 'engine': {'shuffleJoins': false}, 'tables': [{'name': 't', 'rows': 1000, 'columns': [{'name': 'id', 'type': 'int'}], 'placement': {'type': 'hash', 'columns': ['id']}}]}");
    assertThat(
            Planned.of(
                    cluster,
                    "WITH c AS (SELECT id FROM t) SELECT count(*) FROM (SELECT * FROM c WHERE id = 1) a FULL JOIN c b ON a.id = b.id")
                .all(Operator.Temp.class))
        .isEmpty();
  }

  @Test
  void aTraceNamesOnlyTheRewritesThatChangedSomething() {
    assertThat(
            OPTIMIZER
                .trace(
                    Sql.parse(
                        "SELECT * FROM nation JOIN region ON n_regionkey = r_regionkey", TPCH))
                .rewrites())
        .isEmpty();
    Trace trace =
        OPTIMIZER.trace(
            Sql.parse(
                "SELECT s_name, sum(l_tax) FROM supplier LEFT JOIN lineitem ON s_suppkey = l_suppkey WHERE l_quantity > 1 + 1 GROUP BY s_name",
                TPCH));
    assertThat(trace.rewrites())
        .containsExactly(
            "simplify expressions", "reduce outer joins", "push down filters", "prune columns");
    assertThat(trace.variants())
        .map(Trace.Variant::name)
        .startsWith("the query", "aggregate one input early");
    assertThat(trace.variants().stream().mapToDouble(Trace.Variant::seconds).min().orElseThrow())
        .isCloseTo(trace.plan().estimate().seconds(), withinPercentage(1e-6));
  }

  @Test
  void threadsThatShareAnOptimizerGetThePlansOfOneAlone() throws IOException {
    Path folder = Planned.workload("tpcds");
    Cluster cluster = Cluster.load(folder.resolve("cluster.json"));
    List<LogicalPlan> queries = new ArrayList<>();
    for (Path file : Planned.files(folder.resolve("queries"), ".sql").subList(0, 40)) {
      queries.add(Sql.parse(Files.readString(file), cluster));
    }
    Function<Optimizer, List<JsonNode>> planAll =
        optimizer ->
            mapAll(queries, query -> PlanJson.write(optimizer.optimize(query)).without("planning"));
    Optimizer shared = Optimizer.forCluster(cluster);
    List<CompletableFuture<List<JsonNode>>> threads =
        Stream.generate(
                () ->
                    CompletableFuture.supplyAsync(
                        () -> planAll.apply(shared), task -> new Thread(task).start()))
            .limit(4)
            .toList();
    assertThat(mapAll(threads, CompletableFuture::join))
        .containsOnly(planAll.apply(Optimizer.forCluster(cluster)));
  }
}
