package dev.shardplan.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.Resources;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.type.EnumValue;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * A stored plan read these columns as opaque, double and timestamp, and the state now knows more.
 */
class RetypedColumnsTest {
  private static String resource(String name) throws IOException {
    return Resources.toString(
        Resources.getResource("stored/1/retyped/" + name), StandardCharsets.UTF_8);
  }

  private static Plan price(String state) throws IOException {
    Cluster cluster = Cluster.parse(state);
    return Optimizer.forCluster(cluster)
        .price(PlanJson.read(resource("physical-plan.json"), cluster));
  }

  @Test
  void thePlanIsPriced() throws IOException {
    Plan priced = price(resource("cluster-state.json"));
    assertThat(priced.estimate().seconds()).isPositive().isFinite();
    assertThat(priced.outputs())
        .map(output -> output.column().type())
        .containsExactly(Type.JSONB, Type.BIGINT);
  }

  private static Cluster withTypes(String time, String state) {
    return Cluster.parse(
        """
        {"machines": [{"name": "m", "count": 3}], "tables": [{"name": "t",
          "columns": [{"name": "at", "type": "%s"}, {"name": "state", "type": "%s"}],
          "source": {"type": "inline", "rows": [
            ["2024-01-01 10:00", "new"], ["2024-01-02 10:00", "paid"], ["2024-01-02 11:00", "paid"]]}}]}
        """
            .formatted(time, state));
  }

  private static String planBeforeARefresh() {
    Cluster before = withTypes("timestamp", "opaque");
    String sql =
        "SELECT date_trunc('day', at), state, count(*) FROM t WHERE at > '2024-01-02' GROUP BY 1, 2";
    return Json.print(
        PlanJson.write(Optimizer.forCluster(before).optimize(Sql.parse(sql, before))));
  }

  @Test
  void aPlanRunsAfterARefresh() {
    Cluster after = withTypes("timestamptz", "enum('new','paid')");
    Plan plan = Optimizer.forCluster(after).price(PlanJson.read(planBeforeARefresh(), after));

    assertThat(EmbeddedExecutor.forCluster(after).run(plan).rows())
        .containsExactly(
            List.of(Instant.parse("2024-01-02T00:00:00Z"), new EnumValue(1, "paid"), 2L));
  }

  @Test
  void timesThatWereReadInUtcAreNotReadInAnotherZone() {
    Cluster after = withTypes("timestamptz", "opaque").withTimeZone(ZoneId.of("Asia/Tokyo"));

    assertThatThrownBy(
            () -> Optimizer.forCluster(after).price(PlanJson.read(planBeforeARefresh(), after)))
        .hasMessageContaining("at as timestamp, but the column is timestamptz('Asia/Tokyo')");
  }

  @Test
  void aColumnOfAnUnrelatedTypeIsRefused() throws IOException {
    String state = resource("cluster-state.json").replace("\"real\"", "\"decimal\"");
    assertThatThrownBy(() -> price(state))
        .hasMessageContaining("score as double, but the column is decimal");
  }
}
