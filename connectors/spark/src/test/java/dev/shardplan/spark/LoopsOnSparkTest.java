package dev.shardplan.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.expression.ParameterValues;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Recursion, table functions, frames that exclude rows, and parameters, beside embedded runs. */
class LoopsOnSparkTest {
  /** The same graph with a cycle, once said to be small and once to be large. */
  private static final Cluster CLUSTER =
      Cluster.parse(
          """
          {"engine": {"profile": "spark", "rounds": 6}, "machines": [{"name": "node", "count": 2}], "tables": [
           {"name": "small", EDGES},
           {"name": "large", "rows": 1e9, "placement": {"type": "hash", "columns": ["a"]}, EDGES}]}"""
              .replace(
                  "EDGES",
                  """
                  "columns": [{"name": "a", "type": "integer"}, {"name": "b", "type": "integer"}, {"name": "w", "type": "decimal"}],
                  "source": {"type": "inline", "rows": [[1, 2, "1.0"], [1, 3, "1.00"], [2, 4, 2], [3, 4, 2], [4, 1, null], [4, null, 1]]}"""));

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
        "WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT b FROM r JOIN small ON a = n) SELECT * FROM r",
        "WITH RECURSIVE r(s, n) AS (SELECT a, b FROM large UNION SELECT s, b FROM r JOIN large ON a = n) SELECT * FROM r",
        "WITH RECURSIVE r(n, path, total) AS (SELECT b, ARRAY[a], w FROM large UNION ALL SELECT b, path || a, total + w FROM r JOIN small ON a = n WHERE a <> ALL (path)) SELECT * FROM r",
        "WITH RECURSIVE r(n) AS (SELECT a FROM large WHERE a = 9 UNION ALL SELECT n + 1 FROM r) SELECT count(*) FROM r",
        "WITH RECURSIVE r(w) AS (SELECT w FROM large UNION SELECT w * 1.0 FROM r) SELECT count(*) FROM r",
        "WITH RECURSIVE e AS MATERIALIZED (SELECT DISTINCT a, b FROM large), r(n) AS (SELECT b FROM e WHERE a = 1 UNION SELECT b FROM r JOIN e ON a = n) SELECT * FROM r x JOIN r y USING (n) JOIN e ON a = n",
        "WITH RECURSIVE r(n) AS (SELECT 1 UNION (WITH w AS MATERIALIZED (SELECT n FROM r) SELECT b FROM w JOIN large ON a = n UNION ALL SELECT a FROM w JOIN small ON b = n)) SELECT * FROM r",
        "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT m FROM r, LATERAL (WITH RECURSIVE s(m) AS (SELECT n + 1 UNION SELECT b FROM s JOIN small ON a = m WHERE b > m) SELECT m FROM s) i WHERE n < 3) SELECT * FROM r",
        "SELECT a, g, n FROM large LEFT JOIN generate_series(a, b) WITH ORDINALITY s(g, n) ON true",
        "SELECT g, x, y, key, value FROM generate_series(DATE '2024-01-31', DATE '2024-03-01', INTERVAL '1 month') g, unnest(ARRAY[1, 2], ARRAY['a']) u(x, y), jsonb_each('{\"k\": [1]}')",
        "SELECT a, b, sum(b) OVER (ORDER BY a RANGE UNBOUNDED PRECEDING EXCLUDE TIES), count(*) OVER (PARTITION BY a ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING EXCLUDE CURRENT ROW) FROM large",
        "SELECT a, b FROM large ORDER BY (a) FETCH FIRST 1 ROW WITH TIES"
      })
  void givesTheSameRows(String sql) {
    both.assertSameRows(sql);
  }

  @Test
  void aLoopThatDoesNotEndFailsAndKeepsNothing() {
    assertThatThrownBy(
            () ->
                both.onSpark(
                    "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT * FROM r"))
        .hasMessageContaining("6 rounds");
    assertThat(spark.sparkContext().getPersistentRDDs().size()).isZero();
  }

  @Test
  void aSourceIsReadOnceForAllRounds() {
    DriverReads driver = new DriverReads(CLUSTER);
    PhysicalNode scan =
        Iterables.find(
            both.plan("SELECT a FROM small").nodes(),
            node -> node.operator() instanceof Operator.Scan);
    Supplier<List<List<List<Object>>>> rows =
        driver.add(CLUSTER.tables().get(0), (Operator.Scan) scan.operator(), scan);
    driver.run();
    List<Object> first = rows.get().get(0).get(0);
    driver.run();
    assertThat(rows.get().get(0).get(0)).isSameAs(first);
  }

  @Test
  void aGenericPlanRunsOnlyOnceItIsBound() {
    Plan generic = both.plan("SELECT b FROM large WHERE a = ANY($1) ORDER BY b LIMIT $2 OFFSET 1");
    assertThatThrownBy(() -> both.executor().prepare(generic).collect())
        .isInstanceOf(InvalidQueryException.class);
    assertThat(
            both.executor()
                .prepare(generic.bind(ParameterValues.inOrder(List.of(1, 2), 2)))
                .collect())
        .containsExactly(List.of(3L), List.of(4L));
  }
}
