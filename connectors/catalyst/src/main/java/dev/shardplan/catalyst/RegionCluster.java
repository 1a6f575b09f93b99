package dev.shardplan.catalyst;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.catalyst.trees.Scala.list;
import static dev.shardplan.catalyst.trees.Scala.optional;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.catalyst.parts.SparkTypes;
import dev.shardplan.catalyst.statistics.Profile;
import dev.shardplan.catalyst.translation.SourceTable;
import dev.shardplan.cluster.Cluster;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.catalog.BucketSpec;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.internal.SQLConf;

/**
 * The cluster state on which one region is planned: the executors, and just the columns that it
 * reads.
 */
final class RegionCluster {
  private RegionCluster() {}

  static Cluster of(
      Keys keys, Map<SourceTable, Profile> profiles, ArrayNode machines, ObjectNode engine) {
    ObjectNode state = Json.object();
    state.set("machines", machines);
    state.set("engine", engine);
    state.set(
        "tables",
        Json.array(profiles.entrySet(), table -> table(table.getKey(), table.getValue(), keys)));
    return Cluster.of(state, Path.of(""));
  }

  /** Spark's names may repeat, or differ only in their case. */
  static String columnName(int position) {
    return "c" + position;
  }

  private static ObjectNode table(SourceTable table, Profile profile, Keys keys) {
    ObjectNode json =
        Json.object().put("name", table.name()).put("rows", Math.rint(profile.rows()));
    keys.addTo(json, table);
    List<Attribute> read = keys.region().columnsRead(table);
    ArrayNode columns = json.putArray("columns");
    for (Attribute column : read) {
      Type type = SparkTypes.ours(column.dataType());
      String name = columnName(columns.size());
      boolean isKey =
          json.path("primaryKey").valueStream().anyMatch(key -> key.asText().equals(name));
      columns
          .addObject()
          .put("name", name)
          .put("type", (type.foreignTraits().isPresent() ? Type.BYTEA : type).toString())
          .put("nullable", column.nullable() && !isKey)
          .setAll(profile.summaryOf(column));
    }
    if (read.isEmpty()) {
      columns.addObject().put("name", "unread").put("type", "boolean");
    }
    table
        .input()
        .stored()
        .flatMap(files -> optional(files.bucketSpec()))
        .filter(buckets -> SQLConf.get().bucketingEnabled())
        .ifPresent(buckets -> addBuckets(json, buckets, read));
    return json;
  }

  /**
   * Spark hashes equal numbers of different types differently, so the types are part of the
   * function's name.
   */
  private static void addBuckets(ObjectNode table, BucketSpec buckets, List<Attribute> read) {
    List<Integer> keys =
        mapAll(
            list(buckets.bucketColumnNames()),
            name -> Iterables.indexOf(read, column -> column.name().equals(name)));
    if (!keys.contains(-1)) {
      table
          .putObject("placement")
          .put("type", "hash")
          .put("shards", buckets.numBuckets())
          .put(
              "function",
              "spark-murmur3" + mapAll(keys, key -> read.get(key).dataType().simpleString()))
          .set("columns", Json.array(keys, key -> Json.value(columnName(key))));
    }
  }
}
