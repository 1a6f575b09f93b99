package dev.shardplan.spark;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Streams;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/** Runs queries on Spark and embedded. Rows are compared as text, which shows each value's form. */
record BothExecutors(Cluster cluster, SparkExecutor executor) {
  BothExecutors(SparkSession spark, Cluster cluster) {
    this(cluster, SparkExecutor.of(spark, cluster));
  }

  /** A session with daylight saving and lax arithmetic, on which nothing may depend. */
  static SparkSession startSession() {
    SparkSession spark = SparkSessions.start("local[2]");
    spark.conf().set("spark.sql.ansi.enabled", "false");
    spark.conf().set("spark.sql.session.timeZone", "America/Los_Angeles");
    return spark;
  }

  Plan plan(String sql) {
    return Optimizer.forCluster(cluster).optimize(Sql.parse(sql, cluster));
  }

  List<String> onSpark(String sql) {
    Plan plan = plan(sql);
    return text(plan, executor.prepare(plan).collect());
  }

  /** The order counts if the query ends in one. */
  @CanIgnoreReturnValue
  SparkQuery assertSameRows(String sql) {
    Plan plan = plan(sql);
    List<String> expected = text(plan, EmbeddedExecutor.forCluster(cluster).run(plan).rows());
    SparkQuery query = executor.prepare(plan);
    List<String> actual = text(plan, query.collect());
    assertThat(expected).as(sql).isNotEmpty();
    if (sql.matches(".* ORDER BY [^)]*")) {
      assertThat(actual).as(sql).isEqualTo(expected);
    } else {
      assertThat(actual).as(sql).containsExactlyInAnyOrderElementsOf(expected);
    }
    return query;
  }

  private static List<String> text(Plan plan, List<List<Object>> rows) {
    return mapAll(
        rows,
        row ->
            String.join(
                " | ",
                Streams.zip(
                        plan.outputs().stream(),
                        row.stream(),
                        (output, value) ->
                            value == null ? "NULL" : output.column().type().toText(value))
                    .toList()));
  }
}
