package dev.shardplan.conformance.random;

import static dev.shardplan.algebra.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Resources;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Random queries whose fault needs their very cluster. */
class ReplayTest {
  @Test
  void aReductionDoesNotTestBigintsAgainstDoubles() throws IOException {
    Cluster cluster =
        Cluster.parse(
            Resources.toString(
                Resources.getResource("cases/replayed/bigints-beside-doubles.json"),
                StandardCharsets.UTF_8));
    String sql =
        """
        SELECT
          (SELECT x2.k FROM t1 AS x2 FULL JOIN t3 AS x3 ON x2.a = x3.k
           WHERE (x3.m < -1.0 OR x2.a <> 2) AND x3.k = x1.f ORDER BY 1 LIMIT 1),
          first_value(DATE '2024-01-03')
            OVER (ORDER BY x1.s, x1.f, x0.a ROWS BETWEEN 2 PRECEDING AND 2 FOLLOWING),
          count(*) OVER (PARTITION BY x1.f, x1.s)
        FROM t2 AS x0
        JOIN t0 AS x1 ON x0.a <= x1.f OR (x1.s IS NOT NULL AND x0.a BETWEEN x0.a AND x1.k)""";
    Trial trial =
        new Trial(
            cluster,
            Optimizer.forCluster(cluster),
            sql,
            () -> Sql.parse(sql, cluster),
            mapAll(List.of(Kind.WHOLE, Kind.DATE, Kind.WHOLE), kind -> new Value("", kind)),
            false);
    assertThat(trial.runEveryWay())
        .isEqualTo(Collections.nCopies(9, Arrays.asList(null, LocalDate.of(2024, 1, 3), 3L)));
  }
}
