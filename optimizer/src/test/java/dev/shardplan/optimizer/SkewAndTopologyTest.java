package dev.shardplan.optimizer;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.embedded.Profile;
import dev.shardplan.embedded.QueryResult;
import dev.shardplan.sql.Sql;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Skewed keys and the shape of the cluster, judged by the bytes that the executor counts. */
class SkewAndTopologyTest {
  private static final String MACHINES =
      "'machines': [{'name': 'm', 'count': 8, 'cores': 16, 'ram': '16 GiB'}]";
  private static final int FACTS = 20_000;
  private static final int KEYS = 2_000;

  private record Run(Plan plan, QueryResult result) {
    long busiestReceiver() {
      return Collections.max(
          result.profile().links().stream()
              .collect(Collectors.toMap(Profile.Traffic::to, Profile.Traffic::bytes, Long::sum))
              .values());
    }

    <T extends Operator> List<T> all(Class<T> kind) {
      return plan.fragments().stream()
          .flatMap(fragment -> fragment.nodes().stream())
          .map(PhysicalNode::operator)
          .filter(kind::isInstance)
          .map(kind::cast)
          .toList();
    }

    List<String> readers() {
      return mapAll(all(Operator.Scan.class).get(0).shards(), Operator.ShardRead::machine);
    }
  }

  private static Run run(String state, String sql) {
    Cluster cluster = Cluster.parse(("{" + state + "}").replace('\'', '"'));
    Plan plan =
        PlanJson.read(
            Json.print(
                PlanJson.write(Optimizer.forCluster(cluster).optimize(Sql.parse(sql, cluster)))),
            cluster);
    PlanChecker.check(plan, cluster);
    return new Run(plan, EmbeddedExecutor.forCluster(cluster).run(plan));
  }

  private static String rows(int count, IntFunction<String> row) {
    return "'source': {'type': 'inline', 'rows': ["
        + IntStream.range(0, count).mapToObj(row).collect(joining(", "))
        + "]}";
  }

  /**
   * Two tables too large to broadcast. Two fifths of the facts have the heavy value as their key.
   */
  private static String skewed(String heavy, String statistic, boolean skewJoins) {
    return MACHINES
        + ", 'engine': {'skewJoins': "
        + skewJoins
        + "}, 'tables': ["
        + "{'name': 'facts', 'rows': 2e10, 'columns': [{'name': 'id', 'type': 'bigint'}, {'name': 'k', 'type': 'bigint', 'distinct': 2e9, "
        + statistic
        + "}], "
        + rows(FACTS, i -> "[" + i + ", " + (i % 5 < 2 ? heavy : i / 5 % KEYS) + "]")
        + "}, "
        + "{'name': 'keys', 'rows': 2e9, 'columns': [{'name': 'k', 'type': 'bigint', 'distinct': 2e9, 'nullable': false}, {'name': 'v', 'type': 'bigint'}], "
        + rows(KEYS, i -> "[" + i + ", " + i % 7 + "]")
        + "}]";
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      JOIN | 7 | 'mostCommon': [{'value': 7, 'fraction': 0.4}]
      LEFT JOIN | 7 | 'mostCommon': [{'value': 7, 'fraction': 0.4}]
      LEFT JOIN | null | 'nullFraction': 0.4
      """)
  void spreadingAHeavyKeyHalvesWhatTheBusiestMachineGets(
      String join, String heavy, String statistic) {
    String sql =
        "SELECT count(*), sum(id * CAST(v AS decimal)) FROM facts " + join + " keys USING (k)";
    Run spread = run(skewed(heavy, statistic, true), sql);
    Run hashed = run(skewed(heavy, statistic, false), sql);
    assertThat(spread.result().rows()).isEqualTo(hashed.result().rows());
    assertThat(spread.busiestReceiver()).isLessThanOrEqualTo(hashed.busiestReceiver() / 2);
    assertThat(hashed.plan().estimate().seconds())
        .isGreaterThan(
            2 * run(skewed(heavy, "'nullFraction': 0", false), sql).plan().estimate().seconds());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      FULL JOIN | 'mostCommon': [{'value': 7, 'fraction': 0.4}]
      RIGHT JOIN | 'mostCommon': [{'value': 7, 'fraction': 0.4}]
      JOIN | 'mostCommon': [{'value': 7, 'fraction': 0.01}]
      """)
  void noKeyIsSpreadWhereItsPartnerIsPreservedOrItIsNotHeavy(String join, String statistic) {
    assertThat(
            run(
                    skewed("7", statistic, true),
                    "SELECT sum(id * CAST(v AS decimal)) FROM facts " + join + " keys USING (k)")
                .all(Operator.Send.class))
        .allMatch(send -> send.heavy() == null);
  }

