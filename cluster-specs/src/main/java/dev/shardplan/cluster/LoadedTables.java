package dev.shardplan.cluster;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.cluster.Declarations.DeclaredTable;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;

/** What a {@link TableLoader} has said so far, which all copies of a cluster share. */
final class LoadedTables {
  private final TableLoader loader;
  private final ObjectSources objects;
  private final LoadOnce<DeclaredTable> byAskedName = new LoadOnce<>();
  private final Map<String, DeclaredTable> byOwnName = new ConcurrentSkipListMap<>();

  LoadedTables(TableLoader loader, ObjectSources objects) {
    this.loader = loader;
    this.objects = objects;
  }

  Optional<DeclaredTable> find(String name) {
    String key = Namespace.key(name);
    return Optional.ofNullable(byOwnName.get(key))
        .or(() -> byAskedName.get(key, () -> loader.load(key).map(table -> keep(key, table))));
  }

  /** A table may be asked for with and without its schema, and the first answer stands. */
  private synchronized DeclaredTable keep(String asked, TableBuilder table) {
    String key = Namespace.key(table.name());
    if (!key.equals(asked) && !key.endsWith("." + asked)) {
      throw new InvalidClusterException(
          "asked for the table \"%s\", the loader gave \"%s\"".formatted(asked, table.name()));
    }
    return byOwnName.computeIfAbsent(
        key,
        unused -> {
          objects.add(table.name(), table.objects());
          return DeclaredTable.loaded(JsonInput.of(table.toJson(), InvalidClusterException::new));
        });
  }

  ImmutableList<String> loadedNames() {
    return mapAll(byOwnName.values(), DeclaredTable::name);
  }

  ImmutableList<String> listedNames() {
    return ImmutableList.copyOf(loader.names());
  }
}
