package dev.shardplan.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.EmbeddedExecutor;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Where Spark's own meaning differs from ours, or might, the embedded executor's rows still come.
 */
class SameAsEmbeddedTest {
  private static final Cluster CLUSTER =
      Cluster.parse(
          """
      {"engine": "spark", "machines": [{"name": "node", "count": 2}], "tables": [
       {"name": "t", "columns": [{"name": "i", "type": "integer"}, {"name": "b", "type": "bigint"}, {"name": "h", "type": "smallint"},
         {"name": "d", "type": "decimal(10,2)"}, {"name": "n", "type": "decimal"}, {"name": "f", "type": "double"}, {"name": "s", "type": "varchar"},
         {"name": "born", "type": "date"}, {"name": "moment", "type": "timestamp"}],
        "source": {"type": "inline", "rows": [
         [7, 9007199254740993, 1, 2.50, 1.5, 0.0, "a_b", "1582-10-10", "2020-03-08 02:30:00"],
         [-7, -1, -32768, -2.55, 1.50, -0.5, "Z", "2024-02-29", "1969-12-31 23:59:59.999999"],
         [0, 7, 0, 0.00, 0.000000000000000000000000000000000000000001, 9007199254740992, "\uD83D\uDE00", "1970-01-01", "1500-01-01 00:00:00"],
         [2147483647, 9223372036854775807, 7, 99999999.99, 7, 7, "\uFF5E\\nx", "0001-01-01", null],
         [7, 7, 7, 7.00, -3, 2.5, "", null, null],
         [null, null, null, null, null, null, null, null, null]]}}]}""");

  private static SparkSession spark;
  private static BothExecutors both;

  @BeforeAll
  static void start() {
    spark = BothExecutors.startSession();
    both = new BothExecutors(spark, CLUSTER);
  }

