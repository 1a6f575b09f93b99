package dev.shardplan.cluster;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds shards by the values that a list placement gives each. */
final class ListLocator implements ShardLocator {
  private final ImmutableMap<Optional<Object>, Integer> listed;
  private final int otherwise;
  private final int shards;

  /** There may be many tenants, and planning asks often. */
  private final int hash;

  private ListLocator(Map<Optional<Object>, Integer> listed, int otherwise, int shards) {
    // To list a value for the default shard changes nothing, and must not keep two tables apart.
    this.listed = ImmutableMap.copyOf(Maps.filterValues(listed, shard -> shard != otherwise));
    this.otherwise = otherwise;
    this.shards = shards;
    this.hash = 31 * this.listed.hashCode() + otherwise;
  }

  static ListLocator read(JsonInput placement, List<TableColumn> key) {
    TableColumn column = key.get(0);
    if (key.size() > 1) {
      throw placement.get("columns").error("a list placement has one column");
    }
    if (!column.type().isOrdered() || column.type().isNested()) {
      throw placement.get("columns").error("values of type " + column.type() + " cannot be listed");
    }
    List<JsonInput> lists = placement.get("values").items();
    if (lists.isEmpty()) {
      throw placement.get("values").error("expected a list of values for each shard");
    }
    Map<Optional<Object>, Integer> listed = new LinkedHashMap<>();
    for (int shard = 0; shard < lists.size(); shard++) {
      for (JsonInput value : lists.get(shard).items()) {
        Integer earlier = listed.put(keyOf(value(value, column.type())), shard);
        if (earlier != null) {
          throw value.error(value.node() + " is already listed for shard " + earlier);
        }
      }
    }
    int otherwise =
        placement.optional("default").map(shard -> shard.integer(0, lists.size())).orElse(NO_SHARD);
    return new ListLocator(listed, otherwise, Math.max(lists.size(), otherwise + 1));
  }

  private static @Nullable Object value(JsonInput json, Type type) {
    return json.node().isNull() ? null : ColumnReader.exactValue(json, type);
  }

  private static Optional<Object> keyOf(@Nullable Object value) {
    return Optional.ofNullable(value).map(KeyValues::exact).map(Values::key);
  }

  int shards() {
    return shards;
  }

  @Override
  public int find(List<? extends @Nullable Object> key) {
    return listed.getOrDefault(keyOf(key.get(0)), otherwise);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ListLocator that
        && hash == that.hash
        && otherwise == that.otherwise
        && shards == that.shards
        && listed.equals(that.listed);
  }

  @Override
  public int hashCode() {
    return hash;
  }
}
