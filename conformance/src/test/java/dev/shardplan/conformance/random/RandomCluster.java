package dev.shardplan.conformance.random;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.type.Values;
import dev.shardplan.cluster.Cluster;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Draws machines, placements and statistics for given tables. The statistics are mostly false. */
final class RandomCluster {
  private static final JsonMapper JSON = new JsonMapper();

  private final Dice dice;
  private final List<String> machines;
  private final boolean hasIndexes;

  private RandomCluster(Dice dice) {
    this.dice = dice;
    this.machines = IntStream.range(0, dice.between(1, 5)).mapToObj(i -> "m" + i).toList();
    this.hasIndexes = dice.oneIn(2);
  }

  static Cluster draw(List<RandomTable> tables, Dice dice) {
    return draw(tables, Trial.UTC, dice);
  }

  static Cluster draw(List<RandomTable> tables, String timeZone, Dice dice) {
    ObjectNode state = new RandomCluster(dice).state(tables);
    return Cluster.parse(
        Json.print(timeZone.equals(Trial.UTC) ? state : state.put("timeZone", timeZone)));
  }

  private ObjectNode state(List<RandomTable> tables) {
    ObjectNode state = Json.object();
    boolean hasZones = machines.size() > 1 && dice.oneIn(3);
    for (int i = 0; i < machines.size(); i++) {
      state
          .withArray("machines")
          .addObject()
          .put("name", machines.get(i))
          .put("cores", dice.oneOf(1, 4, 4, 64))
          .put("ram", dice.oneOf("4 KiB", "1 MiB", "16 GiB", "16 GiB", "1 TiB"))
          .put("zone", hasZones && i % 2 == 1 ? "far" : "near");
    }
    if (hasZones) {
      state
          .withArray("links")
          .addObject()
          .put("bandwidth", "10 Mbit/s")
          .put("latency", "50 ms")
          .putArray("between")
          .add("near")
          .add("far");
    }
    if (dice.oneIn(5)) {
      state
          .putObject("engine")
          .put(dice.oneOf("bloomFilters", "storedPartitioning", "skewJoins"), false)
          .putArray("buildLeft")
          .add("inner");
    }
    return state.set("tables", Json.array(tables, table -> table(table, tables)));
  }

  private ObjectNode table(RandomTable table, List<RandomTable> all) {
    ObjectNode json = Json.object().put("name", table.name());
    if (!dice.oneIn(4)) {
      json.put("rows", dice.oneOf(0L, 1L, 50L, 10_000L, 1_000_000L, 1_000_000L, 3_000_000_000L));
    }
    json.set("columns", Json.array(table.columns(), this::column));
    if (!table.primaryKey().isEmpty()) {
      json.set("primaryKey", JSON.valueToTree(table.primaryKey()));
    }
    for (RandomTable parent : all) {
      int position = dice.below(likelyKeys(table).size());
      if (table.canRefer(position, parent)) {
        json.withArray("foreignKeys")
            .addObject()
            .put("columns", table.columnNames().get(position))
            .putObject("references")
            .put("table", parent.name());
      }
    }
    if (hasIndexes) {
      json.set(
          "indexes", Json.array(dice.some(table.columns(), 1, 3), other -> index(table, other)));
      if (dice.oneIn(3) && !json.path("indexes").get(0).has("method")) {
        json.withObject("/indexes/0").put("clustered", true);
      }
    }
    json.set("placement", placement(table));
    return json.set(
        "source",
        Json.typed("inline").set("rows", Json.array(table.rows(), row -> row(table, row))));
  }

  /** It may be declared unique if the rows happen to make it so. */
  private JsonNode index(RandomTable table, RandomTable.Attribute other) {
    List<RandomTable.Attribute> columns =
        ImmutableSet.copyOf(
                concat(
                    dice.some(likelyKeys(table), 1, 1), dice.oneIn(2) ? List.of(other) : List.of()))
            .asList();
    List<RandomTable.Attribute> key = dice.oneIn(3) ? Lists.reverse(columns) : columns;
    ObjectNode json = Json.object();
    key.forEach(column -> json.withArray("columns").add(column.name()));
    return dice.oneIn(6)
        ? json.put("method", "hash")
        : json.put("unique", isUnique(table, key) && !dice.oneIn(4));
  }

