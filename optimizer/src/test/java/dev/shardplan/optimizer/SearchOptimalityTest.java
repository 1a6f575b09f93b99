package dev.shardplan.optimizer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cost.CostModel;
import java.lang.reflect.Proxy;
import java.util.Optional;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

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

  private static Plan plan(RandomJoin join, int budget) {
    Plan plan =
        Optimizer.forCluster(join.cluster)
            .withEstimator(join.estimator())
            .withCostModel(MODEL)
            .withSearchBudget(budget)
            .withoutPricedRewrites()
            .optimize(join.query());
    PlanChecker.check(plan, join.cluster);
    return plan;
  }

  @Property(tries = 500, seed = "20270104", shrinking = ShrinkingMode.OFF)
  void theSearchFindsWhatABruteForceFinds(@ForAll long seed) {
    RandomJoin join = new RandomJoin(seed);
    Plan plan = plan(join, 1000);
    assertThat(plan.planning().exact()).isTrue();
    assertThat(plan.estimate().seconds())
        .isCloseTo(new BruteForce(join, CostModel.standard()).leastCost(), withinPercentage(1e-7));
  }

  @Property(tries = 200, seed = "7")
  void theGreedyFallbackIsValidAndNeverCheaper(@ForAll long seed) {
    RandomJoin join = new RandomJoin(seed);
    Plan greedy = plan(join, 0);
    assertThat(greedy.planning().exact()).isFalse();
    assertThat(greedy.estimate().seconds())
        .isGreaterThanOrEqualTo(plan(join, 1000).estimate().seconds() * (1 - 1e-9));
  }
}
