package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.cluster.Machine;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes into a table's JSON where its rows are. */
final class Placements {
  private static final String COPIES = "copies";

  private final List<Machine> machines;
  private final Path directory;

  Placements(List<Machine> machines, Path directory) {
    this.machines = machines;
    this.directory = directory;
  }

  static boolean isRandom(JsonNode placement) {
    return placement.path("type").asText("random").equalsIgnoreCase("random");
  }

  static List<ObjectNode> sourcesOf(ObjectNode table) {
    return Stream.concat(Stream.of(table), table.path("placement").path("shards").valueStream())
        .filter(owner -> owner.hasNonNull("source"))
        .map(owner -> (ObjectNode) owner.get("source"))
        .toList();
  }

  /** A source with the options that the user gave it, if the table already names that place. */
  ObjectNode asWritten(ObjectNode table, ObjectNode source) {
    ObjectNode merged =
        at(sourcesOf(table), source).map(ObjectNode::deepCopy).orElseGet(Json::object);
    ObjectNode given = source.deepCopy();
    if (merged.has("path")) {
      given.remove("path");
    }
    return merged.setAll(given);
  }

  private Optional<ObjectNode> at(List<ObjectNode> sources, ObjectNode place) {
    return sources.stream().filter(source -> location(source).equals(location(place))).findFirst();
  }

  private Object location(ObjectNode source) {
    return source.has("path")
        ? directory.resolve(source.get("path").asText()).normalize()
        : source.path("url");
  }

  /** Points a table at the sources that were named: its one source, its shards or its copies. */
  void place(ObjectNode table, List<ObjectNode> found) {
    List<ObjectNode> written = sourcesOf(table);
    List<ObjectNode> sources = mapAll(found, source -> asWritten(table, source));
    JsonNode placement = table.path("placement");
    JsonNode shards = placement.path("shards");
    boolean listsSources = shards.path(0).has("source");
    if (sources.size() == 1 && !listsSources) {
      table.set("source", sources.get(0));
    } else if (sources.size() == 1 && isDealt(placement)) {
      table.remove("placement");
      table.set("source", sources.get(0));
    } else if (listsSources
        && Set.copyOf(mapAll(written, this::location))
            .equals(Set.copyOf(mapAll(found, this::location)))) {
      // In whatever order they were named, each shard keeps its own.
      written.forEach(source -> source.setAll(at(sources, source).orElseThrow()));
    } else if (placement.path("type").asText().equalsIgnoreCase("replicated")
        && sources.get(0).has("url")) {
      ObjectNode first =
          written.stream()
              .flatMap(own -> at(sources, own).stream())
              .findFirst()
              .orElse(sources.get(0));
      ((ObjectNode) (listsSources ? shards.get(0) : table))
          .set("source", withCopies(first, sources));
    } else if (placement.isMissingNode()
        || (shards.size() != sources.size() && isDealt(placement))) {
      divide(table, sources, machines);
    } else if (shards.isArray()
        && shards.size() == sources.size()
        && (!listsSources || isRandom(placement))) {
      table.remove("source");
      for (int i = 0; i < sources.size(); i++) {
        ((ObjectNode) shards.get(i)).set("source", sources.get(i));
      }
    } else {
      throw new InvalidInputException(
              "its placement does not list these "
                  + sources.size()
                  + " sources as its shards; list them, or remove the placement")
          .at("table " + table.get("name").asText());
    }
  }

  /** Makes each source a shard, on the next of the machines. */
  static void divide(ObjectNode table, List<ObjectNode> sources, List<Machine> on) {
    table.remove("source");
    ObjectNode placement = table.putObject("placement").put("type", "random");
    if (sources.get(0).has("url")) {
      Guesses.put(placement, "random");
    }
    ArrayNode listed = placement.putArray("shards");
    for (ObjectNode source : sources) {
      ObjectNode shard = listed.addObject();
      shard.putArray("on").add(on.get((listed.size() - 1) % on.size()).name());
      shard.set("source", source);
    }
  }

  /** Makes the shards of a table the copies of one. */
  void replicate(ObjectNode table, TableParts parts) {
    List<Machine> on =
        parts.table.placement().shards().stream()
            .flatMap(shard -> shard.copies().stream())
            .distinct()
            .toList();
    ObjectNode placement = Guesses.put(table.putObject("placement"), "replicated");
    if (!on.equals(machines)) {
      placement.set("on", Json.array(on, machine -> Json.value(machine.name())));
    }
    table.set("source", withCopies(parts.json().get(0), parts.json()));
  }

  /** A copy differs from its source only in the URL, so it is a database of the same kind. */
  private static ObjectNode withCopies(ObjectNode source, List<ObjectNode> all) {
    List<JsonNode> others =
        keepIf(
            mapAll(all, other -> other.get("url")),
            url -> !url.equals(source.get("url")) && isDuckDb(url) == isDuckDb(source.get("url")));
    List<JsonNode> listed = StateDraft.items(source.path(COPIES)).toList();
    return Set.copyOf(listed).equals(Set.copyOf(others))
        ? source.deepCopy()
        : source.deepCopy().set(COPIES, Json.array(others, url -> url));
  }

  private static boolean isDuckDb(JsonNode url) {
    return url.asText().startsWith(Databases.DUCKDB);
  }

  /** The source and each of its copies, as a source of its own. */
  static List<ObjectNode> copiesOf(ObjectNode source) {
    ObjectNode alone = source.deepCopy().without(COPIES);
    return concat(
        List.of(alone),
        StateDraft.items(source.path(COPIES))
            .map(url -> alone.deepCopy().<ObjectNode>set("url", url))
            .toList());
  }

  /** Whether a table's shards are listed, and say more than those that are written here. */
  boolean hasOwnShards(ObjectNode table) {
    JsonNode placement = table.path("placement");
    return !table.has("source") && placement.path("shards").isArray() && !isDealt(placement);
  }

  /** Whether an analysis made these shards, even one that did not yet say so. */
  boolean isGuessed(JsonNode placement) {
    return placement.has(Guesses.FIELD)
        ? Guesses.stands(placement)
        : isDealt(placement)
            && placement.get("shards").valueStream().allMatch(shard -> shard.has("rows"));
  }

  /** Whether a list of shards says no more than one that is written here. */
  private boolean isDealt(JsonNode placement) {
    JsonNode shards = placement.path("shards");
    return isRandom(placement)
        && shards.isArray()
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
}
