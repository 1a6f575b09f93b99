package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.keepIf;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A cluster state in the making. What the user wrote in it wins over what a source declares. */
final class StateDraft {
  final Placements placements;
  private final Cluster before;
  private final ObjectNode document;
  private final Set<String> declared = new HashSet<>();
  private final Set<String> sourced = new HashSet<>();
  private final Map<String, List<ObjectNode>> partitions = new HashMap<>();
  private final List<Declaration> withForeignKeys = new ArrayList<>();

  private final Set<String> newlyIndexed = new HashSet<>();
  private final SetMultimap<String, String> otherIndexes = LinkedHashMultimap.create();

  StateDraft(@Nullable Cluster existing, Path directory, int databases) {
    if (existing == null) {
      before = Cluster.of(fresh(databases), directory);
    } else {
      before =
          existing.directory().toAbsolutePath().equals(directory.toAbsolutePath())
              ? existing
              : Cluster.of(existing.toJson(), directory);
    }
    document = before.toJson();
    placements = new Placements(before.machines(), directory);
  }

  /** One machine, or one for each shard. Their hardware is left to the documented defaults. */
  private static ObjectNode fresh(int databases) {
    ObjectNode document = Json.object().put("version", 1);
    ObjectNode machine = document.putArray("machines").addObject().put("name", "machine");
    if (databases > 1) {
      machine.put("count", databases);
    }
    return document;
  }

  /** The items of a list, for which one value may stand. */
  static Stream<JsonNode> items(JsonNode list) {
    return list.isArray()
        ? list.valueStream()
        : Stream.of(list).filter(one -> !one.isMissingNode() && !one.isNull());
  }

  /** A field as a list to add to. */
  static ArrayNode list(ObjectNode owner, String field) {
    if (!owner.path(field).isArray()) {
      owner.set(field, Json.array(items(owner.path(field)).toList(), item -> item));
    }
    return (ArrayNode) owner.get(field);
  }

  private static boolean isNamed(JsonNode name, String wanted) {
    return Names.fold(name.asText())
        .replaceFirst("^public\\.", "")
        .equals(Names.fold(wanted).replaceFirst("^public\\.", ""));
  }

  private static Optional<ObjectNode> named(JsonNode list, String name) {
    String folded = Names.fold(name);
    return items(list)
        .filter(item -> Names.fold(item.path("name").asText()).equals(folded))
        .map(ObjectNode.class::cast)
        .findFirst();
  }

  static Optional<ObjectNode> column(ObjectNode table, String name) {
    return named(table.path("columns"), name);
  }

  Optional<ObjectNode> find(String table) {
    return named(document.path("tables"), table);
  }

  ObjectNode table(String name) {
    return find(name).orElseThrow();
  }

  List<String> tableNames() {
    return items(document.path("tables")).map(table -> table.get("name").asText()).toList();
  }

  /** Whether this analysis has added the table. */
  boolean isNew(String table) {
    return before.tables().stream().noneMatch(old -> old.name().equalsIgnoreCase(table));
  }

  Optional<ObjectNode> view(String name) {
    return named(document.path("views"), name);
  }

  ObjectNode addView(String name) {
    return list(document, "views").addObject().put("name", name);
  }

  /** Takes the table or view of this name out of the state. */
  void remove(String name) {
    for (String field : List.of("tables", "views")) {
      named(document.path(field), name)
          .ifPresent(
              json -> {
                if (list(document, field).removeIf(item -> item == json).isEmpty()) {
                  document.remove(field);
                }
              });
    }
  }

  /** The names of a table's columns so far. */
  List<String> columnsOf(String table) {
    return columnNames(table, column -> true);
  }

  /** The names of those columns whose types do not follow the data. */
  List<String> ownColumns(String table) {
    return columnNames(table, column -> !Guesses.stands(column));
  }

  private List<String> columnNames(String table, Predicate<JsonNode> test) {
    return find(table).stream()
        .flatMap(json -> items(json.path("columns")))
        .filter(test)
        .map(column -> column.get("name").asText())
        .toList();
  }

