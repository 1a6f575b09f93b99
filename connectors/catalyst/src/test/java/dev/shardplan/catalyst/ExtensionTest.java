package dev.shardplan.catalyst;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.shardplan.catalyst.trees.Scala;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The extension as a job meets it, at its usual prices. */
class ExtensionTest {
  private static final Path DATA = Sessions.folder("shop");

  /** Written so that Spark joins the two large tables first. */
  private static final String REVENUE =
      "SELECT %s c.country, sum(i.price) AS revenue FROM items i JOIN orders o ON o.id = i.order_id JOIN customers c ON c.id = o.customer WHERE c.tier = 7 GROUP BY c.country";

  private SparkSession spark;

  @BeforeAll
  static void write() {
    SparkSession spark = Sessions.usual();
    spark
        .range(0, 400_000, 1, 2)
        .selectExpr("id div 4 AS order_id", "int(id % 97) AS price", "int(id % 8) AS day")
        .write()
        .partitionBy("day")
        .parquet(DATA.resolve("items").toString());
    spark
        .range(0, 100_000, 1, 2)
        .selectExpr("id", "pmod(hash(id), 5000) AS customer")
        .write()
        .parquet(DATA.resolve("orders").toString());
    spark
        .range(0, 5000, 1, 1)
        .selectExpr("id", "int(id % 100) AS tier", "'c' || id % 3 AS country")
        .write()
        .parquet(DATA.resolve("customers").toString());
  }

  /** These small tables stand for large ones: the links are slow, and little may be broadcast. */
  @BeforeEach
  void open() {
    spark = Sessions.usual();
    spark.conf().set("spark.shardplan.network", "10 Mbit/s");
    spark.conf().set("spark.sql.autoBroadcastJoinThreshold", "100k");
    List.of("items", "orders", "customers")
        .forEach(
            table ->
                spark
                    .read()
                    .parquet(DATA.resolve(table).toString())
                    .createOrReplaceTempView(table));
  }

  private String explain(String sql) {
    return ShardplanExplain.of(spark.sql(sql));
  }

  private String physical(String sql) {
    return spark.sql(sql).queryExecution().executedPlan().toString();
  }

  @Test
  void aBadOrderIsMendedAndSendsNoLargeTable() {
    String sql = REVENUE.formatted("");

    assertThat(explain(sql)).startsWith("Changed: our plan is priced at");
    assertThat(physical(sql)).doesNotContain("SortMergeJoin");
    assertThat(Answer.of(spark.sql(sql))).isEqualTo(Answer.ofSpark(spark, sql));
    spark.conf().set("spark.shardplan.enabled", false);
    assertThat(physical(sql)).contains("SortMergeJoin");
  }

  @Test
  void explainShowsTheVerdictIfAsked() {
    spark.conf().set("spark.sql.extendedExplainProviders", ShardplanExplain.class.getName());

    assertThat(spark.sql("EXPLAIN " + REVENUE.formatted("")).first().getString(0))
        .contains("(Shardplan)", "Changed: our plan");
  }

  @Test
  void aPlanThatIsAsGoodAsOursStays() {
    assertThat(explain("SELECT count(*) FROM orders o JOIN customers c ON c.id = o.customer"))
        .startsWith("Left as Spark planned it: our plan is priced at");
  }

  @Test
  void aDataFrameAndTheQueryUnderAWriteAreServed(@TempDir Path folder) {
    Dataset<Row> rows =
        spark
            .table("items")
            .join(spark.table("orders"), functions.expr("id = order_id"))
            .drop("id")
            .join(spark.table("customers").where("tier = 7"), functions.expr("id = customer"))
            .select("country", "price", "day");
    List<String> verdicts = Collections.synchronizedList(new ArrayList<>());
    spark
        .experimental()
        .extraOptimizations_$eq(
            Scala.seq(
                List.of(
                    new Rule<LogicalPlan>() {
                      @Override
                      public LogicalPlan apply(LogicalPlan plan) {
                        plan.exists(
                            node ->
                                node.getTagValue(Verdict.TAG)
                                    .exists(verdict -> verdicts.add(verdict.summary())));
                        return plan;
                      }
                    })));

    rows.write().partitionBy("day").parquet(folder.resolve("out").toString());

    assertThat(verdicts).anyMatch(verdict -> verdict.startsWith("Changed"));
    spark.conf().set("spark.shardplan.enabled", false);
    assertThat(Answer.of(spark.read().parquet(folder.resolve("out").toString())))
        .isEqualTo(Answer.of(rows));
  }

