package dev.shardplan.optimizer;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.ForwardingCostModel;
import dev.shardplan.optimizer.search.Trace;
import dev.shardplan.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.statistics.Statistics;

/**
 * The search that skips plans by a bound finds what the one that tries them all does. The joins
 * have filters that leave few rows, since only a close bound can be caught being wrong.
 */
class PruningTest {
  /** The standard prices, but no floor under them, which turns the bound off. */
  static final class Floorless extends ForwardingCostModel {
    Floorless(CostModel other) {
      super(other, Floorless::new);
    }
  }

  private static final List<String> PLACEMENTS =
      List.of(
          "'type': 'hash', 'columns': ['id']",
          "'type': 'hash', 'columns': ['id']",
          "'type': 'hash', 'columns': ['a']",
          "'type': 'replicated'",
          "'type': 'random'",
          "'type': 'hash', 'columns': ['id', 'a']",
          "'type': 'hash', 'columns': ['id'], 'shards': 6",
          "'type': 'hash', 'columns': ['id'], 'function': 'theirs'",
          "'type': 'range', 'columns': ['id'], 'bounds': [10, 20, 30]",
          "'type': 'single', 'on': ['m-1']",
          "'type': 'single', 'on': ['m-2']",
          "'type': 'hash', 'columns': ['id'], 'on': ['m-1', 'm-3']");

  private static final List<String> READERS =
      List.of(
          "SELECT count(*) %s",
          "SELECT t0.v %s",
          "SELECT t0.id, t0.a, t0.v %s",
          "SELECT t0.id, count(*) %s GROUP BY t0.id",
          "SELECT t0.v %s ORDER BY t0.v LIMIT 5");

  private static <T> T pick(List<T> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static Cluster cluster(int tables, Random random) {
    List<String> placements =
        mapAll(List.of(3, 4, 5, PLACEMENTS.size()), n -> pick(PLACEMENTS.subList(0, n), random));
    StringJoiner all = new StringJoiner(", ");
    for (int table = 0; table < tables; table++) {
      long rows = (long) Math.pow(10, 1 + 6 * random.nextDouble());
      all.add(
          """
          {'name': 't%d', 'rows': %d, 'placement': {%s}, 'columns': [{'name': 'id', 'type': 'int', 'distinct': %2$d},
           {'name': 'a', 'type': 'int', 'distinct': %d, 'nullFraction': %s}, {'name': 'v', 'type': 'int', 'distinct': %2$d}]}"""
              .formatted(
                  table,
                  rows,
                  pick(placements, random),
                  rows / 2,
                  random.nextInt(8) == 0 ? 0.4 : 0));
    }
    return Cluster.parse(
        "{'machines': [{'name': 'm', 'count': 4, 'cores': 8}%s], 'tables': [%s]}"
            .formatted(random.nextInt(4) == 0 ? ", {'name': 'big', 'cores': 64}" : "", all)
            .replace('\'', '"'));
  }

  private static String sql(int tables, Random random) {
    StringBuilder from = new StringBuilder("FROM t0");
    List<String> where = new ArrayList<>(List.of("t0.v = 1"));
    List<String> inner = new ArrayList<>(List.of("t0"));
    for (int i = 1; i < tables; i++) {
      String table = "t" + i;
      String on =
          pick(inner, random)
              + pick(List.of(".id", ".a"), random)
              + (random.nextInt(12) == 0 ? pick(List.of(" < ", " + 1 = "), random) : " = ")
              + table
              + pick(List.of(".id", ".id", ".a"), random)
              + (random.nextBoolean() ? " AND " + table + ".v = 1" : "");
      switch (random.nextInt(8)) {
        case 0 -> from.append(" LEFT JOIN " + table + " ON " + on);
        case 1 ->
            where.add(
                pick(List.of("", "NOT "), random)
                    + "EXISTS (SELECT 1 FROM "
                    + table
                    + " WHERE "
                    + on
                    + ")");
        default -> {
          from.append(" JOIN " + table + " ON " + on);
          inner.add(table);
        }
      }
    }
    return pick(READERS, random).formatted(from + " WHERE " + String.join(" AND ", where));
  }

  private record Trial(Optimizer pruning, Optimizer exhaustive, LogicalPlan query) {
    static Trial draw(long seed) {
      Random random = new Random(seed);
      int tables = 7 + random.nextInt(4);
      Cluster cluster = cluster(tables, random);
      Optimizer optimizer = Optimizer.forCluster(cluster).withoutPricedRewrites();
      return new Trial(
          optimizer,
          optimizer.withCostModel(new Floorless(CostModel.standard())),
          Sql.parse(sql(tables, random), cluster));
    }

    void assertSameCost(Plan plan, Plan expected) {
      PlanChecker.check(plan, pruning.cluster());
      assertThat(plan.planning().exact()).isTrue();
      assertThat(plan.estimate().seconds())
          .isCloseTo(expected.estimate().seconds(), withinPercentage(1e-10));
    }
  }

  private static long pairs(Trace trace) {
    return trace.searches().stream().mapToLong(Trace.JoinSearch::pairs).sum();
  }

  @Property(tries = 500, seed = "1985", shrinking = ShrinkingMode.OFF)
  void theBestPlanIsAsCheapAndOftenTakesFewerPairs(@ForAll long seed) {
    Trial trial = Trial.draw(seed);
    Trace pruned = trial.pruning.trace(trial.query);
    Trace full = trial.exhaustive.trace(trial.query);

    trial.assertSameCost(pruned.plan(), full.plan());
    Statistics.collect(pairs(pruned) < pairs(full));
    Statistics.coverage(cases -> cases.check(true).percentage(share -> share > 30));
  }

  @Property(tries = 100, seed = "1972", shrinking = ShrinkingMode.OFF)
  void theAlternativesAreAsCheap(@ForAll long seed) {
    Trial trial = Trial.draw(seed);

    assertThat(trial.pruning.alternatives(trial.query, 40))
        .zipSatisfy(trial.exhaustive.alternatives(trial.query, 40), trial::assertSameCost);
  }

  /** One join in some thousands needs the search to be taken further for its runners-up. */
  @Example
  void aRunnerUpMayLieBeyondTheWinnersLimit() {
    theAlternativesAreAsCheap(1920);
  }
}
