package dev.shardplan.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.Resources;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.Optimizer;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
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

  @Test
  void aColumnOfAnUnrelatedTypeIsRefused() throws IOException {
    String state = resource("cluster-state.json").replace("\"real\"", "\"decimal\"");
    assertThatThrownBy(() -> price(state))
        .hasMessageContaining("score as double, but the column is decimal");
  }
}
