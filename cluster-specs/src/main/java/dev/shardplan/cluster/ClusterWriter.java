package dev.shardplan.cluster;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.json.Json;

/**
 * Writes a cluster state with one machine, column or view a line, so that a diff shows what
 * changed.
 */
final class ClusterWriter {
  private static final ImmutableSet<String> ONE_ITEM_A_LINE =
      ImmutableSet.of(
          "machines",
          "links",
          "tables",
          "views",
          "columns",
          "foreignKeys",
          "indexes",
          "partitions",
          "schemas",
          "functions",
          "matches",
          "rows");

  private ClusterWriter() {}

  static String text(JsonNode document) {
    return block(document, "") + "\n";
  }

  /** A field's value, which starts on a line with this indent. */
  static String value(String field, JsonNode value, String indent) {
    if (field.equals("sample") && value.isObject()) {
      return block(value, indent);
    }
    if (!ONE_ITEM_A_LINE.contains(field) || !value.path(0).isContainerNode()) {
      return line(value);
    }
    String inner = indent + "  ";
    return value
        .valueStream()
        .map(item -> item(field, item, inner))
        .collect(joining(",\n" + inner, "[\n" + inner, "\n" + indent + "]"));
  }

  /** One item of a field's list. */
  static String item(String field, JsonNode item, String indent) {
    return field.equals("tables") && item.isObject() ? block(item, indent) : line(item);
  }

  private static String block(JsonNode object, String indent) {
    String inner = indent + "  ";
    return object
        .propertyStream()
        .map(field -> label(field.getKey()) + value(field.getKey(), field.getValue(), inner))
        .collect(joining(",\n" + inner, "{\n" + inner, "\n" + indent + "}"));
  }

  static String label(String field) {
    return Json.print(Json.value(field)) + ": ";
  }

  private static String line(JsonNode value) {
    if (value.isArray()) {
      return value.valueStream().map(ClusterWriter::line).collect(joining(", ", "[", "]"));
    }
    if (value.isObject()) {
      return value
          .propertyStream()
          .map(field -> label(field.getKey()) + line(field.getValue()))
          .collect(joining(", ", "{", "}"));
    }
    return Json.print(value);
  }
}
