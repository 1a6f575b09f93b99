package dev.shardplan.jdbc.analyze;

import dev.shardplan.algebra.Names;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** The things of one kind that a script has created, in their order. */
final class ScriptNames<T> {
  private final Map<String, T> byKey = new LinkedHashMap<>();
  private final Map<String, String> keysByFolded = new HashMap<>();

  boolean has(ScriptName name) {
    return byKey.containsKey(name.key());
  }

  void put(ScriptName name, T thing) {
    byKey.put(name.key(), thing);
    keysByFolded.put(Names.fold(name.key()), name.key());
  }

  void remove(ScriptName name) {
    byKey.remove(name.key());
  }

  /** Looks for a bare name in the current schema, and then in the usual one. */
  Optional<T> find(ScriptName name, String schema) {
    return find(name.under(schema).key()).or(() -> find(name.key()));
  }

  /** Scripts that no database has run are lax about letter case. */
  private Optional<T> find(String key) {
    return Optional.ofNullable(
        byKey.get(byKey.containsKey(key) ? key : keysByFolded.get(Names.fold(key))));
  }

  Collection<T> all() {
    return byKey.values();
  }
}
