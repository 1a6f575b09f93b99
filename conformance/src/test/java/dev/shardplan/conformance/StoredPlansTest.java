package dev.shardplan.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import org.junit.jupiter.api.Test;

/** A plan reads back from its JSON as it was written. */
class StoredPlansTest {
  private static final Cluster CLUSTER =
      Cluster.parse(
          """
          {"machines": [{"name": "m"}],
           "tables": [{"name": "t", "rows": 100, "columns": [
             {"name": "k", "type": "smallint"}, {"name": "a", "type": "smallint"}]}]}
          """);

  @Test
  void integerArithmeticStaysIntegerBesideDoublesInAList() {
    String sql =
        "SELECT x.k FROM t x JOIN t y ON x.a = y.a"
            + " AND x.a + y.k IN (4, CAST(2.5 AS double precision))";
    String json =
        Json.print(PlanJson.write(Optimizer.forCluster(CLUSTER).optimize(Sql.parse(sql, CLUSTER))));

    assertThat(Json.print(PlanJson.write(PlanJson.read(json, CLUSTER)))).isEqualTo(json);
  }
}
