package dev.shardplan.optimizer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.common.math.DoubleMath;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cost.CostModel;
import dev.shardplan.optimizer.search.Hint;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Optional;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.statistics.Statistics;

class SearchOptimalityTest {
  /**
   * The real prices, but never planned again with less memory, which would be another cost
   * function.
   */
  private static final CostModel MODEL =
      (CostModel)
          Proxy.newProxyInstance(
              CostModel.class.getClassLoader(),
              new Class<?>[] {CostModel.class},
              (proxy, method, arguments) ->
                  method.getName().equals("withLessMemory")
                      ? Optional.empty()
                      : method.invoke(CostModel.standard(), arguments));

  static final List<String> INDEXES =
      List.of(
          "{'columns': ['k0']}",
          "{'columns': ['k1']}",
          "{'columns': ['k2']}",
          "{'columns': ['k0', 'k1']}");

  private static Optimizer optimizer(RandomJoin join) {
    return Optimizer.forCluster(join.cluster)
        .withEstimator(join.estimator())
        .withCostModel(MODEL)
        .withoutPricedRewrites();
  }

  private static double seconds(Plan plan, RandomJoin join) {
    PlanChecker.check(plan, join.cluster);
    return plan.estimate().seconds();
  }

  @Property(tries = 400, seed = "20270104", shrinking = ShrinkingMode.OFF)
  void theSearchFindsWhatABruteForceFinds(@ForAll long seed) {
    RandomJoin join = new RandomJoin(seed, 6);
    Plan plan = optimizer(join).optimize(join.query());
    assertThat(plan.planning().exact()).isTrue();
    assertThat(seconds(plan, join))
        .isCloseTo(
            new BruteForce(join, CostModel.standard(), 1).leastCosts().get(0),
            withinPercentage(1e-7));
  }

  @Property(tries = 400, seed = "20270105", shrinking = ShrinkingMode.OFF)
  void theSearchFindsTheLookupsThatABruteForceFinds(@ForAll long seed) {
    RandomJoin join = new RandomJoin(seed, 5, INDEXES);
    Plan plan = optimizer(join).optimize(join.query());
    Statistics.label("looks up").collect(new Planned(plan).lookups() > 0);
    Statistics.label("looks up").coverage(seen -> seen.check(true).percentage(share -> share > 20));
    assertThat(seconds(plan, join))
        .isCloseTo(
            new BruteForce(join, CostModel.standard(), 1).leastCosts().get(0),
            withinPercentage(1e-7));
  }

  /** The brute force sorts both inputs of each merge, which a stored order may spare. */
  @Property(tries = 150, seed = "13", shrinking = ShrinkingMode.OFF)
  void aStoredOrderNeverMakesThePlanDearerThanABruteForces(@ForAll long seed) {
    RandomJoin join =
        new RandomJoin(
            seed,
            5,
            List.of("{'columns': ['k0', 'k1'], 'clustered': true}", "{'columns': ['k1']}"));
    assertThat(seconds(optimizer(join).optimize(join.query()), join))
        .isLessThanOrEqualTo(
            new BruteForce(join, CostModel.standard(), 1).leastCosts().get(0) * (1 + 1e-9));
  }

  @Property(tries = 100, seed = "14", shrinking = ShrinkingMode.OFF)
  void aPlanWithLookupsIsPricedAgainAsItWasPlanned(@ForAll long seed) {
    RandomJoin join = new RandomJoin(seed, 8, INDEXES);
    Optimizer optimizer = Optimizer.forCluster(join.cluster);
    for (Plan plan : optimizer.alternatives(join.query(), 3)) {
      assertThat(optimizer.price(plan).estimate().seconds())
          .isCloseTo(seconds(plan, join), withinPercentage(1e-7));
    }
  }

  @Property(tries = 120, seed = "11", shrinking = ShrinkingMode.OFF)
  void theAlternativesAreTheCheapestOfABruteForce(
      @ForAll long seed, @ForAll @IntRange(min = 2, max = 7) int count) {
    RandomJoin join = new RandomJoin(seed, 5);
    List<Double> expected = new BruteForce(join, CostModel.standard(), count).leastCosts();
    assertThat(optimizer(join).alternatives(join.query(), count))
        .zipSatisfy(
            expected,
            (plan, cost) ->
                assertThat(seconds(plan, join)).isCloseTo(cost, withinPercentage(1e-7)));
  }

  @Property(tries = 100, seed = "12", shrinking = ShrinkingMode.OFF)
  void theFirstAlternativeIsTheOptimizersPlan(@ForAll long seed) {
    RandomJoin join = new RandomJoin(seed, 8);
    Optimizer optimizer = Optimizer.forCluster(join.cluster);
    LogicalPlan query = join.query();
    List<Plan> plans = optimizer.alternatives(query, 5);
    assertThat(PlanJson.write(plans.get(0)).get("fragments"))
        .isEqualTo(PlanJson.write(optimizer.optimize(query)).get("fragments"));
    assertThat(plans)
        .map(plan -> seconds(plan, join))
        .isSortedAccordingTo((a, b) -> DoubleMath.fuzzyCompare(a, b, 1e-9 * a));
    assertThat(plans).map(plan -> PlanJson.write(plan).get("fragments")).doesNotHaveDuplicates();
  }

  @Property(tries = 200, seed = "7", shrinking = ShrinkingMode.OFF)
  void theFallbacksAreValidAndNeverCheaper(
      @ForAll long seed, @ForAll @IntRange(max = 90) int budget) {
    RandomJoin join = new RandomJoin(seed, 8);
    Plan limited = optimizer(join).withSearchBudget(budget).optimize(join.query());
    double least = seconds(optimizer(join).optimize(join.query()), join);
    assertThat(seconds(limited, join))
        .isBetween(
            least * (1 - 1e-9), limited.planning().exact() ? least * (1 + 1e-9) : Double.MAX_VALUE);
  }

  @Property(tries = 100, seed = "8", shrinking = ShrinkingMode.OFF)
  void theWrittenOrderIsValidAndNeverCheaper(@ForAll long seed) {
    RandomJoin join = new RandomJoin(seed, 8);
    assertThat(seconds(optimizer(join).withHint(Hint.writtenOrder()).optimize(join.query()), join))
        .isGreaterThanOrEqualTo(seconds(optimizer(join).optimize(join.query()), join) * (1 - 1e-9));
  }
}
