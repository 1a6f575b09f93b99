package dev.shardplan.cluster;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.TextFiles;
import dev.shardplan.algebra.json.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.StringJoiner;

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
          "schemas",
          "matches",
          "rows");

  private ClusterWriter() {}

  static void write(ObjectNode document, Path file) throws IOException {
    TextFiles.replace(file, block(document, "") + "\n");
  }

  private static String block(JsonNode object, String indent) {
    String inner = indent + "  ";
    StringJoiner fields = new StringJoiner(",\n" + inner, "{\n" + inner, "\n" + indent + "}");
    for (Map.Entry<String, JsonNode> field : object.properties()) {
      JsonNode value = field.getValue();
      String text = field.getKey().equals("sample") ? block(value, inner) : line(value);
      if (ONE_ITEM_A_LINE.contains(field.getKey()) && value.path(0).isContainerNode()) {
        StringJoiner items = new StringJoiner(",\n  " + inner, "[\n  " + inner, "\n" + inner + "]");
        value.forEach(
            item ->
                items.add(
                    field.getKey().equals("tables") ? block(item, inner + "  ") : line(item)));
        text = items.toString();
      }
      fields.add(Json.print(Json.value(field.getKey())) + ": " + text);
    }
    return fields.toString();
  }

  private static String line(JsonNode value) {
    if (value.isArray()) {
      return value.valueStream().map(ClusterWriter::line).collect(joining(", ", "[", "]"));
    }
    if (value.isObject()) {
      return value
          .propertyStream()
          .map(field -> Json.print(Json.value(field.getKey())) + ": " + line(field.getValue()))
          .collect(joining(", ", "{", "}"));
    }
    return Json.print(value);
  }
}
