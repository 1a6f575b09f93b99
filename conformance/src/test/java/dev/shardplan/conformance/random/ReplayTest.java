package dev.shardplan.conformance.random;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Resources;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cost.CostModel;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Random queries whose fault needs their very cluster and costs. */
class ReplayTest {
  @Test
  void aReductionDoesNotTestBigintsAgainstDoubles() throws IOException {
    assertThat(
            replay(
                "bigints-beside-doubles", CostModel.standard(), Kind.WHOLE, Kind.DATE, Kind.WHOLE))
        .isEqualTo(Collections.nCopies(9, Arrays.asList(null, LocalDate.of(2024, 1, 3), 3L)));
  }

  @Test
  void aPlanThatWasFoundIsNotRefusedWhenItIsPricedAgain() throws IOException {
    CostModel costs = new PerturbedCosts(CostModel.standard(), -8086080998245725773L, 6);
    assertThat(replay("priced-again", costs, Kind.WHOLE, Kind.MAP, Kind.DECIMAL, Kind.WHOLE))
        .containsExactly(Arrays.asList(0L, null, new BigDecimal("2.0"), 1L));
  }

  private static List<List<Object>> replay(String name, CostModel costs, Kind... kinds)
      throws IOException {
    Cluster cluster = Cluster.parse(resource(name + ".json"));
    String sql = resource(name + ".sql");
    return new Trial(
            cluster,
            Optimizer.forCluster(cluster).withCostModel(costs),
            sql,
            () -> Sql.parse(sql, cluster),
            mapAll(List.of(kinds), kind -> new Value(kind.column, kind)),
            false)
        .runEveryWay();
  }

  private static String resource(String name) throws IOException {
    return Resources.toString(
        Resources.getResource("cases/replayed/" + name), StandardCharsets.UTF_8);
  }
}
