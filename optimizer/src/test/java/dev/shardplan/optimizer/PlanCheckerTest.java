package dev.shardplan.optimizer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardplan.algebra.InvalidPlanException;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The checker refuses plans that were broken by editing their JSON. */
class PlanCheckerTest {
  private static final Cluster CLUSTER = Cluster.spec("tpch-8");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      SELECT count(*) FROM lineitem, partsupp WHERE l_partkey = ps_partkey | "key":["lineitem.l_partkey"] | "key":[1] | rows that match could be on different machines
      SELECT count(*) FROM orders GROUP BY o_clerk | "partial" | "complete" | the rows of one group could be on different machines
      SELECT * FROM orders WHERE o_orderkey = 1 | "head":1} | "head":2} | a shard that can have rows is not read
      SELECT * FROM orders | {"shard":1,"machine":"worker-2"} | {"shard":1,"machine":"worker-3"} | a shard is read where it has no copy
      SELECT * FROM orders LIMIT 5 | "offset":0 | "offset":1 | an offset would apply once for each machine
      SELECT * FROM orders ORDER BY 1 LIMIT 5 | "to":["worker-1"],"order":[{"descending":false | "to":["worker-1"],"order":[{"descending":true | an ordered gather needs each machine's rows in that order
      SELECT * FROM orders | "to":["worker-1"] | "to":["worker-2"] | a receive runs on just the machines that a send names
      SELECT o_clerk FROM orders WHERE o_custkey = 1 | "columns":["orders.o_clerk"] | "columns":["orders.o_custkey"] | the result lacks an output column
      """)
  void aBrokenRuleIsNamed(String sql, String valid, String broken, String rule) {
    String json = Json.print(PlanJson.write(Planned.plainly(CLUSTER, sql).plan()));
    assertThat(json).contains(valid);
    Plan edited = PlanJson.read(json.replace(valid, broken), CLUSTER);
    assertThatThrownBy(() -> PlanChecker.check(edited, CLUSTER))
        .isInstanceOf(InvalidPlanException.class)
        .hasMessageStartingWith("fragment ")
        .hasMessageContaining(rule);
  }
}