  @Test
  void aYearConfinesACalendarsKeysToTheSpanThatTheFactsReferTo(@TempDir Path folder) {
    String calendar = folder.resolve("calendar").toString();
    spark
        .range(0, 50_000, 1, 1)
        .selectExpr("id AS day", "id div 500 AS year")
        .write()
        .parquet(calendar);
    spark.read().parquet(calendar).createOrReplaceTempView("calendar");
    String sql = "SELECT count(*) FROM orders JOIN calendar ON day = customer WHERE year = 4";

    Matcher join = Pattern.compile("(?m)^ *([0-9.]+)k .*[Jj]oin").matcher(explain(sql));

    assertThat(join.find()).as(explain(sql)).isTrue();
    assertThat(1000 * Double.parseDouble(join.group(1)))
        .isCloseTo(spark.sql(sql).first().getLong(0), withinPercentage(30));
  }

  @Test
  void whatSparkRunsOnceIsPricedOnce() {
    String sql =
        "WITH s AS (SELECT order_id, sum(price) AS total FROM items WHERE price < %d GROUP BY 1), t AS (SELECT order_id, sum(price) AS total FROM items WHERE price < 90 GROUP BY 1) SELECT max(s.total - t.total) FROM s JOIN t USING (order_id)";

    assertThat(sparksSeconds(sql.formatted(90))).isLessThan(0.7 * sparksSeconds(sql.formatted(89)));
  }

  private double sparksSeconds(String sql) {
    Matcher price = Pattern.compile("Spark's at ([0-9.]+) (m?)s").matcher(explain(sql));
    assertThat(price.find()).as(explain(sql)).isTrue();
    return Double.parseDouble(price.group(1)) / (price.group(2).isEmpty() ? 1 : 1000);
  }

  @Test
  void aUsersHintStaysOnItsTable() {
    spark.conf().set("spark.shardplan.leastGain", "-Infinity");

    assertThat(
            spark
                .sql(REVENUE.formatted("/*+ SHUFFLE_HASH(c) */"))
                .queryExecution()
                .optimizedPlan()
                .toString())
        .containsOnlyOnce("strategy=shuffle_hash");
    assertThat(physical(REVENUE.formatted("/*+ SHUFFLE_HASH(c) */")))
        .containsPattern("ShuffledHashJoin \\[[^]]*], \\[id#");
  }

  @Test
  void nothingIsBroadcastWhereSparkMayNot() {
    spark.conf().set("spark.sql.autoBroadcastJoinThreshold", -1);
    Dataset<Row> query = spark.sql(REVENUE.formatted(""));

    assertThat(Answer.of(query)).isEqualTo(Answer.ofSpark(spark, REVENUE.formatted("")));
    assertThat(query.queryExecution().executedPlan().toString())
        .doesNotContain("Broadcast")
        .contains("might_contain", "ShuffledHashJoin");
  }

  @Test
  void partitionsAreStillPrunedByAJoinsKeys() {
    spark.conf().set("spark.shardplan.leastGain", "-Infinity");
    String sql =
        "SELECT sum(price) FROM items i JOIN customers d ON d.tier = i.day JOIN orders o ON o.id = i.order_id WHERE d.id = 3 AND i.day < 6";
    Dataset<Row> query = spark.sql(sql);

    assertThat(Answer.of(query)).isEqualTo(Answer.ofSpark(spark, sql));
    assertThat(query.queryExecution().executedPlan().toString())
        .containsPattern("PartitionFilters: \\[[^]]*< 6[^]]*dynamicpruningexpression\\(day")
        .doesNotContain("dynamicpruningexpression(true)");
  }

