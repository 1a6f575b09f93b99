package dev.shardplan.cluster;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.hash.Hashing;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.JsonInput;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The statistics that come from single rows, and so are kept apart from the state. They refine a
 * column only while the state says of it what it said when they were gathered: an edit, or a
 * refresh by someone else, wins over them.
 */
final class PrivateStatistics {
  static final PrivateStatistics NONE = new PrivateStatistics(ImmutableMap.of());

  private static final int VERSION = 1;

  /** By the table's folded name, its entry in the private file. */
  private final ImmutableMap<String, JsonNode> entries;

  private PrivateStatistics(Map<String, JsonNode> entries) {
    this.entries = ImmutableMap.copyOf(entries);
  }

  static PrivateStatistics read(JsonInput file) {
    file.checkVersion(VERSION);
    Map<String, JsonNode> entries = new LinkedHashMap<>();
    file.list("tables").forEach(entry -> entries.put(nameOf(entry.node()), entry.node()));
    return new PrivateStatistics(entries);
  }

  /** These, with others for some of the state's tables, which are given by their folded names. */
  PrivateStatistics with(JsonNode state, Map<String, JsonNode> others) {
    Map<String, JsonNode> changed = new LinkedHashMap<>(entries);
    for (JsonNode table : items(state, "tables")) {
      JsonNode statistics = others.get(nameOf(table));
      if (statistics != null) {
        changed.put(nameOf(table), entry(table, statistics.deepCopy()));
      }
    }
    return new PrivateStatistics(changed);
  }

  /** The private file of a state, unless nothing fits it. */
  Optional<ObjectNode> toJson(JsonNode state) {
    ObjectNode file = Json.object().put("version", VERSION);
    for (JsonNode table : items(state, "tables")) {
      ObjectNode fitting = fitting(table);
      if (!fitting.isEmpty()) {
        file.withArrayProperty("tables").add(entry(table, fitting));
      }
    }
    return Optional.of(file).filter(unused -> file.has("tables"));
  }

  private static ObjectNode entry(JsonNode table, ObjectNode statistics) {
    ObjectNode entry = Json.object().set("name", table.get("name"));
    entry.set("refines", fingerprints(table));
    return entry.setAll(statistics);
  }

  boolean isEmpty() {
    return entries.isEmpty();
  }

  /** The columns, sample and partitions that still fit a table of the state. */
  ObjectNode fitting(JsonNode table) {
    ObjectNode fitting = Json.object();
    JsonNode entry = entries.get(nameOf(table));
    if (entry == null) {
      return fitting;
    }
    ObjectNode now = fingerprints(table);
    Predicate<JsonNode> fits =
        column -> {
          String name = Names.fold(column.asText());
          return entry.path("refines").path(name).equals(now.get(name));
        };
    items(entry, "columns").stream()
        .filter(column -> fits.test(column.path("name")))
        .forEach(column -> fitting.withArrayProperty("columns").add(column));
    if (entry.get("sample") instanceof ObjectNode sample && !table.hasNonNull("sample")) {
      narrowed(sample, fits).ifPresent(kept -> fitting.set("sample", kept));
    }
    if (entry.get("partitions") instanceof ArrayNode partitions
        && !table.hasNonNull("partitions")
        && partitions
            .valueStream()
            .flatMap(partition -> partition.path("where").propertyStream())
            .allMatch(column -> fits.test(Json.value(column.getKey())))) {
      fitting.set("partitions", partitions);
    }
    return fitting;
  }

  /** The sample without the values and matches of the columns that no longer fit. */
  private static Optional<ObjectNode> narrowed(ObjectNode sample, Predicate<JsonNode> fits) {
    List<JsonNode> columns = items(sample, "columns");
    List<JsonNode> matches = items(sample, "matches");
    if (columns.stream().allMatch(fits)
        && matches.stream().allMatch(match -> fits.test(match.path("column")))) {
      return Optional.of(sample);
    }
    ObjectNode kept = Json.object();
    ImmutableList.Builder<Integer> positions = ImmutableList.<Integer>builder().add(0);
    kept.putArray("columns");
    for (int i = 0; i < columns.size(); i++) {
      if (fits.test(columns.get(i))) {
        kept.withArrayProperty("columns").add(columns.get(i));
        positions.add(1 + i);
      }
    }
    for (int i = 0; i < matches.size(); i++) {
      if (fits.test(matches.get(i).path("column"))) {
        kept.withArrayProperty("matches").add(matches.get(i));
        positions.add(1 + columns.size() + i);
      }
    }
    List<Integer> cells = positions.build();
    kept.set("rows", Json.array(items(sample, "rows"), row -> Json.array(cells, row::path)));
    return Optional.of(kept).filter(unused -> cells.size() > 1);
  }

  private static ObjectNode fingerprints(JsonNode table) {
    ObjectNode fingerprints = Json.object();
    for (JsonNode column : items(table, "columns")) {
      String said =
          Stream.concat(Stream.of("type"), ColumnReader.VALUE_FIELDS.stream())
              .map(field -> meaning(column.path(field)))
              .collect(joining(";"));
      fingerprints.put(
          nameOf(column),
          Hashing.farmHashFingerprint64().hashString(said, StandardCharsets.UTF_8).toString());
    }
    return fingerprints;
  }

  /** A text that stays the same when a formatter sorts the fields or respells the numbers. */
  private static String meaning(JsonNode json) {
    if (json.isContainerNode()) {
      Stream<String> parts = json.valueStream().map(PrivateStatistics::meaning);
      return (json.isObject() ? parts.sorted() : parts).collect(joining(",", "[", "]"));
    }
    // Adding zero drops the sign of a zero, which a parsed number has lost.
    return json.isNumber()
        ? Double.toString(Double.parseDouble(json.asText()) + 0.0)
        : json.asText();
  }

  private static List<JsonNode> items(JsonNode owner, String field) {
    return JsonInput.of(owner, InvalidClusterException::new).list(field).stream()
        .map(JsonInput::node)
        .toList();
  }

  private static String nameOf(JsonNode named) {
    return Names.fold(named.path("name").asText());
  }
}
