package dev.shardplan.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.PlanChecker;
import dev.shardplan.sql.Sql;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A key of each type is pruned on, spread, filtered by and merged on, and finds its rows. */
class TypedKeysTest {
  /** Three values in ascending order, and another spelling of the middle one. */
  record Keys(String type, String low, String middle, String high, String alike) {}

  static Stream<Keys> keys() {
    String uuid = "0000000-0000-0000-0000-00000000000a";
    return Stream.of(
        new Keys("uuid", "0" + uuid, "8" + uuid, "f" + uuid, "8" + uuid.replace('a', 'A')),
        new Keys("enum mood('sad','ok','happy')", "sad", "ok", "happy", "ok"),
        new Keys("citext", "ann", "Bob", "CY", "bOB"),
        new Keys("real", "-0.1", "0", "0.1", "-0"),
        new Keys("decimal", "0.5", "1.0", "2", "1.00"),
        new Keys("interval", "1 day", "1 month", "1 year", "30 days"),
        new Keys("time", "01:00:00", "12:00:00.5", "23:00:00", "12:00:00.500"),
        new Keys(
            "timestamptz('Europe/Berlin')",
            "2024-10-27 02:30:00+02",
            "2024-10-27 02:15:00+01",
            "2024-10-27 03:00:00",
            "2024-10-27 01:15:00Z"),
        new Keys("bytea", "\\x01", "\\x7f00", "\\xff", "\\x7F00"),
        new Keys("inet", "9.0.0.1", "10.0.0.1", "::1", "10.0.0.1/32"),
        new Keys("jsonb", "[1, 2]", "[1, 10.0]", "[2, 0]", "[1,10]"),
        new Keys("decimal[]", "{1}", "{1,2.0}", "{1,NULL}", "{1,2}"),
        new Keys("struct(a integer, b citext)", "(1,a)", "(1,B)", "(2,a)", "(1,b)"));
  }

  private static Cluster cluster(Keys keys, String engine) {
    Function<String, String> quoted = text -> TextNode.valueOf(text).toString();
    return Cluster.parse(
        """
        {"engine": {%1$s}, "machines": [{"name": "m", "count": 8}], "tables": [
          {"name": "hashed", "rows": 2e9, "placement": {"type": "hash", "columns": ["k"]},
           "columns": [{"name": "k", "type": "%2$s", "avgWidth": 8, "distinct": 2e9}, {"name": "n", "type": "int", "distinct": 1e4}],
           "source": {"type": "inline", "rows": [[%3$s, 1], [%4$s, 2], [%5$s, 3], [%6$s, 4], [null, 5]]}},
          {"name": "ranged", "placement": {"type": "range", "columns": ["k"], "bounds": [%4$s, %5$s]},
           "columns": [{"name": "k", "type": "%2$s"}, {"name": "n", "type": "int"}],
           "source": {"type": "inline", "rows": [[%3$s, 1], [%4$s, 2], [%5$s, 3], [%6$s, 4], [null, 5]]}},
          {"name": "even", "rows": 1e10, "columns": [{"name": "k", "type": "%2$s", "avgWidth": 8, "distinct": 2e9}],
           "source": {"type": "inline", "rows": [[%3$s], [%6$s], [%4$s], [null]]}},
          {"name": "skewed", "rows": 1e10,
           "columns": [{"name": "k", "type": "%2$s", "avgWidth": 8, "distinct": 2e9, "mostCommon": [{"value": %4$s, "fraction": 0.4}]}],
           "source": {"type": "inline", "rows": [[%3$s], [%6$s], [%4$s], [null]]}}]}
        """
            .formatted(
                engine,
                keys.type,
                quoted.apply(keys.low),
                quoted.apply(keys.middle),
                quoted.apply(keys.high),
                quoted.apply(keys.alike)));
  }

