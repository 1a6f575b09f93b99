package dev.shardplan.optimizer;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cluster.Cluster;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each rewrite where it must fire, and where it must not. */
class RewritesTest {
  private static final Cluster CLUSTER =
      Planned.cluster(
          """
      {'machines': [{'name': 'm', 'count': 4}], 'tables': [
        {'name': 'a', 'rows': 1e6, 'primaryKey': ['id'], 'columns': [{'name': 'id', 'type': 'int'}, {'name': 'x', 'type': 'int'}, {'name': 'd', 'type': 'date'}]},
        {'name': 'b', 'rows': 1e6, 'primaryKey': ['id'], 'columns': [{'name': 'id', 'type': 'int'}, {'name': 'y', 'type': 'int'}]}]}""");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      FROM a WHERE x < 2 * 3 + 1 AND TRUE | x < 7
      FROM a WHERE NOT (5 < x OR id IS NULL) | x <= 5
      FROM a WHERE x = 1 OR x = 2 OR NULL | x IN (1, 2)
      FROM a WHERE d < DATE '2020-01-31' + INTERVAL '1' MONTH | d < DATE '2020-02-29'
      FROM a WHERE CASE WHEN x > 0 THEN 1 / 0 END = 1 | CASE WHEN x > 0 THEN 1 / 0 ELSE NULL END = 1
      FROM a WHERE random() < 2 OR random() < 2 | random() < 2 OR random() < 2
      FROM a JOIN b ON x = y WHERE y IN (3, 4) | x IN (3, 4)
      FROM b LEFT JOIN a ON x = y WHERE y > 3 | x > 3
      FROM a LEFT JOIN b ON x = y AND x > 3 | TRUE
      FROM a FULL JOIN b ON x = y AND x > 3 | TRUE
      FROM a, b WHERE x = y AND a.id = y | x = id
      FROM a, b WHERE (a.id = b.id AND x = 1 AND y = 2) OR (a.id = b.id AND x = 3 AND y = 4) | x IN (1, 3)
      FROM a, b WHERE a.id = b.id AND (x = 1 OR y = 2) | TRUE
      FROM a JOIN b ON a.id = b.id WHERE 10 / x > 1 | TRUE
      FROM a JOIN b ON a.id = b.id WHERE x + 1 > 5 | CAST(x AS decimal) + 1 > 5
      FROM (SELECT x, count(*) n FROM a GROUP BY x) g WHERE x = 1 AND n = 2 | x = 1
      FROM (SELECT x FROM a ORDER BY id LIMIT 5) s WHERE x = 1 | TRUE
      FROM (SELECT x, id, rank() OVER (PARTITION BY x ORDER BY d) FROM a) w WHERE x = 1 AND id = 2 | x = 1
      FROM (SELECT x FROM a UNION SELECT y FROM b) u WHERE x = 1 | x = 1
      """)
  void theFilterThatReachesTheScan(String query, String filter) {
    assertThat(Planned.of(CLUSTER, "SELECT * " + query).scan("a").filter()).hasToString(filter);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      * FROM a LEFT JOIN b ON x = y WHERE b.id > 0 | [INNER]
      * FROM a LEFT JOIN b ON x = y WHERE coalesce(b.id, 1) > 0 | [LEFT]
      * FROM a LEFT JOIN b ON x = y WHERE b.id > 0 OR x > 0 | [LEFT]
      * FROM a FULL JOIN b ON x = y WHERE a.id > 0 | [LEFT]
      * FROM a FULL JOIN b ON x = y WHERE a.id > b.id | [INNER]
      x FROM a LEFT JOIN b ON x = b.id | []
      x FROM a LEFT JOIN b ON x = y | [LEFT]
      * FROM a WHERE x IN (SELECT y FROM b) | [SEMI]
      * FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE y = x) | [ANTI]
      * FROM a WHERE x NOT IN (SELECT y FROM b) | [NULL_AWARE_ANTI]
      * FROM a WHERE id NOT IN (SELECT id FROM b) | [ANTI]
      * FROM a WHERE x = 1 OR EXISTS (SELECT 1 FROM b WHERE y = x) | [MARK]
      (SELECT y FROM b WHERE b.id = x) FROM a | [LEFT]
      (SELECT id FROM b WHERE y = x) FROM a | [SINGLE]
      * FROM a WHERE id > (SELECT max(id) FROM b WHERE y = x) | [INNER]
      * FROM a WHERE id > (SELECT count(*) FROM b WHERE y = x) | [LEFT]
      * FROM a JOIN b ON x = y WHERE 1 = 2 | []
      """)
  void theJoinsThatAreLeft(String query, String kinds) {
    assertThat(
            mapAll(
                Planned.plainly(CLUSTER, "SELECT " + query).all(Operator.Join.class),
                Operator.Join::kind))
        .hasToString(kinds);
  }

  @Test
  void aScanReadsOnlyTheColumnsThatAreUsed() {
    assertThat(
            Planned.of(CLUSTER, "SELECT x FROM (SELECT *, id + 1 AS next FROM a) s WHERE d IS NULL")
                .scan("a")
                .positions()
                .values())
        .containsExactly(1, 2);
  }

  @Test
  void aSharedSubplanIsInlinedOrKeptAsItsPriceAndMeaningAllow() {
    Function<String, Integer> temps =
        sql -> Planned.of(Cluster.spec("tpch-8"), sql).all(Operator.Temp.class).size();
    assertThat(
            temps.apply(
                "WITH t AS (SELECT l_tax, count(*) n FROM lineitem GROUP BY l_tax) SELECT * FROM t x, t y WHERE x.n < y.n"))
        .isOne();
    assertThat(
            temps.apply(
                "WITH t AS (SELECT * FROM orders) SELECT * FROM t x, t y WHERE x.o_orderkey = 1 AND y.o_custkey = 2"))
        .isZero();
    assertThat(
            temps.apply(
                "WITH t AS (SELECT *, random() r FROM orders) SELECT * FROM t x, t y WHERE x.o_orderkey = 1 AND y.o_orderkey = 2"))
        .isOne();
  }
}
