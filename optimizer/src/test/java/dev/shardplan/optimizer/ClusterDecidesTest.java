package dev.shardplan.optimizer;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.algebra.physical.Operator.Routing.BROADCAST;
import static dev.shardplan.algebra.physical.Operator.Routing.GATHER;
import static dev.shardplan.algebra.physical.Operator.Routing.HASH;
import static dev.shardplan.algebra.physical.Operator.Routing.ORDERED_GATHER;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.shardplan.algebra.physical.Estimate;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.type.RowHash;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.sql.Sql;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One query gets different plans as the machines, the links and the placement change. */
class ClusterDecidesTest {
  private static final String WORKERS =
      "'machines': [{'name': 'worker', 'count': 8, 'cores': 16, 'ram': '64 GiB', 'network': '10 Gbit/s'}]";
  private static final String BY_ID = "'type': 'hash', 'columns': ['id'], 'shards': 32";
  private static final String JOIN_ON_IDS = "SELECT count(*) FROM a JOIN b ON a.id = b.id";
  private static final String JOIN_ON_REFS = "SELECT count(*) FROM a JOIN b ON a.ref = b.ref";

  private static String table(String name, Double rows, String placement) {
    return "{'name': '%s', 'rows': %s, 'placement': {%s}, 'columns': [{'name': 'id', 'type': 'bigint', 'distinct': %2$s}, {'name': 'ref', 'type': 'bigint', 'distinct': %2$s}]}"
        .formatted(name, rows, placement);
  }

  private static Planned plan(String machines, String a, String b, String sql) {
    return Planned.plainly(
        Planned.cluster("{" + machines + ", 'tables': [" + a + ", " + b + "]}"), sql);
  }

  private static Planned planLarge(String placementOfB, String sql) {
    return plan(WORKERS, table("a", 1e9, BY_ID), table("b", 1e9, placementOfB), sql);
  }

