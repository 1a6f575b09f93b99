package dev.shardplan.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.physical.Estimate;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.optimizer.Optimizer;
import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * Asserts that a plan, priced again after a JSON round trip, has the figures that its search gave
 * it.
 */
public final class Prices {
  private static final double ROUNDING = 1e-9;

  private Prices() {}

  public static void assertSameAfterJson(Optimizer optimizer, Plan plan, String name) {
    ObjectNode json = PlanJson.write(plan);
    // With the estimates gone, nothing can be copied from them.
    removeEstimates(json);
    Plan priced = optimizer.price(PlanJson.read(Json.print(json), optimizer.cluster()));
    List<PhysicalNode> before = operators(plan);
    List<PhysicalNode> after = operators(priced);
    assertThat(after).as(name).hasSameSizeAs(before);
    for (int i = 0; i < before.size(); i++) {
      String operator =
          name + ", " + before.get(i).operator().getClass().getSimpleName() + " at " + i;
      assertThat(after.get(i).machines()).as(operator).isEqualTo(before.get(i).machines());
      assertSame(before.get(i).estimate(), after.get(i).estimate(), operator);
    }
    assertSame(plan.estimate(), priced.estimate(), name);
  }

  private static void removeEstimates(JsonNode json) {
    if (json instanceof ObjectNode object) {
      object.remove("estimate");
    }
    json.forEach(Prices::removeEstimates);
  }

  private static List<PhysicalNode> operators(Plan plan) {
    return plan.fragments().stream().flatMap(fragment -> fragment.nodes().stream()).toList();
  }

  private static void assertSame(Estimate expected, Estimate actual, String name) {
    List<ToDoubleFunction<Estimate>> figures =
        List.of(
            Estimate::rows,
            Estimate::bytes,
            Estimate::seconds,
            Estimate::diskSeconds,
            Estimate::networkSeconds,
            Estimate::networkBytes,
            Estimate::peakMemoryBytes);
    for (ToDoubleFunction<Estimate> figure : figures) {
      double value = figure.applyAsDouble(expected);
      assertThat(figure.applyAsDouble(actual))
          .as(() -> name + ": " + expected + " became " + actual)
          .isCloseTo(value, within(value * ROUNDING));
    }
  }
}
