package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.Immutables.keepIf;
import static dev.shardplan.algebra.Immutables.mapAll;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.Machine;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A cluster state in the making. What is already in it wins over what a source declares. */
final class StateDraft {
  private final ObjectNode document;
  private final Path directory;
  private final List<Machine> machines;
  private final Set<String> declared = new HashSet<>();
  private final Set<String> sourced = new HashSet<>();
  private final List<Declaration> withForeignKeys = new ArrayList<>();

  StateDraft(@Nullable Cluster existing, Path directory, int databases) {
    this.directory = directory;
    document = existing == null ? fresh(databases) : existing.toJson();
    machines = toCluster().machines();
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

  private static Optional<ObjectNode> named(JsonNode list, String name) {
    return list.valueStream()
        .filter(item -> Names.fold(item.path("name").asText()).equals(Names.fold(name)))
        .map(ObjectNode.class::cast)
        .findFirst();
  }

  Optional<ObjectNode> find(String table) {
    return named(document.path("tables"), table);
  }

  ObjectNode table(String name) {
    return find(name).orElseThrow();
  }

  /** The names of a table's columns so far. */
  List<String> columnsOf(String table) {
    return columnNames(table, column -> true);
  }

  /** The names of those columns whose types do not follow the data. */
  List<String> ownColumns(String table) {
    return columnNames(table, column -> !column.path("type").equals(column.path("guessed")));
  }

  private List<String> columnNames(String table, Predicate<JsonNode> test) {
    return find(table).stream()
        .flatMap(json -> json.path("columns").valueStream())
        .filter(test)
        .map(column -> column.get("name").asText())
        .toList();
  }

  void declare(Declaration declaration) {
    ObjectNode table =
        find(declaration.name)
            .orElseGet(
                () ->
                    document.withArrayProperty("tables").addObject().put("name", declaration.name));
    declared.add(Names.fold(declaration.name));
    ArrayNode columns = table.withArrayProperty("columns");
    List<String> known =
        mapAll(ImmutableList.copyOf(columns), column -> Names.fold(column.get("name").asText()));
    for (Declaration.Field field :
        keepIf(declaration.columns, field -> !known.contains(Names.fold(field.name())))) {
      ObjectNode column =
          columns.addObject().put("name", field.name()).put("type", field.type().toString());
      if (!field.nullable()) {
        column.put("nullable", false);
      }
    }
    if (!table.has("primaryKey") && !declaration.primaryKey.isEmpty()) {
      table.set("primaryKey", Json.array(declaration.primaryKey, Json::value));
    }
    if (!table.has("foreignKeys")) {
      withForeignKeys.add(declaration);
    }
    if (!declaration.sources.isEmpty()) {
      if (!sourced.add(Names.fold(declaration.name))) {
        throw new InvalidInputException(
            "two sources hold a table named \""
                + declaration.name
                + "\"; analyze only one of them");
      }
      place(table, declaration.sources);
    }
  }

  /** The sources that the state already has for a table. */
  List<ObjectNode> sourcesOf(String name) {
    return find(name)
        .map(
            table ->
                Stream.concat(
                        Stream.of(table), table.path("placement").path("shards").valueStream())
                    .filter(owner -> owner.has("source"))
                    .map(owner -> (ObjectNode) owner.get("source"))
                    .toList())
        .orElse(List.of());
  }

  /** A source with the options that the user gave it, if the state already names that place. */
  ObjectNode asWritten(String table, ObjectNode source) {
    ObjectNode merged =
        sourcesOf(table).stream()
            .filter(written -> location(written).equals(location(source)))
            .findFirst()
            .map(ObjectNode::deepCopy)
            .orElseGet(Json::object);
    ObjectNode given = source.deepCopy();
    if (merged.has("path")) {
      given.remove("path");
    }
    return merged.setAll(given);
  }

  private Object location(ObjectNode source) {
    return source.has("path")
        ? directory.resolve(source.get("path").asText()).normalize()
        : source.path("url");
  }

  private void place(ObjectNode table, List<ObjectNode> found) {
    String name = table.get("name").asText();
    List<ObjectNode> sources = mapAll(found, source -> asWritten(name, source));
    JsonNode placement = table.path("placement");
    JsonNode shards = placement.path("shards");
    if (sources.size() == 1 && !shards.path(0).has("source")) {
      table.set("source", sources.get(0));
    } else if (sources.size() == 1 && isOurs(placement)) {
      table.remove("placement");
      table.set("source", sources.get(0));
    } else if (shards.path(0).has("source")
        && Set.copyOf(mapAll(sourcesOf(name), this::location))
            .equals(Set.copyOf(mapAll(found, this::location)))) {
      // In whatever order they were named, each shard keeps its own.
      shards.forEach(
          shard ->
              sources.stream()
                  .filter(
                      source -> location(source).equals(location((ObjectNode) shard.get("source"))))
                  .forEach(source -> ((ObjectNode) shard).set("source", source)));
    } else if (placement.isMissingNode()
        || (shards.isArray() && shards.size() != sources.size() && isOurs(placement))) {
      table.remove("source");
      ArrayNode listed = table.putObject("placement").put("type", "random").putArray("shards");
      for (ObjectNode source : sources) {
        ObjectNode shard = listed.addObject();
        shard.putArray("on").add(machines.get((listed.size() - 1) % machines.size()).name());
        shard.set("source", source);
      }
    } else if (shards.isArray()
        && shards.size() == sources.size()
        && (!shards.path(0).has("source") || isRandom(placement))) {
      table.remove("source");
      for (int i = 0; i < sources.size(); i++) {
        ((ObjectNode) shards.get(i)).set("source", sources.get(i));
      }
    } else {
      throw new InvalidInputException(
              "its placement does not list these "
                  + sources.size()
                  + " sources as its shards; list them, or remove the placement")
          .at("table " + name);
    }
  }

  /** Whether a table's shards are listed, and say more than those that are written here. */
  boolean hasOwnShards(String table) {
    return find(table)
        .filter(json -> !json.has("source"))
        .map(json -> json.path("placement"))
        .filter(placement -> placement.path("shards").isArray() && !isOurs(placement))
        .isPresent();
  }

  private static boolean isRandom(JsonNode placement) {
    return placement.path("type").asText("random").equalsIgnoreCase("random");
  }

  /** Whether a list of shards says no more than one that is written here. */
  private boolean isOurs(JsonNode placement) {
    JsonNode shards = placement.get("shards");
    return isRandom(placement)
        && IntStream.range(0, shards.size())
            .allMatch(
                i ->
                    shards
                        .get(i)
                        .get("on")
                        .equals(
                            Json.array(
                                List.of(machines.get(i % machines.size()).name()), Json::value)));
  }

  /** Adds the foreign keys, now that it is known which tables there are. */
  Cluster finishDeclaring(Consumer<String> notes) {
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
    return toCluster();
  }

  /** Whether a table's rows can be read here, and a source named it or all are wanted. */
  boolean isToRefresh(ClusterTable table, boolean wantsAll) {
    return (wantsAll || declared.contains(Names.fold(table.name())))
        && !sourcesOf(table.name()).isEmpty()
        && IntStream.range(0, table.placement().shards().size())
            .allMatch(
                shard ->
                    table
                        .sourceOf(shard)
                        .filter(source -> Set.of("file", "jdbc").contains(source.type()))
                        .isPresent());
  }

  Cluster toCluster() {
    return Cluster.of(document, directory);
  }
}
