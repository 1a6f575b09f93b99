package dev.shardplan.jdbc.analyze;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.cluster.TableIndex;
import java.util.List;

/** Keeps the indexes that an analysis found in step with their source, and leaves the user's. */
final class FoundIndexes {
  private FoundIndexes() {}

  static boolean isFound(JsonNode index) {
    return index.path(Guesses.FIELD).asBoolean();
  }

  /** Replaces a table's found indexes with a source's, and says whether it has some now. */
  static boolean follow(ObjectNode table, Declaration source) {
    if (source.origin == Declaration.Origin.FILES || source.columns.isEmpty()) {
      return false;
    }
    List<JsonNode> before = StateDraft.items(table.path("indexes")).toList();
    List<JsonNode> own = before.stream().filter(index -> !isFound(index)).toList();
    // A stored order that the user has written stands.
    boolean lacksOrder =
        !table.hasNonNull("sortedBy")
            && own.stream().noneMatch(index -> index.path("clustered").asBoolean());
    List<ObjectNode> found =
        source.indexes.stream()
            .filter(
                index ->
                    index.columns().stream()
                        .allMatch(name -> StateDraft.column(table, name).isPresent()))
            .map(index -> json(index, table, lacksOrder))
            .filter(index -> own.stream().noneMatch(other -> areAlike(index, other)))
            .toList();
    before.stream().filter(FoundIndexes::isFound).forEach(index -> forgetPromise(table, index));
    if (!own.isEmpty() || !found.isEmpty()) {
      table.putArray("indexes").addAll(own).addAll(found);
    } else if (!before.isEmpty()) {
      table.remove("indexes");
    }
    return !found.isEmpty();
  }

  private static boolean areAlike(JsonNode one, JsonNode other) {
    return one.path("columns").equals(other.path("columns"))
        && one.path("method")
            .asText(TableIndex.BTREE)
            .equals(other.path("method").asText(TableIndex.BTREE));
  }

  /** A uniqueness that was set aside comes back only if the source still declares it. */
  private static void forgetPromise(ObjectNode table, JsonNode index) {
    if (table.path("broken") instanceof ObjectNode broken
        && broken.path("unique") instanceof ArrayNode keys
        && keys.removeIf(index.path("columns")::equals).isEmpty()) {
      broken.remove("unique");
      if (broken.isEmpty()) {
        table.remove("broken");
      }
    }
  }

  private static ObjectNode json(
      Declaration.Index index, ObjectNode table, boolean mayBeClustered) {
    ObjectNode json = Json.object().set("columns", Json.array(index.columns(), Json::value));
    json.put("unique", index.unique());
    if (!index.method().equals(TableIndex.BTREE)) {
      json.put("method", index.method());
    }
    List<String> included =
        index.included().stream()
            .filter(name -> StateDraft.column(table, name).isPresent())
            .toList();
    if (!included.isEmpty()) {
      json.set("include", Json.array(included, Json::value));
    }
    if (index.clustered() && mayBeClustered) {
      json.put("clustered", true);
    }
    return json.put(Guesses.FIELD, true);
  }
}