  /** The operators of the query's plan, which read back from its JSON gives these numbers. */
  private static List<Operator> operators(Cluster cluster, String sql, Long... numbers) {
    Plan planned = Optimizer.forCluster(cluster).optimize(Sql.parse(sql, cluster));
    Plan plan = PlanJson.read(Json.print(PlanJson.write(planned)), cluster);
    PlanChecker.check(plan, cluster);
    assertThat(EmbeddedExecutor.forCluster(cluster).run(plan).rows())
        .as(sql)
        .map(row -> row.get(0))
        .containsExactlyInAnyOrder((Object[]) numbers);
    return plan.fragments().stream()
        .flatMap(fragment -> fragment.nodes().stream())
        .map(PhysicalNode::operator)
        .toList();
  }

  private static int shardsRead(Cluster cluster, String sql, Long... numbers) {
    return operators(cluster, sql, numbers).stream()
        .mapToInt(operator -> operator instanceof Operator.Scan scan ? scan.shards().size() : 0)
        .sum();
  }

  @ParameterizedTest
  @MethodSource("keys")
  void onlyTheShardsThatCanMatchAreRead(Keys keys) {
    Cluster cluster = cluster(keys, "");
    String alike = "'" + keys.alike + "'";
    assertThat(shardsRead(cluster, "SELECT n FROM hashed WHERE k = " + alike, 2L, 4L)).isOne();
    assertThat(shardsRead(cluster, "SELECT n FROM ranged WHERE k = " + alike, 2L, 4L)).isOne();
    assertThat(shardsRead(cluster, "SELECT n FROM ranged WHERE k < " + alike, 1L)).isOne();
    assertThat(shardsRead(cluster, "SELECT n FROM ranged WHERE k > " + alike, 3L)).isEqualTo(2);
    assertThat(
            shardsRead(
                cluster,
                "SELECT n FROM hashed WHERE k IN ('" + keys.low + "', " + alike + ")",
                1L,
                2L,
                4L))
        .isLessThanOrEqualTo(2);
  }

  @Test
  void aRealKeyIsPrunedByTheDoubleThatItIsComparedWith() {
    Cluster cluster = cluster(new Keys("real", "0.1", "0.5", "2", "0.50"), "");
    assertThat(shardsRead(cluster, "SELECT n FROM hashed WHERE k = 0.5", 2L, 4L)).isOne();
    assertThat(shardsRead(cluster, "SELECT n FROM hashed WHERE k = 2", 3L)).isOne();
    assertThat(shardsRead(cluster, "SELECT n FROM hashed WHERE k = 0.1")).isOne();
    assertThat(shardsRead(cluster, "SELECT n FROM ranged WHERE k < 0.5000000001", 1L, 2L, 4L))
        .isEqualTo(2);
  }

  @ParameterizedTest
  @MethodSource("keys")
  void aHeavyKeyIsSpreadWithAllThatEqualIt(Keys keys) {
    assertThat(
            operators(
                cluster(keys, ""),
                "SELECT n FROM skewed JOIN hashed USING (k)",
                1L,
                2L,
                2L,
                4L,
                4L))
        .anyMatch(operator -> operator instanceof Operator.Send send && send.heavy() != null);
  }

  @ParameterizedTest
  @MethodSource("keys")
  void aReductionKeepsTheRowsThatMatch(Keys keys) {
    String sql = "SELECT n FROM even JOIN hashed USING (k) WHERE n = 2";
    assertThat(operators(cluster(keys, "\"joins\": [\"merge\", \"nested-loop\"]"), sql, 2L, 2L))
        .anyMatch(
            operator ->
                operator instanceof Operator.Join join
                    && join.isReduction()
                    && join.keys().isEmpty())
        .anyMatch(
            operator ->
                operator instanceof Operator.Join join
                    && join.algorithm() == Operator.JoinAlgorithm.MERGE);
    String grouped =
        "SELECT c FROM (SELECT k, count(*) AS c FROM even GROUP BY k) g JOIN hashed USING (k) WHERE n = 2";
    assertThat(operators(cluster(keys, "\"bloomFilters\": false"), grouped, 2L))
        .anyMatch(operator -> operator instanceof Operator.Join join && join.isReduction());
  }
}
