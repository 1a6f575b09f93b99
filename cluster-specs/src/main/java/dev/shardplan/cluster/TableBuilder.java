package dev.shardplan.cluster;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.adapter.ScannableTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Describes a table, for a {@link ClusterBuilder} or a {@link TableLoader}. Its keys, its columns
 * without NULL and its placement are promises; its statistics are not.
 */
public final class TableBuilder {
  private final ObjectNode json;
  private final Map<Integer, ScannableTable> objects = new HashMap<>();

  private TableBuilder(String name) {
    json = Json.object().put("name", name);
    json.putArray("columns");
  }

  /** The name may stand under a schema, as in {@code sales.orders}. */
  public static TableBuilder named(String name) {
    return new TableBuilder(name);
  }

  /** Adds a column that may be NULL, unless it is in the primary key. */
  @CanIgnoreReturnValue
  public TableBuilder column(String name, Type type) {
    return column(name, type, ColumnStatistics.UNKNOWN);
  }

  @CanIgnoreReturnValue
  public TableBuilder column(String name, Type type, ColumnStatistics statistics) {
    return add(columnOf(name, type), statistics);
  }

  @CanIgnoreReturnValue
  public TableBuilder notNullColumn(String name, Type type) {
    return notNullColumn(name, type, ColumnStatistics.UNKNOWN);
  }

  @CanIgnoreReturnValue
  public TableBuilder notNullColumn(String name, Type type, ColumnStatistics statistics) {
    return add(columnOf(name, type).put("nullable", false), statistics);
  }

  private ObjectNode columnOf(String name, Type type) {
    if (type.contains(part -> part.foreignTraits().isPresent())) {
      throw new InvalidClusterException("a cluster cannot hold the foreign type " + type)
          .at("table " + name() + ", column " + name);
    }
    return Json.object().put("name", name).put("type", type.toString());
  }

  private TableBuilder add(ObjectNode column, ColumnStatistics statistics) {
    json.withArrayProperty("columns").add(JavaJson.column(column, statistics));
    return this;
  }

  @CanIgnoreReturnValue
  public TableBuilder rows(double count) {
    json.set("rows", JavaJson.amount(count));
    return this;
  }

  @CanIgnoreReturnValue
  public TableBuilder averageRowBytes(double bytes) {
    json.set("avgRowBytes", JavaJson.amount(bytes));
    return this;
  }

  @CanIgnoreReturnValue
  public TableBuilder primaryKey(String... columns) {
    json.set("primaryKey", JavaJson.names(columns));
    return this;
  }

  /** A column that refers to the primary key of a table. */
  @CanIgnoreReturnValue
  public TableBuilder foreignKey(String column, String table) {
    addEntry("foreignKeys", List.of(column)).putObject("references").put("table", table);
    return this;
  }

  @CanIgnoreReturnValue
  public TableBuilder foreignKey(List<String> columns, String table, List<String> referenced) {
    addEntry("foreignKeys", columns)
        .putObject("references")
        .put("table", table)
        .set("columns", JavaJson.value(referenced));
    return this;
  }

  /** Adds a B-tree. */
  @CanIgnoreReturnValue
  public TableBuilder index(String... columns) {
    addEntry("indexes", List.of(columns));
    return this;
  }

  /** Adds a B-tree on columns in which no two rows of all shards agree, unless one is NULL. */
  @CanIgnoreReturnValue
  public TableBuilder uniqueIndex(String... columns) {
    addEntry("indexes", List.of(columns)).put("unique", true);
    return this;
  }

  /** Adds a B-tree that holds the values of further columns. */
  @CanIgnoreReturnValue
  public TableBuilder coveringIndex(List<String> columns, List<String> included) {
    addEntry("indexes", columns).set("include", JavaJson.value(included));
    return this;
  }

  /** Adds an index that finds equal values, and has no order. */
  @CanIgnoreReturnValue
  public TableBuilder hashIndex(String... columns) {
    addEntry("indexes", List.of(columns)).put("method", TableIndex.HASH);
    return this;
  }

  private ObjectNode addEntry(String list, List<String> columns) {
    return json.withArrayProperty(list).addObject().set("columns", JavaJson.value(columns));
  }

  /** The order in which each shard stores its rows. */
  @CanIgnoreReturnValue
  public TableBuilder sortedBy(String... columns) {
    json.set("sortedBy", JavaJson.names(columns));
    return this;
  }

  /** By default, the rows lie at random on all machines. */
  @CanIgnoreReturnValue
  public TableBuilder placement(PlacementBuilder placement) {
    json.set("placement", placement.toJson());
    objects.putAll(placement.objects());
    return this;
  }

  /** One source for the whole table, which is split into the shards as it is read. */
  @CanIgnoreReturnValue
  public TableBuilder source(SourceBuilder source) {
    json.set("source", source.toJson(ObjectSources.WHOLE_TABLE, objects));
    return this;
  }

  String name() {
    return json.get("name").asText();
  }

  ObjectNode toJson() {
    return json.deepCopy();
  }

  ImmutableMap<Integer, ScannableTable> objects() {
    return ImmutableMap.copyOf(objects);
  }
}
