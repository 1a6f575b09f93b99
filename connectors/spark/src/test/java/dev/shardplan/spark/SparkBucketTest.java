package dev.shardplan.spark;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.Engine;
import dev.shardplan.cluster.InvalidClusterException;
import dev.shardplan.cluster.Placement;
import dev.shardplan.cluster.PlacementBuilder;
import dev.shardplan.cluster.SourceBuilder;
import dev.shardplan.cluster.TableBuilder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds spark-bucket to Spark's own hash, and reads tables that a function or lists place. */
class SparkBucketTest {
  private static final int BUCKETS = 1009;

  @TempDir private static Path folder;
  private static SparkSession spark;

  @BeforeAll
  static void start() {
    spark = SparkSessions.start("local[2]");
    spark.conf().set("spark.sql.datetime.java8API.enabled", "true");
    Dataset<Row> rows = spark.range(100).selectExpr("CAST(id % 20 AS int) AS k", "id");
    rows.write().bucketBy(4, "k").option("path", folder.resolve("t").toString()).saveAsTable("t");
    rows.write().parquet(folder.resolve("plain.parquet").toString());
  }

  @AfterAll
  static void stop() {
    spark.stop();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id > 0",
        "CAST(id * 218 AS smallint)",
        "CAST(nullif(id, 3) * 14316557 AS int)",
        "id * 61489146912365172",
        "CAST(id * 1250.125 AS decimal(18,3))",
        "CAST(id * 1250.125 AS decimal(19,3))",
        "CAST(id * 123456789012345678901234.5 AS decimal(38,2))",
        "left(concat('é€', md5(string(id))), int(abs(id) % 35))",
        "unhex(left(md5(string(id)), int(abs(id) % 16 * 2)))",
        "date_add(DATE '1970-01-01', int(id * 997))",
        "timestamp_micros(id * 60000000001007)",
        "CAST(timestamp_micros(id * 60000000001007) AS timestamp_ntz)",
        "int(nullif(id % 5, 0)); string(nullif(id % 7, 1)); id"
      })
  void aKeyIsInSparksBucket(String key) {
    List<String> columns = new ArrayList<>(Splitter.on("; ").splitToList(key));
    int width = columns.size();
    columns.add("pmod(hash(" + String.join(", ", columns) + "), " + BUCKETS + ")");
    Dataset<Row> rows = spark.range(-150, 150).selectExpr(columns.toArray(new String[0]));
    TableBuilder table = TableBuilder.named("t");
    String[] names = IntStream.range(0, width).mapToObj(i -> "c" + i).toArray(String[]::new);
    for (int i = 0; i < width; i++) {
      table.column(names[i], SparkTypes.typeOf(rows.schema().fields()[i].dataType()));
    }
    table.placement(PlacementBuilder.hash(names).function("spark-bucket").shards(BUCKETS));
    Placement placement = Cluster.builder().table(table).build().tables().get(0).placement();
    assertThat(rows.collectAsList())
        .hasSize(300)
        .allSatisfy(
            row -> {
              List<Object> values = IntStream.range(0, width).mapToObj(row::get).toList();
              assertThat(placement.holds(values)).isTrue();
              assertThat(placement.shardOf(values)).isEqualTo(row.getInt(width));
            });
  }

  private static BothExecutors over(Type key, PlacementBuilder placement, SourceBuilder source) {
    return new BothExecutors(
        spark,
        Cluster.builder()
            .machines("node", 2)
            .engine(Engine.SPARK)
            .table(
                TableBuilder.named("t")
                    .column("k", key)
                    .column("id", Type.BIGINT)
                    .placement(placement)
                    .source(source))
            .build());
  }

  private static PlacementBuilder buckets() {
    return PlacementBuilder.hash("k").function("spark-bucket").shards(4);
  }

  @Test
  void aBucketedTableIsPrunedAndGroupedWhereItLies() {
    SourceBuilder source = SourceBuilder.ofType("spark").with("table", "t");
    BothExecutors executors = over(Type.INTEGER, buckets(), source);
    assertRightRows(executors);
    assertThatThrownBy(
            () -> over(Type.BIGINT, buckets(), source).onSpark("SELECT id FROM t WHERE k = 3"))
        .isInstanceOf(InvalidClusterException.class)
        .hasMessageContaining("buckets");
  }

  @Test
  void oneFileIsSplitByAFunctionAnExpressionOrLists() {
    for (PlacementBuilder placement :
        List.of(
            buckets(),
            PlacementBuilder.hash("k").expression("k / 3").shards(4),
            PlacementBuilder.list("k", List.of(List.of(1, 2), List.of(3))).defaultShard(2))) {
      assertRightRows(
          over(Type.INTEGER, placement, SourceBuilder.file(folder.resolve("plain.parquet"))));
    }
  }

  private static void assertRightRows(BothExecutors executors) {
    assertThat(executors.onSpark("SELECT id FROM t WHERE k = 3"))
        .containsExactlyInAnyOrder("3", "23", "43", "63", "83");
    assertThat(executors.onSpark("SELECT k, count(*) FROM t GROUP BY k"))
        .containsExactlyInAnyOrderElementsOf(
            mapAll(IntStream.range(0, 20).boxed().toList(), k -> k + " | 5"));
  }
}
