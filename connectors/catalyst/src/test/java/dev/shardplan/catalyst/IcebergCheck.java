package dev.shardplan.catalyst;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

/**
 * Iceberg is built for Spark 4.1, so this runs only through {@code connectors/catalyst/releases}.
 */
class IcebergCheck {
  @Test
  void itsTablesAreSampledJoinedPrunedAndWritten() {
    SparkSession spark = Sessions.usual();
    spark.conf().set("spark.sql.catalog.lake", "org.apache.iceberg.spark.SparkCatalog");
    spark.conf().set("spark.sql.catalog.lake.type", "hadoop");
    spark.conf().set("spark.sql.catalog.lake.warehouse", Sessions.folder("lake").toString());
    spark.conf().set("spark.shardplan.network", "10 Mbit/s");
    spark.conf().set("spark.sql.autoBroadcastJoinThreshold", "100k");
    spark.sql(
        "CREATE TABLE lake.shop.items USING iceberg PARTITIONED BY (day) AS SELECT id div 4 AS order_id, int(id % 97) AS price, int(id % 8) AS day FROM range(400000)");
    spark.sql(
        "CREATE TABLE lake.shop.orders USING iceberg AS SELECT id, pmod(hash(id), 5000) AS customer FROM range(100000)");
    spark.sql(
        "CREATE TABLE lake.shop.customers USING iceberg AS SELECT id, int(id % 100) AS tier FROM range(5000)");
    String sql =
        "SELECT day, sum(price) AS revenue FROM lake.shop.items i JOIN lake.shop.orders o ON o.id = i.order_id JOIN lake.shop.customers c ON c.id = o.customer WHERE c.tier = 7 AND day < 6 GROUP BY day";
    Answer expected = Answer.ofSpark(spark, sql);

    assertThat(ShardplanExplain.of(spark.sql(sql)))
        .startsWith("Changed")
        .containsPattern("300k .* Scan lake_shop_items");
    assertThat(Answer.of(spark.sql(sql))).isEqualTo(expected);

    spark.sql("CREATE TABLE lake.shop.revenue USING iceberg AS " + sql);
    assertThat(Answer.of(spark.table("lake.shop.revenue"))).isEqualTo(expected);

    spark.sql("INSERT INTO lake.shop.items SELECT * FROM lake.shop.items");
    assertThat(ShardplanExplain.of(spark.sql(sql))).containsPattern("600k .* Scan lake_shop_items");
  }
}
