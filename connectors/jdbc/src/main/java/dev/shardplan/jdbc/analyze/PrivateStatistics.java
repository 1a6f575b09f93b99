package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.algebra.type.Type;
import java.util.List;

/**
 * Takes out of a table's statistics whatever comes from single rows. Counts, widths, rounded ranges
 * and the values that many rows share stay.
 */
final class PrivateStatistics {
  /** A value, or a range, is public only if it was seen in so many rows. */
  private static final int MANY_ROWS = 20;

  /** One row that is copied to every shard must not pass for many. */
  private static final int MANY_ROWS_FOR_EACH_DATABASE = 4;

  private static final List<String> FIELDS = List.of("min", "max", "mostCommon", "histogram");

  private PrivateStatistics() {}

  /** The names of folders come from rows, but declared partitions are part of the schema. */
  static ObjectNode takeFrom(ObjectNode table, TableProfile profile, boolean mayHaveFolders) {
    TableParts parts = profile.copy().parts;
    int many =
        Math.max(
            MANY_ROWS,
            parts.areAll("jdbc") ? MANY_ROWS_FOR_EACH_DATABASE * parts.sources.size() : 0);
    ObjectNode taken = Json.object();
    for (ColumnProfile column : profile.columns()) {
      ObjectNode json = (ObjectNode) table.get("columns").get(column.position);
      ObjectNode exact = json.deepCopy().retain(FIELDS);
      json.remove(FIELDS);
      if (!exact.isEmpty() && column.present >= many) {
        publish(exact, column, many, json);
      }
      if (!exact.equals(json.deepCopy().retain(FIELDS))) {
        taken.withArrayProperty("columns").addObject().put("name", column.name()).setAll(exact);
      }
    }
    if (mayHaveFolders
        && parts.areFiles()
        && table
            .path("partitions")
            .valueStream()
            .anyMatch(folder -> folder.path("rows").asLong() < many)) {
      taken.set("partitions", table.remove("partitions"));
    }
    return table.has("sample") ? taken.set("sample", table.remove("sample")) : taken;
  }

  private static void publish(ObjectNode exact, ColumnProfile column, int many, ObjectNode json) {
    // The list starts with the commonest value.
    List<JsonNode> shared =
        exact
            .path("mostCommon")
            .valueStream()
            .limit(keepIf(column.common(), value -> column.rowsOf(value) >= many).size())
            .toList();
    List<JsonNode> values = shared.stream().map(common -> common.get("value")).toList();
    JsonNode min = exact.get("min");
    JsonNode max = exact.get("max");
    if (values.contains(min) && values.contains(max)) {
      json.<ObjectNode>set("min", min).set("max", max);
    } else {
      Type type = WorkingCopy.loosened(column.type());
      RoundedRange.of(type, value(min, type), value(max, type))
          .ifPresent(
              range -> {
                json.set("min", values.contains(min) ? min : column.toJson(range.min()));
                json.set("max", values.contains(max) ? max : column.toJson(range.max()));
              });
    }
    if (!shared.isEmpty()) {
      json.set("mostCommon", Json.array(shared, common -> common));
    }
  }

  private static Object value(JsonNode json, Type type) {
    return requireNonNull(JsonInput.of(json, InvalidInputException::new).value(type));
  }
}
