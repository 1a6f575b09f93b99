package dev.shardplan.query;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.cluster.PlacementBuilder.hash;
import static dev.shardplan.cluster.PlacementBuilder.list;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterBuilder;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.InvalidClusterException;
import dev.shardplan.cluster.Placement;
import dev.shardplan.cluster.PlacementBuilder;
import dev.shardplan.cluster.SourceBuilder;
import dev.shardplan.cluster.TableBuilder;
import dev.shardplan.cluster.adapter.Adapters;
import dev.shardplan.cluster.adapter.ShardFunction;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.distribution.BucketMap;
import dev.shardplan.sql.Sql;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Queries on tables that a function, an expression or lists place. */
class OwnShardsTest {
  private static final int SHARDS = 4;
  private static final Adapters ADAPTERS =
      Adapters.builtIn().with(ShardFunction.of("thirds", key -> (Long) key.get(0) / 3));
  private static final List<String> WAYS =
      List.of(
          "ours",
          "thirds",
          "spark-bucket",
          "postgresql-hash-partition",
          "k % 4",
          "12 / k",
          "k << 30",
          "list",
          "open list");
  private static final List<Type> TYPES = List.of(Type.INTEGER, Type.BIGINT);

  private static PlacementBuilder placement(String way) {
    List<List<Integer>> values =
        List.of(List.of(1, 2), Arrays.asList(3, null), List.of(-4), List.of(5));
    if (way.endsWith("list")) {
      return way.equals("list") ? list("k", values) : list("k", values).defaultShard(3);
    }
    return way.equals("ours")
        ? hash("k")
        : way.contains(" ") ? hash("k").expression(way) : hash("k").function(way);
  }

  private static ClusterBuilder machines() {
    return Cluster.builder().machines("m", SHARDS).adapters(ADAPTERS);
  }

  private static ClusterTable alone(Type type, PlacementBuilder placement) {
    return machines()
        .table(TableBuilder.named("t").column("k", type).placement(placement))
        .build()
        .tables()
        .get(0);
  }

  private static List<Long> keys(Type type) {
    List<Long> keys = new ArrayList<>(Collections.singletonList(null));
    IntStream.rangeClosed(-6, 9).forEach(key -> keys.add((long) key));
    keys.addAll(type.equals(Type.BIGINT) ? List.of(1L << 40, (1L << 40) + 5) : List.of());
    return keys;
  }

  /** Each shard has its own source, with the keys that are routed to it. */
  private static TableBuilder table(String name, Type type, String way) {
    Placement routing = alone(type, placement(way)).placement();
    PlacementBuilder placement = placement(way);
    for (int i = 0; i < SHARDS; i++) {
      int shard = i;
      placement.shard(
          SourceBuilder.of(
              () ->
                  keys(type).stream()
                      .filter(key -> routing.shardOf(Collections.singletonList(key)) == shard)
                      .map(key -> new Object[] {key})),
          "m-" + (shard + 1));
    }
    return TableBuilder.named(name).column("k", type).rows(1e9).placement(placement);
  }

  private static Plan plan(Cluster cluster, String sql) {
    return Optimizer.forCluster(cluster).optimize(Sql.parse(sql, cluster));
  }

  private static List<String> rows(Cluster cluster, String sql) {
    return mapAll(
        EmbeddedExecutor.forCluster(cluster).run(plan(cluster, sql)).rows(), Object::toString);
  }

  private static Stream<Operator> operators(PhysicalNode node) {
    return Stream.concat(
        Stream.of(node.operator()), node.inputs().stream().flatMap(OwnShardsTest::operators));
  }

  private static List<Operator> operators(Plan plan) {
    return plan.fragments().stream().flatMap(fragment -> operators(fragment.root())).toList();
  }