  /** Adds a table, or what the state lacks of it. */
  void declare(Declaration declaration) {
    ObjectNode table =
        find(declaration.name)
            .orElseGet(() -> list(document, "tables").addObject().put("name", declaration.name));
    for (Declaration.Field field :
        keepIf(declaration.columns, field -> column(table, field.name()).isEmpty())) {
      ObjectNode column = list(table, "columns").addObject().put("name", field.name());
      Guesses.follow(table, column, field.type(), declaration.origin);
      if (!field.nullable()) {
        column.put("nullable", false);
      }
    }
    retype(declaration.name, declaration);
    if (!table.has("primaryKey") && !declaration.primaryKey.isEmpty()) {
      table.set("primaryKey", Json.array(declaration.primaryKey, Json::value));
    }
    if (!table.has("foreignKeys")) {
      withForeignKeys.add(declaration);
    }
    declaration.otherIndexes.forEach(index -> otherIndexes.put(declaration.name, index));
    if (!declaration.sources.isEmpty()) {
      if (!sourced.add(Names.fold(declaration.name))) {
        throw new InvalidInputException(
            "two sources hold a table named \""
                + declaration.name
                + "\"; analyze only one of them");
      }
      placements.place(table, declaration.sources);
    }
  }

  /** Lets a table's guessed types and indexes follow a source, and adds no column. */
  void retype(String name, Declaration declaration) {
    ObjectNode table = table(name);
    declared.add(Names.fold(name));
    if (!hasNewIndexes(name) && FoundIndexes.follow(table, declaration)) {
      newlyIndexed.add(Names.fold(name));
    }
    boolean seesPartitions =
        declaration.origin != Declaration.Origin.SCRIPT && !declaration.columns.isEmpty();
    if (seesPartitions || !declaration.partitions.isEmpty()) {
      // Like statistics, they are found anew.
      table.remove("partitions");
      partitions.put(Names.fold(name), declaration.partitions);
    }
    for (Declaration.Field field : declaration.columns) {
      column(table, field.name())
          .ifPresent(column -> Guesses.follow(table, column, field.type(), declaration.origin));
    }
  }

  /** Those that a database or a script has declared. */
  List<ObjectNode> partitionsOf(String table) {
    return partitions.getOrDefault(Names.fold(table), List.of());
  }

  /** Whether this analysis has written the table's indexes, and so answers for them. */
  boolean hasNewIndexes(String table) {
    return newlyIndexed.contains(Names.fold(table));
  }

  /** Whether a source has spoken of the table. */
  boolean isDeclared(String table) {
    return declared.contains(Names.fold(table));
  }

  /** The sources that the state already has for a table. */
  List<ObjectNode> sourcesOf(String name) {
    return find(name).map(Placements::sourcesOf).orElse(List.of());
  }

  boolean hasOwnShards(String table) {
    return find(table).filter(placements::hasOwnShards).isPresent();
  }

  /** A source with the options that the user gave it, if the state already names that place. */
  ObjectNode asWritten(String table, ObjectNode source) {
    return placements.asWritten(find(table).orElseGet(Json::object), source);
  }

  /** Adds the foreign keys, now that it is known which tables there are. */
  void finishDeclaring(Consumer<String> notes) {
    otherIndexes
        .asMap()
        .forEach(
            (table, names) ->
                notes.accept(
                    "table "
                        + table
                        + ": left out the indexes that are partial or not on whole columns: "
                        + String.join(", ", names)));
    for (Declaration declaration : withForeignKeys) {
      ArrayNode keys = Json.array(List.<JsonNode>of(), key -> key);
      for (Declaration.Reference reference : declaration.foreignKeys) {
        if (find(reference.table()).isEmpty()) {
          notes.accept(
              "table "
                  + declaration.name
                  + ": left out a foreign key to the unknown table "
                  + reference.table());
          continue;
        }
        ObjectNode target =
            keys.addObject()
                .<ObjectNode>set("columns", Json.array(reference.columns(), Json::value))
                .putObject("references")
                .put("table", reference.table());
        if (!reference.referenced().isEmpty()) {
          target.set("columns", Json.array(reference.referenced(), Json::value));
        }
      }
      if (!keys.isEmpty()) {
        table(declaration.name).putIfAbsent("foreignKeys", keys);
      }
    }
  }

  /** The "references" of each foreign key to a table. */
  List<ObjectNode> referencesTo(String table) {
    String withoutSchema = table.substring(table.lastIndexOf('.') + 1);
    return items(document.path("tables"))
        .flatMap(json -> items(json.path("foreignKeys")))
        .map(key -> (ObjectNode) key.get("references"))
        .filter(
            reference ->
                isNamed(reference.get("table"), table)
                    || (isNamed(reference.get("table"), withoutSchema)
                        && find(withoutSchema).isEmpty()))
        .toList();
  }

  /** Puts a table's fields into the order in which they are best read. */
  void tidy(String name) {
    ObjectNode table = table(name);
    for (String field : ClusterTable.JSON_FIELDS) {
      if (table.has(field)) {
        table.set(field, table.remove(field));
      }
    }
  }

  Cluster toCluster() {
    return before.withState(document);
  }
}
