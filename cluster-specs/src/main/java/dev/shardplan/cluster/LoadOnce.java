package dev.shardplan.cluster;

import com.google.common.base.Suppliers;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Values that are loaded on first use. Only the threads that want the same one wait for each other.
 * A miss or a failure is not kept, so it takes no room and is tried again.
 */
final class LoadOnce<V> {
  private final Map<String, Supplier<Optional<V>>> values = new ConcurrentHashMap<>();

  Optional<V> get(String key, Supplier<Optional<V>> loader) {
    Supplier<Optional<V>> shared =
        values.computeIfAbsent(key, unused -> Suppliers.memoize(loader::get));
    Optional<V> value = Optional.empty();
    try {
      value = shared.get();
      return value;
    } finally {
      if (value.isEmpty()) {
        values.remove(key, shared);
      }
    }
  }
}