  @Test
  void statisticsAreGatheredOnceAndAgainWhenTheFilesChange(@TempDir Path folder) {
    spark.conf().set("spark.shardplan.leastGain", "-Infinity");
    String sql =
        "SELECT count(*) FROM parquet.`%s` a JOIN customers c ON c.id = a.id".formatted(folder);
    spark.range(1234).write().mode("append").parquet(folder.toString());
    assertThat(explain(sql)).containsPattern("1\\.23k .* Scan junit");

    spark.sparkContext().setJobGroup("second", "", false);
    explain(sql.replace("parquet.`%s`".formatted(folder), "customers"));
    spark.sparkContext().clearJobGroup();
    assertThat(spark.sparkContext().statusTracker().getJobIdsForGroup("second")).isEmpty();

    spark.range(3000).write().mode("append").parquet(folder.toString());
    assertThat(explain(sql)).containsPattern("4\\.23k .* Scan junit");
  }

  @Test
  void analyzedTablesNeedNoSampleAndTheirBucketsNoShuffle() {
    spark.conf().set("spark.shardplan.leastGain", "-Infinity");
    for (String table : List.of("one", "two")) {
      spark.sql(
          "CREATE TABLE %s USING parquet CLUSTERED BY (id) INTO 4 BUCKETS AS SELECT * FROM orders"
              .formatted(table));
      spark.sql("ANALYZE TABLE %s COMPUTE STATISTICS FOR ALL COLUMNS".formatted(table));
    }
    String sql = "SELECT one.id, two.customer FROM one JOIN two USING (id)";

    spark.sparkContext().setJobGroup("analyzed", "", false);
    assertThat(explain(sql)).contains("100k").doesNotContain("Send: hash");
    spark.sparkContext().clearJobGroup();
    assertThat(spark.sparkContext().statusTracker().getJobIdsForGroup("analyzed")).isEmpty();
    assertThat(physical(sql)).doesNotContain("Exchange");
  }

  @Test
  void cachedTablesAndThoseOfV2AreServed() {
    spark.conf().set("spark.sql.sources.useV1SourceList", "");
    spark.read().parquet(DATA.resolve("orders").toString()).createOrReplaceTempView("orders");
    Dataset<Row> customers = spark.table("customers").where("id >= 0").cache();
    customers.count();
    customers.createOrReplaceTempView("cached");
    String sql = REVENUE.formatted("").replace("customers", "cached");

    assertThat(explain(sql)).startsWith("Changed");
    assertThat(physical(sql)).contains("BatchScan", "InMemoryTableScan");
    assertThat(Answer.of(spark.sql(sql))).isEqualTo(Answer.ofSpark(spark, sql));
    customers.unpersist();
  }

  @Test
  void onlyAStatesKeysRemoveAJoin(@TempDir Path folder) throws IOException {
    spark.conf().set("spark.shardplan.leastGain", "-Infinity");
    String counting = "SELECT count(*) FROM items i LEFT JOIN orders o ON o.id = i.order_id";
    assertThat(physical(counting)).contains("Join");

    spark
        .conf()
        .set(
            "spark.shardplan.state",
            Files.writeString(
                    folder.resolve("cluster.json"),
                    """
        {"tables": [{"name": "o", "primaryKey": ["id"], "columns": [{"name": "id", "type": "bigint"}], "source": {"type": "file", "path": "%s"}}]}"""
                        .formatted(DATA.resolve("orders")))
                .toString());
    assertThat(physical(counting)).doesNotContain("Join");
  }

