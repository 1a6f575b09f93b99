package dev.shardplan.cluster;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.io.Resources;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.json.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;

/** Each ready-made spec is a file of machines and placements, laid over one file of tables. */
final class ReadyMadeSpecs {
  private static final double LARGEST_FIXED_COUNT = 5_000;

  private ReadyMadeSpecs() {}

  static ObjectNode read(String name) {
    if (!Cluster.SPECS.contains(Names.fold(name))) {
      throw new InvalidClusterException(Names.unknown("ready-made spec", name, Cluster.SPECS));
    }
    ObjectNode spec = resource(Names.fold(name));
    long scale = spec.remove("scale").longValue();
    JsonNode placements = spec.remove("placements");
    JsonNode tables = resource("tpch-tables").get("tables");
    for (JsonNode table : tables) {
      ObjectNode scaled = (ObjectNode) table;
      grow(scaled, "rows", scale);
      for (JsonNode column : table.get("columns")) {
        if (((ObjectNode) column).remove("grows") != null) {
          grow((ObjectNode) column, "distinct", scale);
          grow((ObjectNode) column, "max", scale);
        }
      }
      if (placements.has(table.get("name").textValue())) {
        scaled.set("placement", placements.get(table.get("name").textValue()));
      }
    }
    return spec.set("tables", tables);
  }

  /** The nations and regions are the same few at every scale. */
  private static void grow(ObjectNode owner, String field, long scale) {
    if (owner.path(field).doubleValue() > LARGEST_FIXED_COUNT) {
      owner.put(field, owner.get(field).longValue() * scale);
    }
  }

  private static ObjectNode resource(String name) {
    try {
      // On the module path, only this module's own code can find its resources.
      return (ObjectNode)
          Json.parse(
              Resources.toString(
                  requireNonNull(Cluster.class.getResource("specs/" + name + ".json")),
                  StandardCharsets.UTF_8),
              InvalidClusterException::new);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
