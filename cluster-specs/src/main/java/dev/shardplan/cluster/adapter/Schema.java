package dev.shardplan.cluster.adapter;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.shardplan.algebra.catalog.View;
import dev.shardplan.algebra.expression.FunctionDefinition;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tables, views and schemas that stand under one name, as in {@code sales.eu.orders}. */
public interface Schema {
  /**
   * A table of a schema.
   *
   * @param definition as an item of a cluster state's {@code tables}, named without its schema
   * @param rows the whole table, unless the definition names its sources
   */
  record Member(JsonNode definition, @Nullable ScannableTable rows) {}

  default List<Member> tables() {
    return ImmutableList.of();
  }

  /** Named without the schema. Their SQL finds names as any query does. */
  default List<View> views() {
    return ImmutableList.of();
  }

  default Map<String, Schema> subSchemas() {
    return ImmutableMap.of();
  }

  /** Queries call these by their own names, without the schema's. */
  default List<FunctionDefinition> functions() {
    return ImmutableList.of();
  }
}
