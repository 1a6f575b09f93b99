package dev.shardplan.conformance.random;

import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.conformance.Prices;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** A plan priced again after a JSON round trip costs the same, operator by operator. */
class RandomPricesTest {
  @Property(tries = 30, seed = "7", shrinking = ShrinkingMode.OFF)
  void forRandomQueriesOnRandomClusters(@ForAll long seed) {
    for (Trial trial : Trial.batch(seed).trials()) {
      check(trial.cluster(), trial.query().get(), trial.sql());
    }
  }

  @Property(tries = 40, seed = "7", shrinking = ShrinkingMode.OFF)
  void forQueriesThatInviteReductionsTempsAndHeavyKeys(@ForAll long seed) {
    Dice dice = new Dice(seed);
    List<RandomTable> tables =
        IntStream.range(0, 3).mapToObj(i -> RandomTable.draw("t" + i, dice)).toList();
    for (String shape : PricedShapesTest.SHAPES) {
      String sql = PricedShapesTest.fill(shape, dice);
      Cluster cluster = PricedShapesTest.inviting(tables, dice);
      check(cluster, Sql.parse(sql, cluster), sql);
    }
  }

  private static void check(Cluster cluster, LogicalPlan query, String sql) {
    Optimizer optimizer = Optimizer.forCluster(cluster);
    Prices.assertSameAfterJson(optimizer, optimizer.optimize(query), sql);
  }
}
