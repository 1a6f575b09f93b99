package dev.shardplan.jdbc.analyze;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.InvalidInputException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Moves the promises that a table's rows break into its field "broken", on which no plan rests. So
 * the state is true, nothing that was written is lost, and a refresh can try them again.
 */
final class BrokenPromises {
  private static final String BROKEN = "broken";
  private static final List<String> KEYED =
      List.of("type", "columns", "function", "expression", "bounds", "values", "default");

  private final StateDraft draft;
  private final Consumer<String> notes;

  BrokenPromises(StateDraft draft, Consumer<String> notes) {
    this.draft = draft;
    this.notes = notes;
  }

  private ObjectNode aside(String table, String fault) {
    notes.accept("table " + table + ": " + fault + "; moved it to \"" + BROKEN + "\"");
    return draft.table(table).withObjectProperty(BROKEN);
  }

  void primaryKey(String table, String fault) {
    JsonNode key = draft.table(table).remove("primaryKey");
    aside(table, fault).set("primaryKey", key);
    // A foreign key that names no columns means the primary key, which is now gone.
    draft
        .referencesTo(table)
        .forEach(reference -> reference.putIfAbsent("columns", key.deepCopy()));
  }

  void foreignKey(String table, JsonNode key, String fault) {
    ObjectNode json = draft.table(table);
    if (json.get("foreignKeys") instanceof ArrayNode keys && keys.size() > 1) {
      keys.removeIf(other -> other == key);
    } else {
      json.remove("foreignKeys");
    }
    aside(table, fault).withArrayProperty("foreignKeys").add(key);
  }

  void unique(String table, int position, String fault) {
    ObjectNode index = (ObjectNode) StateDraft.list(draft.table(table), "indexes").get(position);
    index.put("unique", false);
    aside(table, fault).withArrayProperty("unique").add(index.get("columns").deepCopy());
  }

  void notNull(String table, String column, String fault) {
    StateDraft.column(draft.table(table), column).orElseThrow().remove("nullable");
    aside(table, fault).withArrayProperty("notNull").add(column);
  }

  /** The shards stay, and a row may then be in any. */
  void placement(String table, String fault) {
    ObjectNode placement = draft.table(table).withObjectProperty("placement");
    aside(table, fault).set("placement", placement.deepCopy().retain(KEYED));
    placement.put("type", "random").remove(KEYED.subList(1, KEYED.size())).remove("confirmed");
  }

  void copies(String table, String fault) {
    aside(table, fault)
        .set("copies", draft.table(table).withObjectProperty("source").remove("copies"));
  }

  /** Puts a table's promises back, to be checked. One that no longer fits the table stays aside. */
  void reinstate(String table) {
    if (!(draft.table(table).remove(BROKEN) instanceof ObjectNode broken)) {
      return;
    }
    for (Map.Entry<String, JsonNode> promise : broken.properties()) {
      ObjectNode json = draft.table(table);
      ObjectNode before = json.deepCopy();
      if (!reinstate(json, promise.getKey(), promise.getValue().deepCopy()) || !isValid()) {
        json.removeAll().setAll(before);
        json.withObjectProperty(BROKEN).set(promise.getKey(), promise.getValue());
      }
    }
  }

  private boolean isValid() {
    try {
      draft.toCluster();
      return true;
    } catch (InvalidInputException e) {
      return false;
    }
  }

  private static boolean reinstate(ObjectNode table, String kind, JsonNode promise) {
    switch (kind) {
      case "primaryKey" -> {
        table.putIfAbsent(kind, promise);
        return table.get(kind).equals(promise);
      }
      case "foreignKeys" -> {
        ArrayNode keys = StateDraft.list(table, kind);
        promise
            .valueStream()
            .filter(key -> keys.valueStream().noneMatch(other -> isSameKey(key, other)))
            .forEach(keys::add);
        return promise.isArray();
      }
      case "unique" -> {
        List<Optional<JsonNode>> indexes =
            promise
                .valueStream()
                .map(
                    columns ->
                        StateDraft.items(table.path("indexes"))
                            .filter(index -> index.get("columns").equals(columns))
                            .findFirst())
                .toList();
        indexes.stream()
            .flatMap(Optional::stream)
            .forEach(index -> ((ObjectNode) index).put("unique", true));
        return promise.isArray() && !indexes.contains(Optional.<JsonNode>empty());
      }
      case "notNull" -> {
        List<Optional<ObjectNode>> columns =
            promise.valueStream().map(name -> StateDraft.column(table, name.asText())).toList();
        columns.stream().flatMap(Optional::stream).forEach(json -> json.put("nullable", false));
        return promise.isArray() && !columns.contains(Optional.<ObjectNode>empty());
      }
      case "placement" -> {
        if (table.get(kind) instanceof ObjectNode placement
            && Placements.isRandom(placement)
            && promise instanceof ObjectNode keyed) {
          placement.setAll(keyed);
          return true;
        }
        return false;
      }
      case "copies" -> {
        if (table.get("source") instanceof ObjectNode source) {
          source.putIfAbsent(kind, promise);
          return source.get(kind).equals(promise);
        }
        return false;
      }
      default -> {
        return false;
      }
    }
  }

  private static boolean isSameKey(JsonNode one, JsonNode other) {
    return one.path("columns").equals(other.path("columns"))
        && one.at("/references/table").equals(other.at("/references/table"));
  }
}
