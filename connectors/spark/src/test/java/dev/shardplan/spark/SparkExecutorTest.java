package dev.shardplan.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.expression.FunctionDefinition;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.text.PlanText;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.Engine;
import dev.shardplan.cluster.InvalidClusterException;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SparkExecutorTest {
  private static final String JOIN =
      "SELECT count(*), sum(o.total) FROM orders o JOIN customers c ON o.customer = c.id";

  @TempDir private static Path folder;
  private static SparkSession spark;
  private static Cluster catalog;

  @BeforeAll
  static void start() {
    spark = SparkSessions.start("local[2]");
    Dataset<Row> orders =
        spark
            .range(1000)
            .selectExpr("id", "id % 100 AS customer", "CAST(id AS decimal(9,2)) AS total");
    orders
        .write()
        .bucketBy(4, "customer")
        .option("path", folder.resolve("orders").toString())
        .saveAsTable("orders");
    orders.repartition(3).write().parquet(folder.resolve("orders [1].parquet").toString());
    spark
        .range(50)
        .write()
        .bucketBy(4, "id")
        .option("path", folder.resolve("customers").toString())
        .saveAsTable("customers");
    spark
        .range(50)
        .selectExpr("CAST(id AS int) AS id")
        .write()
        .bucketBy(4, "id")
        .option("path", folder.resolve("narrow").toString())
        .saveAsTable("narrow");
    spark.sql("ANALYZE TABLE orders COMPUTE STATISTICS FOR ALL COLUMNS");
    spark.sql("ANALYZE TABLE customers COMPUTE STATISTICS");
    spark.sql(
        "CREATE TEMPORARY VIEW odd AS SELECT 1Y AS tiny, 1.5F AS f, X'03' AS bytes, array(1, 2) AS items");
    catalog = SparkCluster.of(spark);
  }

  @AfterAll
  static void stop() {
    spark.stop();
  }

  private static Plan plan(String sql, Cluster cluster) {
    return Optimizer.forCluster(cluster).optimize(Sql.parse(sql, cluster));
  }

  private static SparkQuery prepare(String sql, Cluster cluster) {
    return SparkExecutor.of(spark, cluster).prepare(plan(sql, cluster));
  }

  private static Cluster onFile(String path, String placement) {
    return Cluster.of(
        Json.parse(
            """
        {"engine": "spark", "machines": [{"name": "node", "count": 2}], "tables": [{"name": "orders", "rows": 1e9, "placement": %s,
          "columns": [{"name": "id", "type": "bigint"}, {"name": "Customer", "type": "integer"}], "source": {"type": "file", "path": "%s"}}]}"""
                .formatted(placement, path),
            InvalidClusterException::new),
        folder);
  }

  @Test
  void givesADatasetInTheUsersSessionAndLeavesItsSettings() {
    Object settings = spark.conf().getAll();
    Dataset<Row> rows =
        SparkExecutor.of(spark, catalog)
            .run(
                plan(
                    "SELECT customer / 60 AS part, avg(total) AS mean FROM orders WHERE id < 100 GROUP BY 1 ORDER BY 1 DESC",
                    catalog));
    assertThat(rows.columns()).containsExactly("part", "mean");
    assertThat(rows.collectAsList())
        .containsExactly(
            RowFactory.create(1L, new BigDecimal("79.5")),
            RowFactory.create(0L, new BigDecimal("29.5")));
    assertThat(rows.where("part = 1").count()).isOne();
    assertThat(rows.sparkSession()).isSameAs(spark);
    assertThat((Object) spark.conf().getAll()).isEqualTo(settings);
  }

  @Test
  void partitionsAreListedAndSkipped() throws IOException {
    Path files = folder.resolve("yearly");
    spark
        .range(30)
        .selectExpr("id", "CAST(2022 + id % 3 AS int) AS year")
        .write()
        .partitionBy("year")
        .option("path", files.toString())
        .saveAsTable("yearly");
    Cluster cluster = SparkCluster.of(spark);
    spark.sql("REFRESH TABLE yearly");
    Files.writeString(files.resolve("year=2022/part-broken.parquet"), "not Parquet at all");
    String sql = "SELECT count(id) FROM yearly WHERE year + 1 = 2024";
    assertThat(PlanText.of(plan(sql, cluster))).contains("(1 of 3 partitions)");
    assertThat(prepare(sql, cluster).collect()).containsExactly(List.of(10L));
    assertThatThrownBy(() -> prepare("SELECT count(id) FROM yearly", cluster).collect())
        .hasStackTraceContaining("part-broken");
    spark.sql("DROP TABLE yearly");
  }

  @Test
  void twoScansOfOneTableKeepTheirColumnsApart() {
    for (Cluster cluster :
        List.of(catalog, onFile("orders [1].parquet", "{\"type\": \"random\"}"))) {
      Function<String, List<List<Object>>> rows = sql -> prepare(sql, cluster).collect();
      assertThat(
              rows.apply(
                  "SELECT count(*) FROM orders WHERE id < (SELECT id FROM orders WHERE id = 7)"))
          .containsExactly(List.of(7L));
      assertThat(
              rows.apply(
                  "SELECT count(*), sum(a.id - b.id) FROM orders a JOIN orders b ON a.customer = b.customer AND a.id > b.id"))
          .containsExactly(List.of(4500L, new BigDecimal(1_650_000)));
    }
  }

  @Test
  void runsNothingUntilAnActionNeedsRows() {
    Plan plan = plan("SELECT count(*) FROM orders o JOIN customers c ON o.id = 1 / c.id", catalog);
    Dataset<Row> rows = SparkExecutor.of(spark, catalog).run(plan);
    assertThatThrownBy(rows::collectAsList).hasStackTraceContaining("DIVIDE_BY_ZERO");
  }

  @Test
  void describesTheSession() {
    assertThat(catalog.machines()).hasSize(2);
    assertThat(catalog.engine()).isEqualTo(Engine.SPARK);
    assertThat(catalog.names()).containsExactly("customers", "narrow", "odd", "orders");
    ClusterTable orders = catalog.table("orders").orElseThrow();
    assertThat(orders.rows()).hasValue(1000);
    assertThat(orders.placement().function()).isEqualTo("spark-murmur3(bigint)");
    assertThat(catalog.toJson().at("/tables/3/columns/1/max").asInt()).isEqualTo(99);
  }

  @Test
  void joinsBucketedTablesWhereTheyLie() {
    SparkQuery query = prepare(JOIN, catalog);
    assertThat(query.trees().toString())
        .contains("ShuffledHashJoin")
        .containsOnlyOnce("Exchange ")
        .doesNotContain("Broadcast");
    assertThat(query.collect()).containsExactly(List.of(500L, new BigDecimal("237250.00")));
  }

  @Test
  void bucketsOfAnotherKeyTypeAreNotAlike() {
    assertThat(prepare(JOIN.replace("customers", "narrow"), catalog).collect())
        .containsExactly(List.of(500L, new BigDecimal("237250.00")));
  }

  @Test
  void refusesBucketsThatAreNotAsStated() {
    ObjectNode state = catalog.toJson();
    state.withObject("/tables/0/placement").put("shards", 8);
    assertThatThrownBy(() -> prepare(JOIN, Cluster.of(state, folder)))
        .isInstanceOf(InvalidClusterException.class)
        .hasMessageContainingAll("customers", "buckets");
  }

  @Test
  void declaresEachOfSparksTypes() {
    SparkSession other = spark.newSession();
    other.conf().set("spark.sql.session.timeZone", "America/Los_Angeles");
    other.sql(
        """
        CREATE TEMPORARY VIEW v AS SELECT 1.5F AS r, X'03' AS b, TIMESTAMP '2021-11-07 09:30:00Z' AS tz, \
        array(named_struct('a', 1, 'b c', INTERVAL '1-2' YEAR TO MONTH)) AS items, map('b', 1, 'a', NULL) AS m, \
        INTERVAL '-1 02' DAY TO HOUR AS span, NULL AS nothing, 'A' COLLATE UTF8_LCASE AS collated, \
        parse_json('[1]') AS doc""");
    BothExecutors view = new BothExecutors(other, SparkCluster.of(other));
    assertThat(view.cluster().table("v").orElseThrow().columns())
        .map(column -> column.type().toString())
        .containsExactly(
            "real",
            "bytea",
            "timestamptz",
            "struct(a integer, \"b c\" interval)[]",
            "map(varchar, integer)",
            "interval",
            "varchar",
            "opaque(string collate utf8_lcase)",
            "opaque(variant)");
    assertThat(view.onSpark("SELECT *, lag(r) OVER () FROM v"))
        .containsExactly(
            "1.5 | \\x03 | 2021-11-07 09:30:00+00 | {\"(1,\\\"1 year 2 mons\\\")\"} | {a=NULL,b=1} | -1 days -02:00:00 | NULL | A | [1] | NULL");
    assertThat(view.executor().run(view.plan("SELECT doc, doc FROM v")).schema().catalogString())
        .isEqualTo("struct<doc:variant,doc:variant>");
  }

  @Test
  void leavesOutWhatItCannotDescribe() {
    SparkSession other = spark.newSession();
    other.sql("CREATE DATABASE broken LOCATION '" + folder.resolve("broken") + "'");
    other.sql("USE broken");
    other.sql("CREATE TABLE gone (a int) USING parquet");
    other.sql("CREATE VIEW dangling AS SELECT a FROM gone");
    other.sql("DROP TABLE gone");
    other.sql("SELECT 1 AS a, 2 AS A").createOrReplaceTempView("twice");
    other.sql("SELECT 1 AS a").createOrReplaceTempView("sound");
    assertThat(SparkCluster.of(other).names()).containsExactly("sound");
  }

  @Test
  void aCharColumnHasNoPadding() {
    SparkSession other = spark.newSession();
    other.sql("CREATE DATABASE padded LOCATION '" + folder.resolve("padded") + "'");
    other.sql("USE padded");
    other.sql(
        "CREATE TABLE c (k char(10), ks array<char(4)>, s string, p char(3)) USING parquet PARTITIONED BY (p)");
    other.sql("INSERT INTO c VALUES ('AIR', array('a'), 'AIR', 'x')");
    other.sql("CREATE VIEW v AS SELECT k FROM c");
    assertThat(
            new BothExecutors(other, SparkCluster.of(other))
                .onSpark(
                    "SELECT c.k = 'AIR', length(c.k), ks, p FROM c JOIN v ON v.k = c.s WHERE c.k = 'AIR' AND p = 'x'"))
        .containsExactly("true | 3 | {a} | x");
  }

  @Test
  void givesSparksTypesBack() {
    Row row =
        SparkExecutor.of(spark, catalog)
            .run(plan("SELECT tiny + 1, f, bytes, items FROM odd", catalog))
            .head();
    assertThat(List.of(row.get(0), row.get(1), row.getList(3)))
        .containsExactly(2, 1.5f, List.of(1, 2));
    assertThat((byte[]) row.get(2)).containsExactly(3);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"type\": \"random\", \"shards\": 5}",
        "{\"type\": \"hash\", \"columns\": [\"customer\"], \"shards\": 3}",
        "{\"type\": \"replicated\"}",
        "{\"type\": \"single\", \"on\": [\"node-2\"]}"
      })
  void executorsReadParquetAsItIsPlaced(String placement) {
    SparkQuery query =
        prepare(
            "SELECT count(*), min(n), max(n) FROM (SELECT customer, count(*) AS n FROM orders GROUP BY customer) x",
            onFile("orders [1].parquet", placement));
    assertThat(query.trees().toString()).contains("FileScan parquet");
    assertThat(query.collect()).containsExactly(List.of(100L, 10L, 10L));
  }

  @Test
  void namesAMissingFile() {
    assertThatThrownBy(
            () ->
                prepare("SELECT id FROM orders", onFile("gone.parquet", "{\"type\": \"random\"}")))
        .isInstanceOf(InvalidClusterException.class)
        .hasMessageContainingAll("table orders", "gone.parquet");
  }

  private static List<FunctionDefinition> functions() {
    return List.of(
        new ScalarFunction(
            "twice",
            Signature.of(Type.BIGINT, Signature.Parameter.INTEGER),
            in -> 2 * in.integer(0)));
  }

  @Test
  void runsAUsersFunctionOnceItIsGiven() {
    Cluster cluster = catalog.withFunctions(functions());
    Plan plan = plan("SELECT max(twice(id)) FROM customers", cluster);
    SparkExecutor executor = SparkExecutor.of(spark, cluster);
    assertThatThrownBy(() -> executor.prepare(plan))
        .hasMessageContainingAll("twice", "withFunctions");
    assertThat(executor.withFunctions(SparkExecutorTest::functions).prepare(plan).collect())
        .containsExactly(List.of(98L));
  }

  @Test
  void countsWhatIsShuffledAndBroadcast() {
    Traffic traffic =
        Traffic.of(
            spark,
            () ->
                spark
                    .range(100_000)
                    .selectExpr("xxhash64(id)")
                    .repartition(2)
                    .foreachPartition((Iterator<Row> rows) -> {}));
    assertThat(traffic.shuffled()).isBetween(800_000L, 2_000_000L);
    long[] noise = new Random(1).longs(100_000).toArray();
    assertThat(
            Traffic.of(
                    spark,
                    () -> JavaSparkContext.fromSparkContext(spark.sparkContext()).broadcast(noise))
                .broadcast())
        .isBetween(800_000L, 850_000L);
  }
}