  @Test
  void tablesHashedAlikeJoinWithNoSendBetweenThem() {
    Planned planned = planLarge(BY_ID, JOIN_ON_IDS);
    assertThat(planned.nodes(Operator.Join.class).get(0).inputs())
        .allMatch(input -> input.operator() instanceof Operator.Scan);
    assertThat(planned.routings()).containsExactly(GATHER);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'type': 'hash', 'columns': ['id'], 'shards': 24",
        "'type': 'hash', 'columns': ['id', 'ref'], 'shards': 32",
        BY_ID + ", 'function': 'crc32'",
        BY_ID + ", 'on': ['worker-8', 'worker']"
      })
  void anyDifferenceInPlacementMovesOneSide(String placement) {
    assertThat(planLarge(placement, JOIN_ON_IDS).routings()).containsExactly(HASH, GATHER);
  }

  @Test
  void largeTablesOnOtherKeysAreBothShuffled() {
    assertThat(planLarge(BY_ID, JOIN_ON_REFS).routings()).containsExactly(HASH, HASH, GATHER);
  }

  @Test
  void aSmallTableIsBroadcastUntilRamIsTooSmallForIt() {
    String a = table("a", 1e10, BY_ID);
    String b = table("b", 1e7, BY_ID);
    assertThat(plan(WORKERS, a, b, JOIN_ON_REFS).routings()).containsExactly(BROADCAST, GATHER);
    assertThat(plan(WORKERS.replace("64 GiB", "1 GiB"), a, b, JOIN_ON_REFS).routings())
        .containsExactly(HASH, HASH, GATHER);
  }

  @Test
  void aTableOfUnknownSizeIsNotBroadcast() {
    String sql = JOIN_ON_REFS + " WHERE b.id = 7 AND b.ref % 5 = 1";
    Planned unknown =
        plan(WORKERS, table("a", 1e12, BY_ID), table("b", null, "'type': 'random'"), sql);
    assertThat(unknown.routings()).doesNotContain(BROADCAST);
    assertThat(unknown.plan().assumptions())
        .anyMatch(assumption -> assumption.contains("table b has no row count"));
    assertThat(
            plan(WORKERS, table("a", 1e12, BY_ID), table("b", 1e9, "'type': 'random'"), sql)
                .routings())
        .contains(BROADCAST);
  }

  @Test
  void aSlowLinkMovesTheWork() {
    String zones =
        "'machines': [{'name': 'near', 'cores': 1, 'ram': '64 GiB', 'zone': 'x', 'network': '100 Gbit/s'}, {'name': 'far', 'count': 8, 'cores': 16, 'ram': '64 GiB', 'zone': 'y', 'network': '100 Gbit/s'}], 'links': [{'between': ['x', 'y'], 'bandwidth': '%s'}]";
    String a = table("a", 1e9, "'type': 'single', 'on': ['near']");
    String b = table("b", 2e8, BY_ID + ", 'on': ['far']");
    assertThat(
            plan(
                    zones.formatted("100 Gbit/s"),
                    a,
                    b,
                    "SELECT count(*) FROM a JOIN b ON a.ref = b.id")
                .nodes(Operator.Join.class)
                .get(0)
                .machines())
        .contains("far-1", "far-8");
    assertThat(
            plan(
                    zones.formatted("100 Mbit/s"),
                    a,
                    b,
                    "SELECT count(*) FROM a JOIN b ON a.ref = b.id")
                .nodes(Operator.Join.class)
                .get(0)
                .machines())
        .containsExactly("near");
  }

  @Test
  void anEqualityOnTheShardKeyReadsOneShard() {
    Planned planned = planLarge(BY_ID, JOIN_ON_IDS + " WHERE a.id = 42");
    int shard = RowHash.bucket(List.of(42L), 32);
    assertThat(planned.all(Operator.Scan.class))
        .hasSize(2)
        .allSatisfy(
            scan ->
                assertThat(scan.shards())
                    .containsExactly(new Operator.ShardRead(shard, "worker-" + (shard % 8 + 1))));
    assertThat(planned.routings()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "id < 10 | [0]",
        "id <= 10 | [0, 1]",
        "id >= 20 | [2]",
        "id IS NULL | [0]",
        "id IN (5, 25) | [0, 2]",
        "id < 5 OR id > 30 | [0, 2]",
        "NOT id >= 10 | [0]",
        "id <> 10 | [0, 1, 2]",
        "id = 5 OR ref = 1 | [0, 1, 2]",
        "id < 5 AND id > 30 | []"
      })
  void rangesArePruned(String condition, String shards) {
    assertThat(
            mapAll(
                planLarge(
                        "'type': 'range', 'columns': ['id'], 'bounds': [10, 20]",
                        "SELECT * FROM b WHERE " + condition)
                    .scan("b")
                    .shards(),
                Operator.ShardRead::shard))
        .hasToString(shards);
  }

  @Test
  void theSmallerSideIsBuilt() {
    assertThat(
            plan(
                    WORKERS,
                    table("a", 1e6, BY_ID),
                    table("b", 1e9, BY_ID),
                    "SELECT count(*) FROM a LEFT JOIN b ON a.id = b.id")
                .all(Operator.Join.class))
        .singleElement()
        .extracting(Operator.Join::algorithm, Operator.Join::build)
        .containsExactly(Operator.JoinAlgorithm.HASH, Operator.Side.LEFT);
  }

  @Test
  void aMergeJoinWinsWhereAHashTableWouldSpillToASlowDisk() {
    String tight =
        "'machines': [{'name': 'worker', 'count': 8, 'cores': 16, 'ram': '16 GiB', 'disk': {'read': '50 MB/s', 'write': '50 MB/s'}}]";
    assertThat(
            plan(tight, table("a", 1e9, BY_ID), table("b", 1e9, BY_ID), JOIN_ON_IDS)
                .all(Operator.Join.class)
                .get(0)
                .algorithm())
        .isEqualTo(Operator.JoinAlgorithm.MERGE);
    assertThat(planLarge(BY_ID, JOIN_ON_IDS).all(Operator.Join.class).get(0).algorithm())
        .isEqualTo(Operator.JoinAlgorithm.HASH);
  }

  @Test
  void groupingIsPartialOnlyWhereThatShrinksTheRows() {
    Cluster cluster = Cluster.spec("tpch-8");
    Function<String, List<Operator.Phase>> phases =
        key ->
            mapAll(
                Planned.of(cluster, "SELECT count(*) FROM orders GROUP BY " + key)
                    .all(Operator.Aggregate.class),
                Operator.Aggregate::phase);
    assertThat(phases.apply("o_orderstatus"))
        .containsExactly(Operator.Phase.PARTIAL, Operator.Phase.FINAL);
    assertThat(phases.apply("o_comment")).containsExactly(Operator.Phase.COMPLETE);
    assertThat(
            Planned.of(cluster, "SELECT count(*) FROM lineitem GROUP BY l_orderkey, l_tax")
                .routings())
        .containsExactly(GATHER);
  }

  @Test
  void eachMachineSendsOnlyItsTopRows() {
    Planned planned = planLarge(BY_ID, "SELECT * FROM a ORDER BY ref LIMIT 10 OFFSET 5");
    assertThat(planned.routings()).containsExactly(ORDERED_GATHER);
    assertThat(planned.all(Operator.Sort.class))
        .singleElement()
        .extracting(Operator.Sort::limit)
        .isEqualTo(15L);
  }

  @Test
  void aPlanThatWouldExceedAMachineIsPlannedWithLessMemory() {
    String sql =
        "SELECT count(*) FROM a"
            + IntStream.range(0, 7)
                .mapToObj(i -> " JOIN b b" + i + " ON a.id = b" + i + ".id")
                .collect(joining());
    Estimate estimate =
        plan(
                WORKERS.replace("64 GiB", "1 GiB"),
                table("a", 1e9, BY_ID),
                table("b", 1e9, BY_ID),
                sql.replace("JOIN", "LEFT JOIN"))
            .plan()
            .estimate();
    assertThat(estimate.peakMemoryBytes()).isBetween(0x1p28, 0x1p30);
  }

  @Test
  void aTestForNullAboveALeftJoinKeepsTheUnmatchedRows() {
    Cluster cluster = Cluster.spec("tpch-8");
    Function<String, Double> rows =
        sql -> Optimizer.forCluster(cluster).optimize(Sql.parse(sql, cluster)).estimate().rows();
    assertThat(
            rows.apply(
                "SELECT n_name FROM nation, supplier LEFT JOIN partsupp ON ps_suppkey = s_suppkey AND ps_partkey = 1 WHERE s_nationkey = n_nationkey AND ps_suppkey IS NULL"))
        .isCloseTo(rows.apply("SELECT * FROM supplier"), withinPercentage(5));
  }
}
