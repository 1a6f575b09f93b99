package dev.shardplan.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.builder.Field;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.builder.Row;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.json.AlgebraJson;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.time.Instant;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Java's own classes meet the columns of a real schema. */
class JavaValuesTest {
  private enum Status {
    PAID,
    PENDING
  }

  private record Order(
      UUID id, Status status, Instant placedAt, List<Integer> sizes, float weight) {}

  private static final UUID FIRST = new UUID(1, 1);
  private static final UUID SECOND = new UUID(-1, 1);
  private static final Instant NOON = Instant.parse("2024-07-01T10:00:00Z");
  private static final Order PAID = new Order(FIRST, Status.PAID, NOON, List.of(1, 2), 0.1f);
  private static final Order PENDING =
      new Order(SECOND, Status.PENDING, NOON.plusSeconds(1), List.of(), 2);
  private static final Field<UUID> ID = Field.of("id", UUID.class);
  private static final Field<Status> STATUS = Field.of("status", Status.class);
  private static final Cluster CLUSTER =
      Cluster.parse(
          """
          {"timeZone": "Europe/Berlin", "machines": [{"name": "m", "count": 3}], "tables": [
           {"name": "orders", "placement": {"type": "hash", "columns": ["id"]}, "columns": [
             {"name": "id", "type": "uuid"}, {"name": "status", "type": "enum status('pending','paid')"},
             {"name": "placed_at", "type": "timestamptz"}, {"name": "sizes", "type": "integer[]"},
             {"name": "weight", "type": "real"}, {"name": "old", "type": "opaque"},
             {"name": "period", "type": "opaque(daterange)"}],
            "source": {"type": "inline", "rows": [
              ["%1$s", "paid", "2024-07-01 12:00", [1, 2], 0.1, "%1$s", "[2024-01-01,)"],
              ["%2$s", "pending", "2024-07-01 10:00:01Z", [], 2, "%2$s", null]]}}]}"""
              .formatted(FIRST, SECOND));

  private final RelationalStreams streams = RelationalStreams.on(CLUSTER);
  private final Relation orders = PlanBuilder.over(CLUSTER).scan("orders");

  private List<Order> read(Relation relation) {
    return streams.stream(relation, Order.class).toList();
  }

  private static List<List<Object>> run(Cluster cluster, String sql) {
    return EmbeddedExecutor.forCluster(cluster)
        .run(Optimizer.forCluster(cluster).optimize(Sql.parse(sql, cluster)))
        .rows();
  }

  @Test
  void aTableIsReadIntoRecordsAndSortedAsItsTypesSay() {
    assertThat(read(orders.orderBy(STATUS.ascending()))).containsExactly(PENDING, PAID);
    assertThat(read(orders.orderBy(ID.ascending()))).containsExactly(PAID, PENDING);
  }

  @Test
  void javaValuesAreConstants() {
    assertThat(read(orders.where(ID.eq(SECOND)))).containsExactly(PENDING);
    assertThat(read(orders.where(STATUS.gt(Status.PENDING)))).containsExactly(PAID);
    assertThat(read(orders.where(Terms.column("placed_at").eq(NOON)))).containsExactly(PAID);
    assertThat(read(orders.where(Terms.column("sizes").eq(List.of(1, 2))))).containsExactly(PAID);
    assertThat(read(orders.where(Terms.column("old").eq(FIRST)))).containsExactly(PAID);
  }

  @Test
  void objectsAreSortedAndComeBackAsTheyWere() {
    Relation own = streams.from("own", List.of(PENDING, PAID)).components(Order.class).relation();
    assertThat(read(own.orderBy(STATUS.ascending()))).containsExactly(PAID, PENDING);
  }

  private record Basket(UUID id, List<Integer> sizes, List<Status> history, List<Order> orders) {}

  @Test
  void aFieldOfAWiderClassGivesWhatWentIn() {
    Basket full = new Basket(FIRST, List.of(1, 2), List.of(Status.PAID), List.of(PAID));
    Relation own = streams.from("own", List.of(full)).components(Basket.class).relation();
    Row row = streams.stream(streams.from(streams.store(own.distinct()))).findFirst().orElseThrow();

    assertThat((Object) row.get(Field.of("sizes", List.class))).isEqualTo(List.of(1, 2));
    assertThat((Object) row.get(Field.of("history", Collection.class)))
        .isEqualTo(List.of(Status.PAID));
    assertThat(row.get(Field.of("id", Object.class))).isEqualTo(FIRST);
  }

  @Test
  void aListOfObjectsIsComparedWithTheEmptyList() {
    Basket empty = new Basket(SECOND, List.of(), List.of(), List.of());
    Basket full = new Basket(FIRST, List.of(), List.of(), List.of(PAID));
    Relation own = streams.from("own", List.of(full, empty)).components(Basket.class).relation();

    assertThat(streams.stream(own.where(Terms.column("orders").eq(List.of())), Basket.class))
        .containsExactly(empty);
  }