  @Property(seed = "18", tries = 120)
  void noPlacementChangesAnAnswer(
      @ForAll @IntRange(max = 17) int first,
      @ForAll @IntRange(max = 17) int second,
      @ForAll boolean isAlike,
      @ForAll @IntRange(min = -7, max = 10) int value) {
    Type one = TYPES.get(first % 2);
    Type other = TYPES.get(second % 2);
    Cluster sharded =
        machines()
            .table(table("a", one, WAYS.get(first / 2)))
            .table(table("b", other, WAYS.get((isAlike ? first : second) / 2)))
            .build();
    ClusterBuilder whole = Cluster.builder();
    Map.of("a", one, "b", other)
        .forEach(
            (name, type) ->
                whole.table(
                    TableBuilder.named(name)
                        .column("k", type)
                        .source(
                            SourceBuilder.inline(
                                mapAll(
                                    IntStream.range(0, keys(type).size()).boxed().toList(),
                                    i -> Collections.singletonList(keys(type).get(i)))))));
    Cluster referee = whole.build();
    for (String query :
        List.of(
            "SELECT k FROM a WHERE k = ?",
            "SELECT k FROM a WHERE k IN (?, 0, 1.5, 3.00, 1099511627776, NULL)",
            "SELECT k FROM a WHERE k IS NULL OR k = ?.0",
            "SELECT k FROM a WHERE k::double precision = ?",
            "SELECT * FROM a FULL JOIN b ON a.k = b.k",
            "SELECT * FROM a JOIN b ON a.k IS NOT DISTINCT FROM b.k",
            "SELECT * FROM a RIGHT JOIN b ON a.k = b.k / 2.0 + ?",
            "SELECT k, count(*) FROM (SELECT k FROM a UNION ALL SELECT k FROM b) u GROUP BY k")) {
      String sql = query.replace("?", String.valueOf(value));
      assertThat(rows(sharded, sql))
          .as(sql)
          .containsExactlyInAnyOrderElementsOf(rows(referee, sql));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          thirds    | k = 7                       | [2]
          k % 4     | k IN (1, 6, -1)             | [1, 2, 3]
          k % 4     | k IS NULL                   | [0, 1, 2, 3]
          12 / k    | k = 0                       | [0, 1, 2, 3]
          list      | k IS NULL                   | [1]
          list      | k = 2 OR k IN (1, -4)       | [0, 2]
          list      | k > 2                       | [0, 1, 2, 3]
          open list | k = 77                      | [3]
          """)
  void aScanReadsTheShardsOfItsKeys(String way, String filter, String shards) {
    Cluster cluster = machines().table(table("t", Type.INTEGER, way)).build();
    assertThat(operators(plan(cluster, "SELECT k FROM t WHERE " + filter)))
        .filteredOn(Operator.Scan.class::isInstance)
        .map(scan -> mapAll(((Operator.Scan) scan).shards(), Operator.ShardRead::shard).toString())
        .containsExactly(shards);
  }

  private static BucketMap buckets(ClusterTable table) {
    return BucketMap.of(table, mapAll(table.placement().shards(), Placement.Shard::primary));
  }

  @Test
  void tablesAreCoLocatedJustIfEveryKeyHasOneShardInBoth() {
    for (String way : WAYS) {
      BucketMap narrow = buckets(alone(Type.INTEGER, placement(way)));
      assertThat(narrow.isRoutable()).isTrue();
      assertThat(WAYS)
          .filteredOn(other -> narrow.equals(buckets(alone(Type.INTEGER, placement(other)))))
          .containsExactly(way);
      assertThat(narrow.equals(buckets(alone(Type.BIGINT, placement(way)))))
          .as(way)
          .isEqualTo(!way.equals("spark-bucket") && !way.equals("k << 30"));
    }
    assertThat(buckets(alone(Type.INTEGER, placement("citus"))).isRoutable()).isFalse();
    assertThat(
            buckets(alone(Type.INTEGER, PlacementBuilder.range(List.of("k"), List.of(1))))
                .isRoutable())
        .isFalse();
    assertThat(
            buckets(
                alone(Type.INTEGER, list("k", List.of(List.of(2, 1), List.of(3))).defaultShard(1))))
        .isEqualTo(
            buckets(alone(Type.DECIMAL, list("k", List.of(List.of(1.0, 2))).defaultShard(1))));
  }

  @Test
  void anExpressionIsTheSameOverColumnsOfOtherNames() {
    Cluster cluster =
        machines()
            .table(
                TableBuilder.named("users")
                    .column("id", Type.BIGINT)
                    .placement(hash("id").expression("id % 4")))
            .table(
                TableBuilder.named("orders")
                    .column("buyer", Type.INTEGER)
                    .placement(hash("buyer").expression("(BUYER%4) -- ours")))
            .build();
    assertThat(operators(plan(cluster, "SELECT count(*) FROM users JOIN orders ON id = buyer")))
        .filteredOn(Operator.Send.class::isInstance)
        .map(send -> ((Operator.Send) send).routing())
        .containsExactly(Operator.Routing.GATHER);
  }

  @Test
  void aQuerysTimeZoneMovesNoRow() {
    Cluster cluster =
        machines()
            .timeZone(ZoneId.of("Europe/Berlin"))
            .table(
                TableBuilder.named("t")
                    .column("k", Type.TIMESTAMPTZ)
                    .placement(hash("k").expression("extract(hour FROM k)::int")))
            .build()
            .withTimeZone(ZoneId.of("Asia/Tokyo"));
    assertThat(cluster.tables().get(0).shardOf(List.of(Instant.parse("2024-01-01T01:00:00Z"))))
        .isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          integer | k +                                  | syntax error
          integer | other % 2                            | unknown column "other"
          integer | k / 2.0                              | must give an integer
          integer | (k * random())::int                  | must be immutable
          integer | k + extract(day FROM now())::int     | must be immutable
          date    | CURRENT_DATE - k                     | must be immutable
          integer | max(k)                               | no subquery, aggregate or parameter
          integer | (SELECT max(k) FROM shard_key)       | no subquery, aggregate or parameter
          integer | row_number() OVER ()                 | no subquery, aggregate or parameter
          integer | k % $1                               | no subquery, aggregate or parameter
          integer | k), (k                               | expected one expression
          decimal | length(k::text)                      | could tell equal values
          """)
  void aFaultyExpressionIsRefused(String type, String expression, String message) {
    assertThatThrownBy(() -> alone(Type.parse(type), hash("k").expression(expression)))
        .isInstanceOf(InvalidClusterException.class)
        .hasMessageStartingWith("$.tables[0].placement.expression: ")
        .hasMessageContaining(message);
  }
}
