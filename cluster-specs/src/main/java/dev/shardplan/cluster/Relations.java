package dev.shardplan.cluster;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.catalog.View;
import dev.shardplan.algebra.json.Json;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A cluster's tables and views: those of its state, those that a loader gives when they are asked
 * for, and over both the tables whose statistics have changed since.
 *
 * @param stated each a {@link ClusterTable} or a {@link View}
 * @param read the loader's tables that have been read, by name
 * @param changed by name
 */
record Relations(
    TableReader reader,
    Namespace<Object> stated,
    @Nullable LoadedTables loaded,
    LoadOnce<ClusterTable> read,
    HashTrie<String, ClusterTable> changed) {
  static Relations of(TableReader reader, Namespace<Object> stated, @Nullable LoadedTables loaded) {
    return new Relations(reader, stated, loaded, new LoadOnce<>(), HashTrie.empty());
  }

  Optional<ClusterTable> table(String name) {
    Optional<Object> found = stated.find(name);
    return (found.isPresent() ? found.filter(ClusterTable.class::isInstance) : load(name))
        .map(table -> current((ClusterTable) table));
  }

  private Optional<ClusterTable> load(String name) {
    return Optional.ofNullable(loaded)
        .flatMap(tables -> tables.find(name))
        // The notes are about states of earlier releases, which no loader gives.
        .flatMap(
            table -> read.get(table.name(), () -> Optional.of(reader.read(table, note -> {}))));
  }

  private ClusterTable current(ClusterTable table) {
    return requireNonNullElse(changed.get(table.name()), table);
  }

  Optional<View> view(String name) {
    return stated.find(name).filter(View.class::isInstance).map(View.class::cast);
  }

  /** Loads all that are not loaded yet. */
  ImmutableList<ClusterTable> tables() {
    return concat(
        mapAll(statedTables(), this::current),
        loadersNames(true).stream()
            .flatMap(name -> table(name).stream())
            .distinct()
            .collect(toImmutableList()));
  }

  private ImmutableList<ClusterTable> statedTables() {
    return ImmutableList.copyOf(Iterables.filter(stated.all(), ClusterTable.class));
  }

  ImmutableList<View> views() {
    return ImmutableList.copyOf(Iterables.filter(stated.all(), View.class));
  }

  /** Those of the tables, with or without the ones that are not loaded yet. Loads none. */
  ImmutableList<String> tableNames(boolean withUnloaded) {
    return concat(mapAll(statedTables(), ClusterTable::name), loadersNames(withUnloaded));
  }

  private List<String> loadersNames(boolean withUnloaded) {
    if (loaded == null) {
      return List.of();
    }
    Set<String> seen = new HashSet<>();
    return keepIf(
        concat(withUnloaded ? loaded.listedNames() : List.of(), loaded.loadedNames()),
        name -> seen.add(Namespace.key(name)) && !stated.answersTo(name));
  }

  /** These, with the statistics of another description of one table. */
  Relations withStatistics(ClusterTable table, JsonNode json) {
    return new Relations(
        reader, stated, loaded, read, changed.with(table.name(), reader.restated(table, json)));
  }

  /** These, with the changes that were made to others of the same state. */
  Relations withChangesOf(Relations others) {
    Relations all = this;
    for (ClusterTable table : others.changed.values()) {
      all = all.withStatistics(table(table.name()).orElseThrow(), table.written().orElseThrow());
    }
    return all;
  }

  /** The state that these were read from, with the tables as they are now. */
  JsonNode writtenInto(JsonNode state) {
    if (loaded == null && changed.values().isEmpty()) {
      return state;
    }
    ObjectNode json = Json.object().setAll((ObjectNode) state);
    return json.set(
        "tables",
        Json.array(
            tables().stream().flatMap(table -> table.written().stream()).toList(), table -> table));
  }
}