  private record Tick(Instant at, LocalTime clock, List<Instant> all) {
    static Tick after(long nanos) {
      return new Tick(
          NOON.plusNanos(nanos), LocalTime.NOON.plusNanos(nanos), List.of(NOON.plusNanos(nanos)));
    }
  }

  @Test
  void objectsKeepTheirNanoseconds() {
    List<Tick> ticks = List.of(Tick.after(0), Tick.after(1), Tick.after(999));
    Relation own = streams.from("own", Lists.reverse(ticks)).components(Tick.class).relation();
    Term at = Terms.column("at");

    assertThat(
            streams.stream(
                streams.from(streams.store(own)).distinct().orderBy(at.ascending()), Tick.class))
        .containsExactlyElementsOf(ticks);
    assertThat(streams.stream(own.where(at.eq(NOON.plusNanos(1))), Tick.class))
        .containsExactly(Tick.after(1));
    assertThat(read(orders.join(own, Terms.column("placed_at").eq(at)))).containsExactly(PAID);
  }

  @Test
  void aConstantWithNanosecondsIsComparedExactlyAndIsNeverStoredRounded() {
    Relation earlier = orders.where(Terms.column("placed_at").lt(NOON.plusNanos(1)));

    assertThat(read(earlier)).containsExactly(PAID);
    assertThatThrownBy(() -> AlgebraJson.write(earlier.build()))
        .hasMessageContaining("holds microseconds");
  }

  @Test
  void aJavaEnumJoinsATablesByItsNames() {
    Field<Status> wanted = Field.of("wanted", Status.class);
    Relation own =
        streams.from("own", List.of(Status.PAID)).field(wanted, status -> status).relation();
    assertThat(read(orders.join(own, STATUS.eq(wanted)))).containsExactly(PAID);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "SELECT 1 FROM orders WHERE old = 'x'|opaque",
        "SELECT CAST(old AS text) FROM orders|opaque",
        "SELECT concat(old) FROM orders|opaque",
        "SELECT max(old) FROM orders|opaque",
        "SELECT 1 FROM orders WHERE period = period|daterange",
        "SELECT DISTINCT period FROM orders|daterange",
        "SELECT count(DISTINCT period) FROM orders|daterange",
        "SELECT period FROM orders UNION SELECT period FROM orders|daterange",
        "SELECT rank() OVER (PARTITION BY period) FROM orders|daterange",
        "SELECT 1 FROM orders ORDER BY period|daterange",
        "SELECT nullif(period, period) FROM orders|daterange",
        "SELECT concat(sizes) FROM orders WHERE status = 'payd'|paid"
      })
  void whatATypeCannotDoIsRefusedByName(String sql, String named) {
    assertThatThrownBy(() -> Sql.parse(sql, CLUSTER))
        .isInstanceOf(InvalidQueryException.class)
        .hasMessageContaining(named);
  }

  @Test
  void anOpaqueValueIsCarried() {
    assertThat(run(CLUSTER, "SELECT period FROM orders WHERE period IS NOT NULL"))
        .hasToString("[[[2024-01-01,)]]");
  }

  @Test
  void thePlannerMakesUpNoValuesForAUsersFunctionAndLetsNoneOfItsErrorsOut() {
    List<Long> seen = new ArrayList<>();
    ScalarFunction lookUp =
        new ScalarFunction(
            "look_up",
            Signature.of(Type.BIGINT, Signature.Parameter.INTEGER),
            in -> {
              seen.add(in.integer(0));
              throw new IllegalStateException("no such key");
            });
    Cluster cluster = Cluster.spec("tpch-8").withFunctions(List.of(lookUp));
    Optimizer.forCluster(cluster)
        .optimize(
            Sql.parse(
                "SELECT look_up(l_linenumber), count(*) FROM lineitem WHERE look_up(l_partkey) > 3 OR look_up(-7) = 1 GROUP BY 1",
                cluster));
    assertThat(seen).containsOnly(-7L);
  }

  @Test
  void aUsersFunctionThatWouldNeverBeCalledIsRefused() {
    Signature onText = Signature.of(Type.VARCHAR, Signature.Parameter.TEXT);
    for (String name : List.of("UPPER", "concat", "sum")) {
      assertThatThrownBy(
              () -> CLUSTER.withFunctions(List.of(new ScalarFunction(name, onText, in -> "mine"))))
          .hasMessageContaining("would never be called");
    }
    Cluster cluster =
        CLUSTER.withFunctions(List.of(new ScalarFunction("abs", onText, in -> "mine")));
    assertThat(run(cluster, "SELECT abs('x'), abs(-1)")).hasToString("[[mine, 1]]");
  }
}
