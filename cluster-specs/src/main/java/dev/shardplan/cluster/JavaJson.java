package dev.shardplan.cluster;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import com.google.common.math.DoubleMath;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.JsonInput;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** Writes what a program gives as the JSON of a state, whose reader then checks it. */
final class JavaJson {
  /** Below it, a double holds every whole number. */
  private static final double EXACT_LIMIT = 0x1p53;

  private JavaJson() {}

  static JsonNode value(@Nullable Object value) {
    if (value instanceof Collection<?> items) {
      return Json.<@Nullable Object>array(items, JavaJson::value);
    }
    if (value instanceof Map<?, ?> fields) {
      ObjectNode json = Json.object();
      fields.forEach((name, field) -> json.set(String.valueOf(name), value(field)));
      return json;
    }
    return Json.value(value == null ? null : KeyValues.widened(value));
  }

  static ArrayNode names(String... names) {
    return Json.array(Arrays.asList(names), Json::value);
  }

  /** A whole number is written without a fraction. */
  static JsonNode amount(double amount) {
    return DoubleMath.isMathematicalInteger(amount) && Math.abs(amount) < EXACT_LIMIT
        ? Json.value((long) amount)
        : Json.value(amount);
  }

  /** A copy of a table with other statistics. It shares all else with the table. */
  static ObjectNode withStatistics(
      JsonNode table, double rows, Map<String, ColumnStatistics> byColumn) {
    List<JsonNode> columns =
        new ArrayList<>(
            mapAll(
                JsonInput.of(table, InvalidClusterException::new).list("columns"),
                JsonInput::node));
    List<String> names = mapAll(columns, column -> column.get("name").asText());
    byColumn.forEach(
        (name, statistics) -> {
          int position = Iterables.indexOf(names, other -> Names.same(other, name));
          if (position < 0) {
            throw new InvalidClusterException(Names.unknown("column", name, names));
          }
          columns.set(position, column(columns.get(position), statistics));
        });
    ObjectNode json = Json.object().setAll((ObjectNode) table);
    json.set("rows", amount(rows));
    return json.set("columns", Json.array(columns, column -> column));
  }

  /** A copy of a column, with these statistics in place of all that it had. */
  static ObjectNode column(JsonNode column, ColumnStatistics statistics) {
    ObjectNode json = Json.object().setAll((ObjectNode) column);
    json.remove(ColumnReader.VALUE_FIELDS);
    put(json, "distinct", statistics.distinct());
    put(json, "nullFraction", statistics.nullFraction());
    put(json, "avgWidth", statistics.averageWidth());
    if (statistics.min() != null) {
      json.set("min", value(statistics.min()));
    }
    if (statistics.max() != null) {
      json.set("max", value(statistics.max()));
    }
    if (!statistics.histogram().isEmpty()) {
      json.set("histogram", value(statistics.histogram()));
    }
    for (ColumnStatistics.CommonValue common : statistics.mostCommon()) {
      json.withArrayProperty("mostCommon")
          .addObject()
          .<ObjectNode>set("value", value(common.value()))
          .set("fraction", amount(common.fraction()));
    }
    return json;
  }

  private static void put(ObjectNode json, String field, OptionalDouble figure) {
    figure.ifPresentOrElse(known -> json.set(field, amount(known)), () -> json.remove(field));
  }
}
