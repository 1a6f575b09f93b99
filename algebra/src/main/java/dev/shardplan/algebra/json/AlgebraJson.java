package dev.shardplan.algebra.json;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Limits;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.catalog.Catalog;
import dev.shardplan.algebra.internal.Effort;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalPlan;
import java.util.Arrays;
import java.util.Optional;

/** Logical plans as JSON. What is written reads back as the same plan. */
public final class AlgebraJson {
  static final int VERSION = 1;

  private AlgebraJson() {}

  /**
   * Reads a relation, or a document that holds one under {@code plan}.
   *
   * @throws InvalidQueryException naming the JSON path of the fault
   */
  public static LogicalPlan read(String json, Catalog catalog) {
    return read(Json.parse(json, InvalidQueryException::new), catalog);
  }

  public static LogicalPlan read(JsonNode json, Catalog catalog) {
    return Effort.onQuery(
        () ->
            new RelationReader()
                .document(
                    JsonInput.of(json, InvalidQueryException::new).inZone(catalog.timeZone()),
                    PlanBuilder.over(catalog))
                .build());
  }

  public static ObjectNode write(LogicalPlan plan) {
    return Limits.withinStack(() -> new RelationWriter(plan).document());
  }

  /** The {@code type} of a join, in logical and physical plans alike. */
  static String typeOf(JoinKind kind) {
    return (kind == JoinKind.INNER ? "theta" : Names.of(kind)) + "-join";
  }

  static Optional<JoinKind> joinKindOf(String type) {
    return Arrays.stream(JoinKind.values()).filter(kind -> typeOf(kind).equals(type)).findFirst();
  }
}
