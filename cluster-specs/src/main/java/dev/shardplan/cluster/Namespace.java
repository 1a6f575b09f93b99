package dev.shardplan.cluster;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Names;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Things by name, without regard to case and with or without their schema. */
final class Namespace<T> {
  private static final String DEFAULT_SCHEMA = "public.";

  private final Map<String, T> byName = new LinkedHashMap<>();
  private final Map<String, List<String>> byLastPart = new HashMap<>();

  /** Adds a thing, and tells whether its name was free. */
  boolean add(String name, T thing) {
    String key = key(name);
    if (key.contains(".")) {
      byLastPart
          .computeIfAbsent(key.substring(key.lastIndexOf('.') + 1), unused -> new ArrayList<>())
          .add(key);
    }
    return byName.putIfAbsent(key, thing) == null;
  }

  /** A bare name also finds the one thing that has it under some schema. */
  Optional<T> find(String name) {
    String key = key(name);
    List<String> qualified =
        byName.containsKey(key) || name.contains(".")
            ? List.of(key)
            : byLastPart.getOrDefault(key, List.of(key));
    if (qualified.size() > 1) {
      throw new InvalidQueryException(
          "the name \"" + name + "\" is ambiguous: it could be " + String.join(" or ", qualified));
    }
    return Optional.ofNullable(byName.get(qualified.get(0)));
  }

  /** Whether {@link #find} gives a thing, or says that several have the name. */
  boolean answersTo(String name) {
    return byName.containsKey(key(name))
        || (!name.contains(".") && byLastPart.containsKey(key(name)));
  }

  ImmutableList<T> all() {
    return ImmutableList.copyOf(byName.values());
  }

  static String key(String name) {
    String folded = Names.fold(name);
    return folded.startsWith(DEFAULT_SCHEMA) ? folded.substring(DEFAULT_SCHEMA.length()) : folded;
  }
}
