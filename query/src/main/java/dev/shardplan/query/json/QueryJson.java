package dev.shardplan.query.json;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.catalog.Catalog;
import dev.shardplan.algebra.internal.Effort;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.algebra.logical.LogicalPlan;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads queries that are written as JSON or as a JavaScript object. The schema is {@code
 * query.schema.json}, beside this class.
 *
 * <pre>{@code
 * {from: "books", select: ["title", "author.last_name"], where: {price: {lt: {param: "most"}}}}
 * }</pre>
 */
public final class QueryJson {
  /** Far beyond what people write, and far within what the stack holds. */
  private static final int DEEPEST_NESTING = 200;

  private QueryJson() {}

  /**
   * The logical plan of a query.
   *
   * @throws InvalidQueryException naming the JSON path of the fault, and what was expected there
   */
  public static LogicalPlan read(String json, Catalog catalog) {
    return read(json, catalog, ImmutableMap.of());
  }

  /**
   * With values, or collections of values, that take the place of the query's own {@code params}. A
   * name that is none of its {@link #parameterNames} is refused.
   */
  public static LogicalPlan read(
      String json, Catalog catalog, Map<String, ? extends @Nullable Object> parameters) {
    return relation(
            Json.parseObjectLiteral(json, InvalidQueryException::new),
            PlanBuilder.over(catalog),
            parameters)
        .build();
  }

  /** The query as a relation, to build on further. */
  public static Relation relation(
      JsonNode json, PlanBuilder builder, Map<String, ? extends @Nullable Object> parameters) {
    JsonInput document =
        JsonInput.of(json, InvalidQueryException::new).inZone(builder.catalog().timeZone());
    document.checkDepth(DEEPEST_NESTING);
    return Effort.onQuery(
        () -> new QueryReader(builder, new Parameters(document, parameters)).document(document));
  }

  /** The parameters that a query reads, or has a value for. */
  public static ImmutableSet<String> parameterNames(JsonNode json) {
    return Parameters.namesIn(json);
  }

  /** Whether a document is in this language, and not algebra JSON. */
  public static boolean isQuery(JsonNode json) {
    return json.isObject() && !json.has("type") && !json.has("plan") && !json.has("field");
  }
}