  private static String table(String name, double rows, String placement) {
    return "{'name': '"
        + name
        + "', 'rows': "
        + rows
        + ", 'placement': {"
        + placement
        + "}, 'columns': [{'name': 'k', 'type': 'bigint', 'distinct': "
        + rows
        + "}], "
        + rows(100, i -> "[" + i + "]")
        + "}";
  }

  @Test
  void aMachineThatIsDownIsReplacedByAReplica() {
    String state =
        "'machines': [{'name': 'm', 'count': 3}], 'down': ['m-1'], 'tables': ["
            + table("t", 1e9, "'type': 'hash', 'columns': ['k'], 'replicas': %d")
            + "]";
    Run run = run(state.formatted(2), "SELECT count(DISTINCT k % 10), count(*) FROM t");
    assertThat(run.readers()).containsExactly("m-2", "m-2", "m-3");
    assertThat(run.result().rows()).containsExactly(List.of(10L, 100L));
    assertThatThrownBy(() -> run(state.formatted(1), "SELECT * FROM t"))
        .hasMessage("every copy of shard 0 of the table t is on a machine that is down");
  }

  @Test
  void theReplicaOnTheNearSideOfASlowLinkIsRead() {
    String state =
        "'machines': [{'name': 'eu', 'count': 2, 'zone': 'eu'}, {'name': 'us', 'count': 2, 'zone': 'us'}], 'links': [{'between': ['eu', 'us'], 'bandwidth': '10 Mbit/s'}], 'tables': ["
            + table("t", 1e8, "'shards': [{'on': ['eu-1', 'us-1']}, {'on': ['eu-2', 'us-2']}]")
            + ", "
            + table("u", 1e9, "'type': 'hash', 'columns': ['k'], 'on': ['%s']")
            + "]";
    for (String zone : List.of("eu", "us")) {
      Run run = run(state.formatted(zone), "SELECT count(*) FROM t JOIN u USING (k)");
      assertThat(run.readers()).containsExactly(zone + "-1", zone + "-2");
      assertThat(run.result().profile().links())
          .allMatch(link -> link.from().startsWith(zone) && link.to().startsWith(zone));
    }
  }

  @Test
  void aLargerMachineGetsALargerShare() {
    String state =
        "'machines': [{'name': 'large', 'cores': %d, 'ram': '1 TiB', 'network': '1000 Gbit/s'}, {'name': 'small', 'count': 2, 'cores': 2, 'ram': '1 TiB', 'network': '1000 Gbit/s'}], 'tables': ["
            + table("t", 1e9, "")
            + "]";
    String sql = "SELECT max(r) FROM (SELECT rank() OVER (PARTITION BY k ORDER BY k) r FROM t) w";
    assertThat(run(state.formatted(6), sql).all(Operator.Send.class).get(0).targets())
        .containsExactly("large", "large", "large", "small-1", "small-2");
    assertThat(run(state.formatted(2), sql).all(Operator.Send.class).get(0).targets())
        .containsExactly("large", "small-1", "small-2");
  }
}
