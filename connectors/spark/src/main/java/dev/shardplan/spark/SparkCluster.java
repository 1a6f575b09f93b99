package dev.shardplan.spark;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.spark.Scala.list;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.Placement;
import dev.shardplan.cluster.adapter.Adapters;
import dev.shardplan.cluster.adapter.ShardFunction;
import dev.shardplan.cluster.files.DataFile;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.BucketSpec;
import org.apache.spark.sql.catalyst.catalog.CatalogColumnStat;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.command.DDLUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Option;
import scala.jdk.javaapi.OptionConverters;

/** Describes a session's executors and tables as a cluster state. */
public final class SparkCluster {
  /** The type of a source that names a table or view of the session. */
  static final String SOURCE = "spark";

  private static final ShardFunction BUCKETS =
      Adapters.builtIn().shardFunction("spark-bucket").orElseThrow();

  /** Each scan of a table is held against each of its partitions while planning. */
  private static final int MOST_PARTITIONS = 10_000;

  private static final Logger LOG = LoggerFactory.getLogger(SparkCluster.class);

  private static final long LARGEST_BROADCAST = 8L << 30;

  private SparkCluster() {}

  /**
   * A machine for each task that the executors can run at once, and the tables and views of the
   * current database, with the statistics that {@code ANALYZE TABLE} has left. Spark knows no keys
   * and no speeds; add those through {@link Cluster#toJson}.
   *
   * <p>What cannot be described, such as a view over a dropped table or one with two columns of one
   * name, is left out with a warning in Spark's log.
   */
  public static Cluster of(SparkSession spark) {
    ObjectNode state = Json.object().put("version", 1);
    // A broadcast passes through the driver, as a result does. There 0 means no limit.
    long result = spark.sparkContext().getConf().getSizeAsBytes("spark.driver.maxResultSize", "1g");
    state
        .putObject("engine")
        .put("profile", "spark")
        .put(
            "broadcastBytes",
            result == 0 ? LARGEST_BROADCAST : Math.min(result, LARGEST_BROADCAST));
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
    ArrayNode tables = state.putArray("tables");
    Path directory = Path.of("").toAbsolutePath();
    for (TableIdentifier name : visible.values()) {
      try {
        ObjectNode table =
            table(
                name,
                spark.table(name.quotedString()).schema(),
                catalog.getTempViewOrPermanentTableMetadata(name));
        addPartitions(table, name, catalog);
        ObjectNode alone = Json.object().set("machines", state.get("machines"));
        alone.putArray("tables").add(table);
        Cluster.of(alone, directory);
        tables.add(table);
      } catch (Exception e) {
        // Scala throws checked exceptions without declaring them.
        if (e instanceof InterruptedException) {
          Thread.currentThread().interrupt();
          throw new CancellationException("interrupted while describing " + name);
        }
        LOG.warn("{} is left out of the cluster state: {}", name, Scala.firstLine(e));
      }
    }
    return Cluster.of(state, directory);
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
              Type type = SparkTypes.typeOf(field.dataType());
              ObjectNode column =
                  Json.object().put("name", field.name()).put("type", type.toString());
              OptionConverters.toJava(metadata.stats())
                  .flatMap(stats -> OptionConverters.toJava(stats.colStats().get(field.name())))
                  .ifPresent(
                      stats ->
                          describe(
                              column, type, stats, rows.orElse(BigInteger.ZERO).doubleValue()));
              return column;
            }));
    if (metadata.bucketSpec().isDefined()) {
      BucketSpec buckets = metadata.bucketSpec().get();
      List<String> keys = list(buckets.bucketColumnNames());
      List<DataType> types = mapAll(keys, key -> SparkTypes.declaredType(schema.apply(key)));
      if (types.stream().allMatch(SparkCluster::keepsEquality)
          && DDLUtils.isDatasourceTable(metadata)) {
        table
            .putObject("placement")
            .put("type", "hash")
            .put("function", bucketFunction(mapAll(keys, key -> schema.apply(key).dataType())))
            .put("shards", buckets.numBuckets())
            .set("columns", Json.array(keys, Json::value));
      }
    }
    table.putObject("source").put("type", SOURCE).put("table", name.quotedString());
    return table;
  }

  /** Those that the catalog tracks, by the columns whose text Spark spells as we do. */
  private static void addPartitions(ObjectNode table, TableIdentifier name, SessionCatalog catalog)
      throws AnalysisException {
    CatalogTable metadata = catalog.getTempViewOrPermanentTableMetadata(name);
    List<StructField> columns =
        keepIf(
            Arrays.asList(metadata.partitionSchema().fields()),
            field -> {
              Type type = SparkTypes.typeOf(field.dataType());
              return type.isInteger() || type.isText() || type.equals(Type.DATE);
            });
    if (columns.isEmpty() || !metadata.tracksPartitionsInCatalog()) {
      return;
    }
    List<CatalogTablePartition> partitions = list(catalog.listPartitions(name, Option.empty()));
    if (partitions.size() <= MOST_PARTITIONS) {
      table.set("partitions", Json.array(partitions, partition -> describe(partition, columns)));
    }
  }

  private static ObjectNode describe(CatalogTablePartition partition, List<StructField> columns) {
    ObjectNode json = Json.object();
    ObjectNode where = json.putObject("where");
    for (StructField column : columns) {
      Type type = SparkTypes.typeOf(column.dataType());
      String text =
          OptionConverters.toJava(partition.spec().get(column.name()))
              .orElse(DataFile.DEFAULT_PARTITION);
      try {
        JsonNode value =
            text.equals(DataFile.DEFAULT_PARTITION)
                ? where.nullNode()
                : Json.value(type.fromText(text), type);
        where.putArray(column.name()).add(value);
      } catch (EvaluationException e) {
        LOG.debug("a partition may have any {}: {}", column.name(), e.getMessage());
      }
    }
    OptionConverters.toJava(partition.stats())
        .flatMap(stats -> OptionConverters.toJava(stats.rowCount()))
        .ifPresent(count -> json.put("rows", count.bigInteger()));
    return json;
  }

  /**
   * Whether values that are equal once we have read them were equal to Spark, and share a bucket.
   */
  private static boolean keepsEquality(DataType type) {
    Type own = SparkTypes.typeOf(type);
    return SparkTypes.ordersAlike(own, type) && !SparkTypes.isPadded(type);
  }

  private static void describe(ObjectNode column, Type type, CatalogColumnStat stats, double rows) {
    OptionConverters.toJava(stats.distinctCount())
        .ifPresent(count -> column.put("distinct", count.bigInteger()));
    OptionConverters.toJava(stats.nullCount())
        .filter(count -> rows > 0)
        .ifPresent(count -> column.put("nullFraction", Math.min(1, count.doubleValue() / rows)));
    if (type.isText() || type.equals(Type.BYTEA)) {
      OptionConverters.toJava(stats.avgLen())
          .ifPresent(length -> column.put("avgWidth", (Long) length));
    }
    // Spark writes the bounds of a timestamp in UTC.
    if ((type.isNumber() && !type.isFloatingPoint()) || type.isPointInTime()) {
      putBound(column, "min", stats.min(), type);
      putBound(column, "max", stats.max(), type);
    }
  }

  private static void putBound(ObjectNode column, String name, Option<String> text, Type type) {
    try {
      OptionConverters.toJava(text)
          .ifPresent(bound -> column.set(name, Json.value(type.fromText(bound), type)));
    } catch (EvaluationException e) {
      LOG.debug("no {} for {}: {}", name, column.get("name"), e.getMessage());
    }
  }

  /**
   * Spark hashes equal numbers of different types differently, so the types are part of the name.
   */
  private static String bucketFunction(List<DataType> keys) {
    return keys.stream().map(DataType::simpleString).collect(joining(",", "spark-murmur3(", ")"));
  }

  static boolean namesBuckets(Placement placement) {
    return BUCKETS.name().equalsIgnoreCase(placement.function());
  }

  /** Whether Spark's hash of columns that are stored so is the function of a table's placement. */
  private static boolean hashesAs(List<DataType> stored, ClusterTable table) {
    Placement placement = table.placement();
    return namesBuckets(placement)
        ? mapAll(stored, type -> BUCKETS.hashedAs(SparkTypes.typeOf(type)))
            .equals(
                mapAll(placement.columns(), i -> BUCKETS.hashedAs(table.columns().get(i).type())))
        : bucketFunction(stored).equals(placement.function());
  }

  /** Whether a scan gives a partition for each shard of the placement. */
  static boolean isBucketedAs(FileSourceScanExec scan, ClusterTable table) {
    Placement placement = table.placement();
    return scan.outputPartitioning() instanceof HashPartitioning hash
        && list(hash.expressions()).stream()
            .allMatch(key -> keepsEquality(SparkTypes.declaredType((Attribute) key)))
        && hash.numPartitions() == placement.shards().size()
        && hashesAs(mapAll(list(hash.expressions()), key -> key.dataType()), table)
        && mapAll(list(hash.expressions()), key -> Names.fold(((Attribute) key).name()))
            .equals(
                mapAll(
                    placement.columns(),
                    position -> Names.fold(table.columns().get(position).name())));
  }
}