  @Test
  void anEarlyGroupThatTheJoinDropsDoesNotOverflow() {
    String sql =
        "SELECT c.country, sum(v) FROM (SELECT customer, CASE WHEN customer = %d THEN 4611686018427387904L ELSE 1L END AS v FROM orders) o JOIN customers c ON c.id = o.customer WHERE c.id %% 2 = 0 GROUP BY 1";
    spark.conf().set("spark.sql.autoBroadcastJoinThreshold", -1);

    assertThat(explain(sql.formatted(1))).contains("aggregate one input early");
    assertThat(Answer.of(spark.sql(sql.formatted(1))))
        .isEqualTo(Answer.ofSpark(spark, sql.formatted(1)))
        .extracting(Answer::error)
        .isEqualTo("");
    assertThat(Answer.of(spark.sql(sql.formatted(2))).error()).isEqualTo("ARITHMETIC_OVERFLOW");
  }

  @Test
  void whatDependsOnHowSparkRunsItIsLeft() {
    String joined =
        "FROM items i JOIN orders o ON o.id = i.order_id JOIN customers c ON c.id = o.customer WHERE c.tier = 7";

    assertThat(explain("SELECT rand(1) " + joined)).contains("non-deterministic");
    assertThat(explain("SELECT * " + joined + " LIMIT 5")).contains("a limit above it");
    assertThat(explain("SELECT * " + joined + " ORDER BY price LIMIT 5")).startsWith("Changed");
  }

  @Test
  void twoCopiesOfASubqueryMayHaveTheSameAttributes() {
    spark.conf().set("spark.shardplan.leastGain", "-Infinity");
    String sql =
        "SELECT count(*) FROM customers WHERE tier = 1 AND (id, tier) NOT IN (SELECT id + 100, tier FROM customers)";

    assertThat(Answer.of(spark.sql(sql)).rows()).containsExactly("1");
  }

  /** With our plan wherever we have one. */
  private Answer assertSparksAnswer(String sql) {
    spark.conf().set("spark.shardplan.leastGain", "-Infinity");
    Answer ours = Answer.of(spark.sql(sql));
    assertThat(ours).isEqualTo(Answer.ofSpark(spark, sql));
    return ours;
  }

  @Test
  void aFolderAtTwoTimesIsTwoTables(@TempDir Path folder) {
    for (String view : List.of("before", "after")) {
      spark
          .range(10)
          .selectExpr("id + " + view.length() * 100 + " AS id")
          .write()
          .mode("append")
          .parquet(folder.toString());
      spark.read().parquet(folder.toString()).createOrReplaceTempView(view);
    }

    assertThat(assertSparksAnswer("SELECT id FROM after LEFT ANTI JOIN before USING (id)").rows())
        .hasSize(10);
  }

  @Test
  void sessionsStillMerge() {
    assertThat(
            assertSparksAnswer(
                    "SELECT count(*) FROM (SELECT customer, timestamp_seconds(id) AS at FROM orders WHERE id < 500) JOIN customers c ON c.id = customer GROUP BY country, session_window(at, '5 minutes')")
                .rows())
        .hasSize(3);
  }

  @Test
  void malformedLinesAreDroppedForEachScanApart(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("m.csv"), "1,1\n2,bad\n");
    spark
        .read()
        .schema("a int, b int")
        .option("mode", "DROPMALFORMED")
        .csv(file.toString())
        .createOrReplaceTempView("m");