  private static boolean isUnique(RandomTable table, List<RandomTable.Attribute> key) {
    Set<List<Object>> seen = new HashSet<>();
    for (List<Object> row : table.rows()) {
      List<Object> values = new ArrayList<>();
      for (RandomTable.Attribute column : key) {
        Object text = row.get(table.columns().indexOf(column));
        values.add(text == null ? null : Values.key(column.kind().type.fromText(text.toString())));
      }
      if (!values.contains(null) && !seen.add(values)) {
        return false;
      }
    }
    return true;
  }

  private static JsonNode row(RandomTable table, List<Object> row) {
    return Json.array(
        IntStream.range(0, row.size()).boxed().toList(),
        i -> value(table.columns().get(i).kind(), row.get(i)));
  }

  /** The leading columns, which queries join on most. */
  private static List<RandomTable.Attribute> likelyKeys(RandomTable table) {
    return keepIf(
        table.columns(),
        column -> table.columns().indexOf(column) < 2 || Kind.FEATURED.contains(column.kind()));
  }

  private ObjectNode column(RandomTable.Attribute column) {
    ObjectNode json =
        Json.object()
            .put("name", column.name())
            .put("type", column.type())
            .put("nullable", column.nullable());
    if (dice.oneIn(2)) {
      json.put("distinct", dice.oneOf(0, 1, 5, 1000, 100_000_000));
    }
    if (dice.oneIn(3)) {
      json.put("nullFraction", dice.oneOf(0.0, 0.3, 1.0));
    }
    if (dice.oneIn(3)) {
      List<JsonNode> ends = ascending(column.kind(), 2);
      json.set("min", ends.get(0));
      json.set("max", ends.get(ends.size() - 1));
    }
    if (dice.oneIn(5)) {
      json.withArray("mostCommon")
          .addObject()
          .put("fraction", dice.oneOf(0.01, 0.6, 1.0))
          .set("value", value(column.kind(), dice.pick(column.kind().values)));
    }
    return json;
  }

  private ObjectNode placement(RandomTable table) {
    String type =
        dice.oneOf(
            "hash",
            "hash",
            "hash",
            "hash",
            "range",
            "range",
            "list",
            "replicated",
            "single",
            "random");
    List<String> on = dice.oneIn(3) ? dice.some(machines, 1, machines.size()) : machines;
    ObjectNode json =
        Json.typed(type).set("on", JSON.valueToTree(type.equals("single") ? on.subList(0, 1) : on));
    if (type.equals("replicated") || type.equals("single")) {
      return json;
    }
    if (dice.oneIn(4)) {
      json.put("replicas", dice.between(1, on.size()));
    }
    List<RandomTable.Attribute> candidates = dice.oneIn(3) ? table.columns() : likelyKeys(table);
    if (type.equals("range")) {
      RandomTable.Attribute key = dice.pick(candidates);
      json.putArray("columns").add(key.name());
      return json.set("bounds", Json.array(ascending(key.kind(), 3), bound -> bound));
    }
    if (type.equals("list")) {
      RandomTable.Attribute key =
          dice.pick(keepIf(table.columns(), column -> !column.kind().type.isNested()));
      List<JsonNode> listed = ascending(key.kind(), 3);
      json.putArray("columns").add(key.name());
      listed.forEach(value -> json.withArray("values").addArray().add(value));
      return json.put("default", dice.between(0, listed.size()));
    }
    RandomTable.Attribute first = table.columns().get(dice.below(2));
    if (type.equals("hash") && first.kind() == Kind.WHOLE && dice.oneIn(3)) {
      json.put("shards", dice.oneOf(3, 4)).putArray("columns").add(first.name());
      return dice.oneIn(3)
          ? json.put("expression", "coalesce(%s, 7) / 2".formatted(first.name()))
          : json.put("function", dice.oneOf("postgresql-hash-partition", "spark-bucket"));
    }
    if (type.equals("hash")) {
      json.set(
          "columns",
          JSON.valueToTree(
              mapAll(dice.some(candidates, 1, dice.oneOf(1, 2)), RandomTable.Attribute::name)));
    }
    return dice.oneIn(2) ? json : json.put("shards", dice.between(1, 7));
  }

  private List<JsonNode> ascending(Kind kind, int most) {
    Set<Object> values = new TreeSet<>(kind.type::compare);
    dice.some(kind.values, 1, most).forEach(text -> values.add(kind.type.fromText(text)));
    return values.stream().map(value -> Json.value(value, kind.type)).toList();
  }

  private static JsonNode value(Kind kind, Object text) {
    return Json.value(text == null ? null : kind.type.fromText(text.toString()), kind.type);
  }
}
