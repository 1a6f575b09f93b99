package dev.shardplan.embedded;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import com.google.common.primitives.Ints;
import dev.shardplan.algebra.InvalidPlanException;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.physical.Sink;
import dev.shardplan.algebra.type.RowHash;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The table that a named {@link Sink.Store} makes of the rows on its machines. */
final class NewTable {
  private final String name;
  private final Sink.Store store;
  private final List<LogicalPlan.Output> outputs;
  private final int[] machines;
  private final UnaryOperator<@Nullable Object[]> values;
  private final UnaryOperator<@Nullable Object[]> key;

  /** The rows of each shard or, if they are replicated, of each copy. */
  private final List<List<List<@Nullable Object>>> parts;

  NewTable(Plan plan, Cluster cluster) {
    PhysicalNode root = plan.result().root();
    store = (Sink.Store) root.operator();
    name = requireNonNull(store.table());
    if (cluster.table(name).isPresent() || cluster.view(name).isPresent()) {
      throw new InvalidPlanException("there is already a table or a view \"" + name + "\"");
    }
    outputs = plan.outputs();
    machines = new Machines(cluster.machines()).numbers(store.shards());
    Layout input = Layout.of(root.input());
    values = input.copying(mapAll(outputs, LogicalPlan.Output::column));
    key = input.copying(store.key());
    parts = mapAll(store.shards(), machine -> new ArrayList<>());
  }

  String name() {
    return name;
  }

  void receive(Row row) {
    int part =
        store.key().isEmpty()
            ? Ints.indexOf(machines, row.machine())
            : RowHash.bucket(Arrays.asList(key.apply(row.values())), machines.length);
    if (machines[part] != row.machine()) {
      throw new InvalidPlanException("a row does not reach its shard")
          .at("table " + name + ", shard " + part);
    }
    parts.get(part).add(Arrays.asList(values.apply(row.values())));
  }

  long rowsWritten() {
    return shards().stream().mapToLong(List::size).sum();
  }

  private List<List<List<@Nullable Object>>> shards() {
    return store.replicated() ? parts.subList(0, 1) : parts;
  }

  Cluster addTo(Cluster cluster) {
    List<Type> types = mapAll(outputs, output -> output.column().type());
    if (store.replicated()
        && !Iterables.all(parts, copy -> StoredRows.areSame(copy, parts.get(0), types))) {
      throw new InvalidPlanException("the plan leaves the copies different").at("table " + name);
    }
    ObjectNode json = Json.object().put("name", name);
    json.set(
        "columns",
        Json.array(
            outputs,
            output ->
                Json.object()
                    .put("name", output.name())
                    .put("type", output.column().type().toString())));
    json.set("placement", placement());
    return InlineState.withTable(cluster, json, types, shards());
  }

  private ObjectNode placement() {
    List<List<String>> holders =
        store.replicated() ? List.of(store.shards()) : mapAll(store.shards(), List::of);
    List<Column> columns = mapAll(outputs, LogicalPlan.Output::column);
    ObjectNode json = Json.typed(store.replicated() ? "replicated" : "random");
    if (!store.key().isEmpty() && columns.containsAll(store.key())) {
      json.put("type", "hash")
          .set(
              "columns",
              Json.array(
                  store.key(), column -> Json.value(outputs.get(columns.indexOf(column)).name())));
    }
    return json.set("shards", Json.array(holders, InlineState::shardOn));
  }
}
