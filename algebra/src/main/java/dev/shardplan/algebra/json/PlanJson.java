package dev.shardplan.algebra.json;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.InvalidPlanException;
import dev.shardplan.algebra.Limits;
import dev.shardplan.algebra.catalog.Catalog;
import dev.shardplan.algebra.physical.Plan;

/** Physical plans as JSON. What is written reads back as the same plan. */
public final class PlanJson {
  static final int VERSION = 1;

  private PlanJson() {}

  public static ObjectNode write(Plan plan) {
    return Limits.withinStack(() -> new PlanWriter().write(plan));
  }

  /**
   * Reads a plan as it stands, without checking it against a cluster or pricing it anew.
   *
   * @throws InvalidPlanException naming the JSON path of the fault
   */
  public static Plan read(String json, Catalog catalog) {
    return read(Json.parse(json, InvalidPlanException::new), catalog);
  }

  /** As {@link #read(String, Catalog)}, from a tree. */
  public static Plan read(JsonNode json, Catalog catalog) {
    return Limits.withinStack(
        () -> {
          Plan plan = new PlanReader(catalog).read(JsonInput.of(json, InvalidPlanException::new));
          return new Plan(
              plan.fragments(),
              plan.outputs(),
              plan.estimate(),
              plan.planning(),
              plan.assumptions(),
              OriginsJson.read(json, plan));
        });
  }
}
