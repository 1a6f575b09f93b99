package dev.shardplan.cluster;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.cluster.Placement.Kind;
import dev.shardplan.cluster.adapter.ScannableTable;
import dev.shardplan.cluster.adapter.ShardFunction;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Describes a {@link Placement}. Either count its shards, or list them one by one. */
public final class PlacementBuilder {
  private final ObjectNode json;
  private final Map<Integer, ScannableTable> objects = new HashMap<>();

  private PlacementBuilder(Kind kind, String... columns) {
    json = Json.typed(Names.of(kind));
    if (columns.length > 0) {
      // No earlier release can have placed these rows by another reading of the key's types.
      json.put("confirmed", true).set("columns", JavaJson.names(columns));
    }
  }

  /** By Shardplan's hash, unless a {@link #function} or an {@link #expression} follows. */
  public static PlacementBuilder hash(String... columns) {
    return new PlacementBuilder(Kind.HASH, columns);
  }

  /** The bounds are the least keys of the second and later shards; lists, for several columns. */
  public static PlacementBuilder range(List<String> columns, List<?> bounds) {
    return new PlacementBuilder(Kind.RANGE, columns.toArray(new String[0])).set("bounds", bounds);
  }

  /** Each shard has its list of values, among which null may be. */
  public static PlacementBuilder list(String column, List<? extends List<?>> values) {
    return new PlacementBuilder(Kind.LIST, column).set("values", values);
  }

  public static PlacementBuilder replicated() {
    return new PlacementBuilder(Kind.REPLICATED);
  }

  public static PlacementBuilder single() {
    return new PlacementBuilder(Kind.SINGLE);
  }

  public static PlacementBuilder random() {
    return new PlacementBuilder(Kind.RANDOM);
  }

  /** The name of a {@link ShardFunction}. One that the cluster lacks is a foreign function. */
  @CanIgnoreReturnValue
  public PlacementBuilder function(String name) {
    return set("function", name);
  }

  /** SQL on the key's columns, whose integer is taken modulo the number of shards. */
  @CanIgnoreReturnValue
  public PlacementBuilder expression(String sql) {
    return set("expression", sql);
  }

  /** The shard of the values that are in no list. It may be one more shard, after those. */
  @CanIgnoreReturnValue
  public PlacementBuilder defaultShard(int shard) {
    return set("default", shard);
  }

  @CanIgnoreReturnValue
  public PlacementBuilder shards(int count) {
    checkOneWay(json.path("shards").isArray());
    return set("shards", count);
  }

  /** The machines or groups over which counted shards are dealt; by default all. */
  @CanIgnoreReturnValue
  public PlacementBuilder on(String... machines) {
    return set("on", List.of(machines));
  }

  /** The number of all copies of each counted shard. */
  @CanIgnoreReturnValue
  public PlacementBuilder replicas(int copies) {
    return set("replicas", copies);
  }

  /** Lists the next shard, with the machine of its primary copy first. */
  @CanIgnoreReturnValue
  public PlacementBuilder shard(String... machines) {
    addShard(machines);
    return this;
  }

  /** Lists the next shard, with its own rows. */
  @CanIgnoreReturnValue
  public PlacementBuilder shard(SourceBuilder source, String... machines) {
    int shard = json.path("shards").size();
    addShard(machines).set("source", source.toJson(shard, objects));
    return this;
  }

  private ObjectNode addShard(String... machines) {
    checkOneWay(json.path("shards").isNumber());
    return json.withArrayProperty("shards").addObject().set("on", JavaJson.names(machines));
  }

  private static void checkOneWay(boolean hasTheOther) {
    if (hasTheOther) {
      throw new InvalidClusterException("a placement's shards are counted or listed, not both");
    }
  }

  private PlacementBuilder set(String field, Object value) {
    json.set(field, JavaJson.value(value));
    return this;
  }

  ObjectNode toJson() {
    return json.deepCopy();
  }

  ImmutableMap<Integer, ScannableTable> objects() {
    return ImmutableMap.copyOf(objects);
  }
}
