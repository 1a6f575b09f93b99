package dev.shardplan.spark;

import static dev.shardplan.algebra.Immutables.mapAll;
import static dev.shardplan.spark.Scala.list;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.type.Casts;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.Placement;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.BucketSpec;
import org.apache.spark.sql.catalyst.catalog.CatalogColumnStat;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.command.DDLUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import scala.jdk.javaapi.OptionConverters;

/** Describes a session's executors and tables as a cluster state. */
public final class SparkCluster {
  /** The type of a source that names a table or view of the session. */
  static final String SOURCE = "spark";

  private SparkCluster() {}

  /**
   * A machine for each task that the executors can run at once, and the tables and views of the
   * current database, with the statistics that {@code ANALYZE TABLE} has left. Spark knows no keys
   * and no speeds; add those through {@link Cluster#toJson}.
   */
  public static Cluster of(SparkSession spark) {
    ObjectNode state = Json.object().put("version", 1).put("engine", "spark");
    state.set("machines", machines(spark));
    SessionCatalog catalog =
        ((org.apache.spark.sql.classic.SparkSession) spark).sessionState().catalog();
    // A temporary view hides the table of its name, as it does in Spark.
    Map<String, TableIdentifier> visible = new TreeMap<>();
    for (TableIdentifier name : list(catalog.listTables(catalog.getCurrentDatabase()))) {
      if (catalog.isTempView(name) || !visible.containsKey(name.table())) {
        visible.put(name.table(), name);
      }
    }
    state.set(
        "tables",
        Json.array(
            visible.values(),
            name ->
                table(
                    name,
                    spark.table(name.quotedString()).schema(),
                    catalog.getTempViewOrPermanentTableMetadata(name))));
    return Cluster.of(state, Path.of("").toAbsolutePath());
  }

  /**
   * The {@code machines} of a cluster state: one of one core for each task that can run at once.
   */
  public static ArrayNode machines(SparkSession spark) {
    SparkContext context = spark.sparkContext();
    int slots = slots(context);
    long memory =
        context.isLocal()
            ? Runtime.getRuntime().maxMemory()
            : ((long) context.executorMemory() << 20) * Traffic.executors(context);
    ArrayNode machines = Json.object().arrayNode();
    machines
        .addObject()
        .put("name", "slot")
        .put("count", slots)
        .put("cores", 1)
        .put("ram", memory / slots);
    return machines;
  }

  static int slots(SparkContext context) {
    return Math.max(
        1,
        context.maxNumConcurrentTasks(context.resourceProfileManager().defaultResourceProfile()));
  }

  private static ObjectNode table(TableIdentifier name, StructType schema, CatalogTable metadata) {
    ObjectNode table = Json.object().put("name", name.table());
    Optional<BigInteger> rows =
        OptionConverters.toJava(metadata.stats())
            .flatMap(stats -> OptionConverters.toJava(stats.rowCount()))
            .map(count -> count.bigInteger());
    rows.ifPresent(count -> table.put("rows", count));
    table.set(
        "columns",
        Json.array(
            Arrays.asList(schema.fields()),
            field -> {
              ObjectNode column =
                  Json.object()
                      .put("name", field.name())
                      .put("type", SparkValues.typeOf(field.dataType()).toString());
              OptionConverters.toJava(metadata.stats())
                  .flatMap(stats -> OptionConverters.toJava(stats.colStats().get(field.name())))
                  .ifPresent(
                      stats -> describe(column, stats, rows.orElse(BigInteger.ZERO).doubleValue()));
              return column;
            }));
    if (metadata.bucketSpec().isDefined()) {
      BucketSpec buckets = metadata.bucketSpec().get();
      List<String> keys = list(buckets.bucketColumnNames());
      List<DataType> types = mapAll(keys, key -> schema.apply(key).dataType());
      if (types.stream().allMatch(SparkCluster::keepsEquality)
          && DDLUtils.isDatasourceTable(metadata)) {
        table
            .putObject("placement")
            .put("type", "hash")
            .put("function", bucketFunction(types))
            .put("shards", buckets.numBuckets())
            .set("columns", Json.array(keys, Json::value));
      }
    }
    table.putObject("source").put("type", SOURCE).put("table", name.quotedString());
    return table;
  }

  /**
   * Whether values that are equal once we have read them were equal to Spark, and share a bucket.
   */
  private static boolean keepsEquality(DataType type) {
    return SparkValues.isPlain(type) && SparkValues.typeFor(SparkValues.typeOf(type)).equals(type);
  }

  private static void describe(ObjectNode column, CatalogColumnStat stats, double rows) {
    OptionConverters.toJava(stats.distinctCount())
        .ifPresent(count -> column.put("distinct", count.bigInteger()));
    OptionConverters.toJava(stats.nullCount())
        .filter(count -> rows > 0)
        .ifPresent(count -> column.put("nullFraction", Math.min(1, count.doubleValue() / rows)));
    Type type = Type.parse(column.get("type").asText());
    if (type.isText()) {
      OptionConverters.toJava(stats.avgLen())
          .ifPresent(length -> column.put("avgWidth", (Long) length));
    }
    if ((type.isNumber() && !type.equals(Type.DOUBLE)) || type.equals(Type.DATE)) {
      OptionConverters.toJava(stats.min())
          .ifPresent(least -> column.set("min", Json.value(Casts.cast(least, type))));
      OptionConverters.toJava(stats.max())
          .ifPresent(most -> column.set("max", Json.value(Casts.cast(most, type))));
    }
  }

  /**
   * Spark hashes equal numbers of different types differently, so the types are part of the name.
   */
  private static String bucketFunction(List<DataType> keys) {
    return keys.stream().map(DataType::simpleString).collect(joining(",", "spark-murmur3(", ")"));
  }

  /** Whether a scan gives a partition for each shard of the placement. */
  static boolean isBucketedAs(FileSourceScanExec scan, ClusterTable table) {
    Placement placement = table.placement();
    return scan.outputPartitioning() instanceof HashPartitioning hash
        && hash.numPartitions() == placement.shards().size()
        && bucketFunction(mapAll(list(hash.expressions()), key -> key.dataType()))
            .equals(placement.function())
        && mapAll(list(hash.expressions()), key -> Names.fold(((Attribute) key).name()))
            .equals(
                mapAll(
                    placement.columns(),
                    position -> Names.fold(table.columns().get(position).name())));
  }
}
