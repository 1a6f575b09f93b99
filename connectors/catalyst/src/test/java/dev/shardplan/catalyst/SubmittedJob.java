package dev.shardplan.catalyst;

import java.io.IOException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A job that knows nothing of Shardplan. */
public final class SubmittedJob {
  private SubmittedJob() {}

  public static void main(String[] arguments) throws IOException {
    try (SparkSession spark = SparkSession.builder().getOrCreate()) {
      spark.range(3_000_000).selectExpr("id", "hash(id) AS other").write().parquet(arguments[0]);
      spark.read().parquet(arguments[0]).createOrReplaceTempView("t");
      Dataset<Row> rows =
          spark.sql(
              "SELECT count(*) FROM t a JOIN t b ON b.id = a.id JOIN t c ON c.id = b.id WHERE c.id % 1000 = 0");
      System.out.println("counted " + rows.collectAsList().get(0).getLong(0));
      System.out.println(rows.queryExecution().optimizedPlan());
    }
  }
}