    assertThat(
            assertSparksAnswer("SELECT * FROM (SELECT sum(a) FROM m), (SELECT sum(b) FROM m)")
                .rows())
        .containsExactly("3|1");
  }

  @Test
  void aValueThatSparkComputesOnlyForMatchesIsNotComputedForOthers() {
    String raw =
        "SELECT customer, CAST(IF(customer % 2 = 0, '1', 'n/a' || id) AS int) AS n FROM orders WHERE id < 50";

    assertThat(
            assertSparksAnswer(
                    "SELECT sum(n) FROM ("
                        + raw
                        + ") JOIN (SELECT id * 2 AS even FROM customers) ON even = customer")
                .error())
        .isEmpty();
  }

  @Test
  void aConstantKeyLeavesEqualConstantsAlone() {
    assertThat(
            assertSparksAnswer(
                    "SELECT 'all', round(sum(tier / 2), 0) FROM orders o JOIN customers c ON c.id = o.customer GROUP BY 1")
                .rows())
        .hasSize(1);
  }

  @Test
  void theUnreadEndOfATableInOrderIsNotTakenToBeEmpty(@TempDir Path folder) {
    spark.range(0, 2_000_000, 1, 1).write().mode("append").parquet(folder.toString());
    spark.conf().set("spark.shardplan.leastGain", "-Infinity");

    assertThat(
            explain(
                "SELECT count(*) FROM parquet.`%s` a JOIN orders o ON o.id = a.id %% 7 WHERE a.id >= 1500000"
                    .formatted(folder)))
        .containsPattern("500k .* Scan junit");
  }

  @Test
  void fasterSumsCostNoPruningAndNoCompiledCode() {
    String paid = "SELECT tier AS day, sum(d) AS total FROM prices WHERE id < 3 GROUP BY tier";
    spark
        .table("customers")
        .selectExpr("*", "CAST(id AS decimal(18, 2)) AS d")
        .localCheckpoint()
        .createOrReplaceTempView("prices");
    Dataset<Row> query =
        spark.sql(
            "SELECT /*+ BROADCAST(p) */ sum(price), max(total) FROM items JOIN ("
                + paid
                + ") p USING (day)");
    query.collectAsList();

    assertThat(ShardplanExplain.of(query)).contains("as longs");
    assertThat(query.queryExecution().executedPlan().toString())
        .contains("dynamicpruningexpression(day")
        .doesNotContain("dynamicpruningexpression(true)");
    assertThat(
            explain(
                IntStream.range(1, 30)
                    .mapToObj(i -> "sum(d * " + i + ".5)")
                    .collect(joining(", ", "SELECT ", " FROM prices"))))
        .doesNotContain("as longs");
  }

  @Test
  void aCollationThatWasNamedStaysInTheType() {
    String sql =
        REVENUE.formatted("").replace("SELECT  c.country,", "SELECT 'a' COLLATE utf8_binary AS g,");

    assertThat(explain(sql)).startsWith("Changed");
    assertThat(Answer.of(spark.sql(sql))).isEqualTo(Answer.ofSpark(spark, sql));
  }

  @Test
  void anInputOfUnknownSizeIsNeverRead() {
    spark
        .createDataFrame(spark.range(3).toDF().rdd(), spark.range(3).schema())
        .createOrReplaceTempView("local");

    assertThat(explain("SELECT * FROM local JOIN orders USING (id)")).contains("is not known");
  }

  @Test
  void aStreamIsLeftAlone() throws Exception {
    // Being strict, the extension would fail by this if it looked at the plan.
    spark.conf().set("spark.shardplan.deadline", "0ms");
    StreamingQuery query =
        spark
            .readStream()
            .schema(spark.table("orders").schema())
            .parquet(DATA.resolve("orders").toString())
            .join(spark.table("customers").withColumnRenamed("id", "customer"), "customer")
            .writeStream()
            .format("noop")
            .start();
    query.processAllAvailable();

    assertThat(query.recentProgress()[0].numInputRows()).isEqualTo(100_000);
    query.stop();
  }

  @ParameterizedTest
  @CsvSource({
    "deadline, 0ms, planning took longer",
    "state, /no/such/state.json, state.json",
    "leastGain, much, spark.shardplan.leastGain must be a number"
  })
  void aFailureLeavesSparksPlanUnlessStrict(String setting, String value, String cause) {
    String sql = REVENUE.formatted("");
    spark.conf().set("spark.shardplan." + setting, value);
    assertThatThrownBy(() -> explain(sql)).hasMessageContaining(cause);

    spark.conf().set("spark.shardplan.strict", false);
    assertThat(explain(sql)).startsWith("Left as Spark planned it").contains(cause);
    assertThat(physical(sql)).contains("SortMergeJoin");
  }

  @Test
  void onlyTestedReleasesAreServed() {
    assertThat(List.of("4.0.0", "4.3.12")).allMatch(ShardplanExtensions::supports);
    assertThat(List.of("3.5.6", "4.4.0", "4.30.0", "5.0.0"))
        .noneMatch(ShardplanExtensions::supports);
  }
}
