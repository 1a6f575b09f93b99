package dev.shardplan.cluster;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Placement.Kind;
import dev.shardplan.cluster.Placement.Shard;
import dev.shardplan.cluster.adapter.Adapters;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads placements. Tables that are laid out alike share one list of shards. */
final class PlacementReader {
  private static final int MOST_SHARD_COPIES = 1_000_000;

  private final MachineReader machines;
  private final Adapters adapters;
  private final ZoneId storedZone;
  private final Map<List<Machine>, Map<List<Integer>, ImmutableList<Shard>>> layouts =
      new IdentityHashMap<>();

  PlacementReader(MachineReader machines, Adapters adapters, ZoneId storedZone) {
    this.adapters = adapters;
    this.storedZone = storedZone;
    this.machines = machines;
  }

  /** Tables may be loaded by several threads, and share the machines and layouts. */
  synchronized Placement read(
      JsonInput table, List<TableColumn> columns, Function<JsonInput, Source> sources) {
    JsonInput json =
        table
            .optional("placement")
            .orElse(JsonInput.of(Json.object(), InvalidClusterException::new));
    json.allowing(
        "type",
        "columns",
        "function",
        "expression",
        "bounds",
        "values",
        "default",
        "shards",
        "on",
        "replicas",
        "guessed",
        "confirmed");
    json.optional("guessed").ifPresent(JsonInput::text);
    Kind kind =
        json.optional("type").map(type -> type.choice("placement", Kind.class)).orElse(Kind.RANDOM);
    boolean isKeyed = kind == Kind.HASH || kind == Kind.RANGE || kind == Kind.LIST;
    refuseUnless(isKeyed, json, "columns", kind);
    refuseUnless(kind == Kind.HASH, json, "function", kind);
    refuseUnless(kind == Kind.HASH, json, "expression", kind);
    refuseUnless(kind == Kind.RANGE, json, "bounds", kind);
    refuseUnless(kind == Kind.LIST, json, "values", kind);
    refuseUnless(kind == Kind.LIST, json, "default", kind);
    refuseUnless(kind != Kind.REPLICATED, json, "replicas", kind);
    ImmutableList<Integer> key =
        isKeyed ? ColumnReader.key(json.get("columns"), columns) : ImmutableList.of();
    List<TableColumn> keyColumns = mapAll(key, columns::get);
    ImmutableList<ImmutableList<Object>> bounds =
        kind == Kind.RANGE ? bounds(json.get("bounds"), keyColumns) : ImmutableList.of();
    ListLocator lists = kind == Kind.LIST ? ListLocator.read(json, keyColumns) : null;
    OptionalInt implied =
        switch (kind) {
          case RANGE -> OptionalInt.of(bounds.size() + 1);
          case LIST -> OptionalInt.of(requireNonNull(lists).shards());
          case SINGLE, REPLICATED -> OptionalInt.of(1);
          case HASH, RANDOM -> OptionalInt.empty();
        };
    ImmutableList<Shard> shards =
        json.node().path("shards").isArray() ? listed(json, sources) : counted(json, kind, implied);
    int expected = implied.orElse(Math.max(1, shards.size()));
    if (shards.size() != expected) {
      throw json.get("shards")
          .error(
              "this "
                  + Names.of(kind)
                  + " placement has "
                  + expected
                  + (expected == 1 ? " shard, not " : " shards, not ")
                  + shards.size());
    }
    return new Placement(
        kind,
        key,
        json.optional("function")
            .or(() -> json.optional("expression"))
            .map(JsonInput::name)
            .orElse(null),
        bounds,
        shards,
        lists != null ? lists : hashLocator(json, keyColumns, shards.size()));
  }

  private @Nullable ShardLocator hashLocator(JsonInput json, List<TableColumn> key, int shards) {
    if (json.has("expression")) {
      if (json.has("function")) {
        throw json.error("give \"function\" or \"expression\", not both");
      }
      return ExpressionLocator.read(json.get("expression"), key, shards, storedZone);
    }
    return json.optional("function")
        .flatMap(name -> adapters.shardFunction(name.name()))
        .map(function -> FunctionLocator.of(function, key, shards, json.get("function")))
        .orElse(null);
  }

  private static void refuseUnless(boolean applies, JsonInput json, String field, Kind kind) {
    if (!applies && json.has(field)) {
      throw json.get(field).error("a " + Names.of(kind) + " placement takes no \"" + field + "\"");
    }
  }

  private static ImmutableList<ImmutableList<Object>> bounds(
      JsonInput json, List<TableColumn> columns) {
    columns.forEach(column -> ColumnReader.checkKey(column, Type::isOrdered, "order", json));
    List<Type> types = mapAll(columns, TableColumn::type);
    // The list that one nested value is written as is no list of a key's values.
    boolean isOneList = types.size() == 1 && types.get(0).isNested();
    List<ImmutableList<Object>> bounds = new ArrayList<>();
    for (JsonInput bound : json.items()) {
      List<JsonInput> parts = isOneList ? List.of(bound) : bound.items();
      if (parts.size() != types.size()) {
        throw bound.error("expected a value for each of the " + types.size() + " key columns");
      }
      ImmutableList<Object> key =
          IntStream.range(0, parts.size())
              .mapToObj(i -> ColumnReader.exactValue(parts.get(i), types.get(i)))
              .collect(toImmutableList());
      if (!bounds.isEmpty() && Placement.compareKeys(key, bounds.get(bounds.size() - 1)) <= 0) {
        throw bound.error("bounds must ascend");
      }
      bounds.add(key);
    }
    return ImmutableList.copyOf(bounds);
  }

  private ImmutableList<Shard> listed(JsonInput json, Function<JsonInput, Source> sources) {
    if (json.has("on") || json.has("replicas")) {
      throw json.error(
          "where shards are listed, each has its own \"on\", and the placement has no \"on\" or \"replicas\"");
    }
    return mapAll(
        json.list("shards"),
        shard -> {
          shard.allowing("on", "rows", "source").get("on");
          return new Shard(
              machines.on(shard),
              ColumnReader.amount(shard, "rows"),
              shard.optional("source").map(sources).orElse(null));
        });
  }

  private ImmutableList<Shard> counted(JsonInput json, Kind kind, OptionalInt implied) {
    ImmutableList<Machine> on = machines.on(json);
    int usual = implied.orElse(on.size());
    int count =
        json.optional("shards").map(shards -> shards.integer(1, MOST_SHARD_COPIES)).orElse(usual);
    int copies =
        kind == Kind.REPLICATED
            ? on.size()
            : json.optional("replicas").map(replicas -> replicas.integer(1, on.size())).orElse(1);
    if ((long) count * copies > MOST_SHARD_COPIES) {
      throw json.error("a table has at most " + MOST_SHARD_COPIES + " copies of shards");
    }
    return layouts
        .computeIfAbsent(on, unused -> new HashMap<>())
        .computeIfAbsent(
            List.of(count, copies),
            unused -> {
              machines.mention((long) count * copies, json);
              return dealt(count, copies, on);
            });
  }

  private static ImmutableList<Shard> dealt(int count, int copies, List<Machine> on) {
    return IntStream.range(0, count)
        .mapToObj(
            shard ->
                new Shard(
                    IntStream.range(0, copies)
                        .mapToObj(copy -> on.get((shard + copy) % on.size()))
                        .collect(toImmutableList()),
                    OptionalDouble.empty(),
                    null))
        .collect(toImmutableList());
  }
}
