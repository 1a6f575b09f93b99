package dev.shardplan.embedded;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.InvalidClusterException;
import dev.shardplan.cluster.Machine;
import dev.shardplan.cluster.Source;
import dev.shardplan.cluster.TableColumn;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Puts rows into a cluster's state, as an inline source for each shard. So a row stays in the shard
 * that it was written to, and the new cluster is a snapshot that any executor can read.
 */
final class InlineState {
  private static final String INLINE = "inline";

  private InlineState() {}

  static void requireInline(Cluster cluster, ClusterTable table) {
    for (int shard = 0; shard < table.shardCount(); shard++) {
      String type = table.sourceOf(shard).map(Source::type).orElse(null);
      if (!INLINE.equals(type)) {
        throw refusal(
            table.name(), type == null ? "it has no source" : "its source is of the type " + type);
      }
    }
    if (find(cluster.toJson(), table).isEmpty()) {
      throw refusal(table.name(), "a schema supplies it");
    }
  }

  private static UnsupportedQueryException refusal(String table, String reason) {
    return new UnsupportedQueryException(
        "only inline tables are written, and only in memory, so a write to %s (%s)"
            .formatted(table, reason));
  }

  private static Optional<ObjectNode> find(ObjectNode state, ClusterTable table) {
    return JsonInput.of(state, InvalidClusterException::new).list("tables").stream()
        .filter(json -> Names.same(json.get("name").name(), table.name()))
        .map(json -> (ObjectNode) json.node())
        .findFirst();
  }

  static Cluster withEmptyTables(Cluster cluster) {
    List<ClusterTable> empty =
        keepIf(
            cluster.tables(),
            table ->
                IntStream.range(0, table.shardCount())
                    .allMatch(shard -> table.sourceOf(shard).isEmpty()));
    if (empty.isEmpty()) {
      return cluster;
    }
    ObjectNode state = cluster.toJson();
    for (ClusterTable table : empty) {
      find(state, table).ifPresent(json -> json.set("source", source(List.of(), List.of())));
    }
    return cluster.withState(state);
  }

  static Cluster withRows(
      Cluster cluster, ClusterTable table, List<List<List<@Nullable Object>>> shards) {
    ObjectNode state = cluster.toJson();
    ObjectNode json = find(state, table).orElseThrow();
    json.remove("source");
    ObjectNode placement =
        json.hasNonNull("placement")
            ? (ObjectNode) json.get("placement")
            : json.putObject("placement");
    if (!placement.path("shards").isArray()) {
      placement
          .remove(List.of("on", "replicas"))
          .set(
              "shards",
              Json.array(
                  table.placement().shards(),
                  shard -> shardOn(mapAll(shard.copies(), Machine::name))));
    }
    return filled(cluster, state, json, mapAll(table.columns(), TableColumn::type), shards);
  }

  /** The table's placement lists its shards. */
  static Cluster withTable(
      Cluster cluster,
      ObjectNode json,
      List<Type> types,
      List<List<List<@Nullable Object>>> shards) {
    ObjectNode state = cluster.toJson();
    List<JsonInput> earlier = JsonInput.of(state, InvalidClusterException::new).list("tables");
    state.set("tables", Json.array(earlier, JsonInput::node).add(json));
    return filled(cluster, state, json, types, shards);
  }

  static ObjectNode shardOn(List<String> machines) {
    return Json.object().set("on", Json.array(machines, Json::value));
  }

  private static Cluster filled(
      Cluster cluster,
      ObjectNode state,
      ObjectNode table,
      List<Type> types,
      List<List<List<@Nullable Object>>> shards) {
    for (int shard = 0; shard < shards.size(); shard++) {
      ((ObjectNode) table.get("placement").get("shards").get(shard))
          .set("source", source(shards.get(shard), types));
    }
    Cluster next = cluster.withState(state);
    // An opaque value may have no text that gives it back.
    ClusterTable stored = next.table(table.get("name").asText()).orElseThrow();
    for (int shard = 0; shard < shards.size(); shard++) {
      if (!StoredRows.areSame(shards.get(shard), StoredRows.ofShard(next, stored, shard), types)) {
        throw refusal(stored.name(), "a value cannot be kept inline");
      }
    }
    return next;
  }

  private static ObjectNode source(List<List<@Nullable Object>> rows, List<Type> types) {
    List<Integer> positions = IntStream.range(0, types.size()).boxed().toList();
    return Json.typed(INLINE)
        .set(
            "rows",
            Json.array(
                rows, row -> Json.array(positions, i -> Json.value(row.get(i), types.get(i)))));
  }
}