  @AfterAll
  static void stop() {
    spark.stop();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT i / 2, i % 3, b / -2, h / 2, -i, abs(i), i / 2.0, f / 4, f * i, d * d - i, d / 3, d % 2, -d, n * n, n + d FROM t",
        "SELECT d * d * d * d * 0.001, d * 1e3, CAST(d AS integer), CAST(d AS decimal(12,1)), CAST(f AS bigint), CAST(d AS double precision), CAST(d AS varchar), CAST(i AS decimal) FROM t",
        "SELECT b = f, b < f, i = d, d = n, i = b, h IN (1, 7), d IN (2.5, 7), i IN (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11), i IS DISTINCT FROM h FROM t",
        "SELECT s LIKE 'a%', s LIKE '%x', s LIKE '%\\_%', s LIKE '_', s LIKE '%', s LIKE '', s || 'x', substring(s, 2, 1), substring(s, 0, 2), substring(s, 2), upper(s) FROM t",
        "SELECT born, moment, extract(year FROM born), extract(day FROM born), born + 1, moment + INTERVAL '1 month', moment - moment, born < moment, CAST(born AS timestamp) FROM t",
        "SELECT CASE WHEN i <> 0 THEN 14 / i END, i <> 0 AND 14 / i > 1, i = 0 OR 14 / i > 1, coalesce(d, i, 0), coalesce(n, d), CASE WHEN i > 0 THEN h ELSE b END, NULL FROM t",
        "SELECT i FROM t WHERE i <> 0 AND 14 / i > 1",
        "SELECT s FROM t ORDER BY s",
        "SELECT n, i FROM t ORDER BY n DESC, i LIMIT 3 OFFSET 1",
        "SELECT f FROM t ORDER BY f NULLS FIRST LIMIT 4",
        "SELECT sum(i), sum(b), sum(d), avg(i), avg(b), avg(d), min(s), max(born), count(f), count(*) FILTER (WHERE i > 0), sum(14 / i) FILTER (WHERE i <> 0), bool_and(i > 0) FROM t",
        "SELECT sum(n), avg(n), max(n), count(DISTINCT i), string_agg(s, ',' ORDER BY s) FROM t",
        "SELECT sum(i), count(*), avg(d) FROM t WHERE i = 99",
        "SELECT i > 0, sum(CAST(h AS decimal(5,0))), sum(-d), sum(CAST(b / 10 AS decimal(18,0))), sum(CAST(b / -10 AS decimal(18,0))), avg(CAST(d AS decimal(17,9))) FROM t, (VALUES (1), (2), (3), (4), (5), (6), (7), (8), (9), (10), (11), (12)) v (k) GROUP BY 1",
        "SELECT n, count(*) FROM t GROUP BY n",
        "SELECT i > 0, stddev(CAST(h AS double precision))::real, corr(i, h)::real, length(string_agg(s, ', ')), length(json_agg(s)::text), length(json_object_agg(1, s)::text) FROM t GROUP BY 1",
        "SELECT f * 0, count(*) FROM t GROUP BY 1",
        "SELECT i, s, sum(d) FROM t GROUP BY ROLLUP (i, s)",
        "SELECT i, rank() OVER (ORDER BY i), dense_rank() OVER (ORDER BY i), sum(d) OVER (ORDER BY i), avg(d) OVER (PARTITION BY i), count(*) OVER () FROM t",
        "SELECT s, lag(i) OVER (ORDER BY s), sum(h) OVER (ORDER BY s ROWS 1 PRECEDING), max(i) OVER (ORDER BY i GROUPS 1 PRECEDING) FROM t",
        "SELECT a.i, c.d FROM t a FULL JOIN t c ON a.i = c.d",
        "SELECT a.s, c.s FROM t a JOIN t c ON a.n = c.n",
        "SELECT a.s, c.s FROM t a JOIN t c ON a.f * 0 = -c.f * 0",
        "SELECT a.i, c.b FROM t a LEFT JOIN t c ON a.i IS NOT DISTINCT FROM c.b",
        "SELECT a.i, c.i FROM t a FULL JOIN t c ON a.i < c.h",
        "SELECT i, i IN (SELECT h FROM t), EXISTS (SELECT 1 FROM t c WHERE c.b = a.i), (SELECT s FROM t c WHERE c.b = a.b AND c.h = a.h) FROM t a",
        "SELECT i FROM t WHERE i NOT IN (SELECT h FROM t WHERE h > 0)",
        "SELECT d FROM t UNION SELECT n FROM t UNION SELECT h FROM t",
        "SELECT i FROM t EXCEPT ALL SELECT h FROM t",
        "SELECT i FROM t, (SELECT 1) one",
        "SELECT i, sum(CASE WHEN i > 0 THEN d WHEN i < 0 THEN 0.5 ELSE 0 END), sum(coalesce(d, h, 0)) FROM t GROUP BY i",
        "SELECT d FROM t UNION ALL SELECT h FROM t UNION ALL SELECT NULL",
        "SELECT count(x), min(x), sum(y) FROM (SELECT 5 AS x, 0.5 AS y FROM t UNION ALL SELECT h, d FROM t) u",
        "SELECT a.i FROM t a FULL JOIN (SELECT 1 FROM t) c ON a.i > 0",
      })
  void givesTheSameRows(String sql) {
    both.assertSameRows(sql);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1 / i",
        "1 % i",
        "1 / d",
        "1 / f",
        "i + 1",
        "b * 2",
        "-h",
        "CAST(b AS integer)",
        "CAST(d AS decimal(3,1))",
        "CAST(s AS integer)",
        "(SELECT c.s FROM t c WHERE c.i = t.i)"
      })
  void failsAlike(String expression) {
    Plan plan = both.plan("SELECT " + expression + " FROM t");
    assertThat(catchThrowable(() -> EmbeddedExecutor.forCluster(CLUSTER).run(plan)))
        .isInstanceOf(EvaluationException.class);
    assertThatThrownBy(() -> both.executor().prepare(plan).collect())
        .isInstanceOf(EvaluationException.class);
  }
}
