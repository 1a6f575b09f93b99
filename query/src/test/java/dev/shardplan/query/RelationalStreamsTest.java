package dev.shardplan.query;

import static dev.shardplan.algebra.builder.TypedTerms.computing;
import static dev.shardplan.algebra.builder.TypedTerms.matching;
import static dev.shardplan.algebra.builder.TypedTerms.sum;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.query.Bookshop.STREAMS;
import static dev.shardplan.query.Bookshop.TABLES;
import static dev.shardplan.query.Bookshop.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardplan.algebra.builder.Condition;
import dev.shardplan.algebra.builder.Field;
import dev.shardplan.algebra.builder.JoinType;
import dev.shardplan.algebra.builder.Over;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.builder.Row;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.builder.Typed;
import dev.shardplan.algebra.builder.TypedTerms;
import dev.shardplan.algebra.json.AlgebraJson;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RelationalStreamsTest {
  private record Player(String name, Integer shirt) {}

  private static final Field<Integer> N = Field.of("n", Integer.class);
  private static final Field<Integer> CUBE = Field.of("cube", Integer.class);
  private static final Field<String> NAME = Field.of("name", String.class);
  private static final Field<Integer> SHIRT = Field.of("shirt", Integer.class);
  private static final Field<Integer> PRICE = Field.of("price", Integer.class);
  private static final Field<String> TITLE = Field.of("title", String.class);
  private static final Condition OPAQUE =
      matching(row -> Objects.equals(row.orNull(SHIRT), row.orNull(N)));

  private final List<String> events = new ArrayList<>();
  private final Relation players =
      STREAMS
          .from(
              "players",
              List.of(
                  new Player("Ann", 2),
                  new Player("Ali", 3),
                  new Player("Bea", 2),
                  new Player("Cy", 77)))
          .components(Player.class)
          .relation();

  private Relation numbers() {
    return STREAMS
        .from(
            "numbers",
            IntStream.rangeClosed(1, 3)
                .boxed()
                .peek(n -> events.add("read " + n))
                .onClose(() -> events.add("closed")))
        .field(N, n -> n)
        .field(CUBE, n -> n * n * n)
        .relation();
  }

  private static List<Operator.JoinAlgorithm> algorithms(Relation query) {
    return Bookshop.nodes(STREAMS.plan(query)).stream()
        .map(PhysicalNode::operator)
        .filter(Operator.Join.class::isInstance)
        .map(join -> ((Operator.Join) join).algorithm())
        .toList();
  }

  @Test
  void streamsAndCollectionsBecomeRelations() {
    assertThat(rows(numbers())).isEqualTo("1 1; 2 8; 3 27");
    assertThat(rows(players)).isEqualTo("Ali 3; Ann 2; Bea 2; Cy 77");
  }

  @ParameterizedTest
  @CsvSource({
    "INNER, Ali 3 27; Ann 2 8; Bea 2 8",
    "LEFT, Ali 3 27; Ann 2 8; Bea 2 8; Cy 77 -",
    "RIGHT, - - 1; Ali 3 27; Ann 2 8; Bea 2 8",
    "FULL, - - 1; Ali 3 27; Ann 2 8; Bea 2 8; Cy 77 -"
  })
  void anEqualityHashesAndALambdaLoops(JoinType type, String expected) {
    Relation hashed = players.join(type, numbers(), SHIRT.eq(N)).without(N);
    Relation looped = players.join(type, numbers(), OPAQUE).without(N);
    assertThat(algorithms(hashed)).containsExactly(Operator.JoinAlgorithm.HASH);
    assertThat(algorithms(looped)).containsExactly(Operator.JoinAlgorithm.NESTED_LOOP);
    assertThat(rows(hashed)).isEqualTo(rows(looped)).isEqualTo(expected);
  }

  @Test
  void theResultIsAnOrdinaryStream() {
    assertThat(
            STREAMS.stream(players.join(JoinType.LEFT, numbers(), SHIRT.eq(N)))
                .filter(row -> row.get(NAME).startsWith("A"))
                .mapToInt(row -> row.get(CUBE))
                .sum())
        .isEqualTo(35);
  }

  @Test
  void aStoredSetIsStreamedAndQueriedAgain() {
    RowSet stored =
        STREAMS.store(
            players
                .join(JoinType.LEFT, numbers(), SHIRT.eq(N))
                .without(N)
                .orderBy(NAME.ascending()));
    assertThat(stored.stream().map(row -> row.orNull(CUBE))).containsExactly(27, 8, 8, null);
    assertThat(stored.stream(Player.class)).startsWith(new Player("Ali", 3));
    assertThat(rows(STREAMS.from(stored).where(CUBE.from("numbers").gt(8)))).isEqualTo("Ali 3 27");
  }

  @Test
  void groupsAndWindows() {
    assertThat(rows(players.groupBy(List.of(SHIRT), TypedTerms.count(), TypedTerms.min(NAME))))
        .isEqualTo("2 2 Ann; 3 1 Ali; 77 1 Cy");
    assertThat(rows(numbers().select(N, sum(CUBE).over(Over.partitionBy().orderBy(N.ascending())))))
        .isEqualTo("1 1; 2 9; 3 36");
  }

  @Property(tries = 100, seed = "6")
  void aSumOfLongsIsExactBeyondTheirRange(@ForAll @Size(min = 1, max = 8) List<Long> values) {
    Field<Long> value = Field.of("value", Long.class);
    Relation all = STREAMS.from("all", values).field(value, n -> n).relation();
    assertThat(rows(all.aggregate(Terms.sum(value.term()))))
        .isEqualTo(
            values.stream()
                .map(BigInteger::valueOf)
                .reduce(BigInteger.ZERO, BigInteger::add)
                .toString());
  }

  @Test
  void nothingIsReadBeforeItIsWanted() {
    try (Stream<Row> rows = STREAMS.stream(numbers().where(N.gt(1)))) {
      assertThat(events).isEmpty();
      assertThat(rows.findFirst().orElseThrow().get(CUBE)).isEqualTo(8);
    }
    assertThat(events).containsExactly("read 1", "read 2", "closed");
  }

  @Test
  void anEndlessStreamCanBeLimited() {
    RelationalStreams local = RelationalStreams.local();
    assertThat(
            local.stream(
                    local
                        .from("all", Stream.iterate(1, n -> n + 1))
                        .field(N, n -> n)
                        .relation()
                        .where(N.gt(5))
                        .limit(2))
                .map(row -> row.get(N)))
        .containsExactly(6, 7);
  }

  @Test
  void aStreamThatAQueryNamesTwiceIsReadOnce() {
    Relation numbers = numbers();
    Relation pairs =
        numbers
            .as("a")
            .join(numbers.as("b"), N.from("a").lt(N.from("b")))
            .select(N.from("a"), N.from("b"));
    assertThat(STREAMS.stream(pairs).map(Row::values))
        .containsExactlyInAnyOrder(List.of(1L, 2L), List.of(1L, 3L), List.of(2L, 3L));
    assertThat(events).containsExactly("read 1", "read 2", "read 3", "closed");
  }

  @Test
  void aSecondQueryOfAStreamFailsRatherThanFindNothing() {
    Relation numbers = numbers();
    assertThat(STREAMS.store(numbers).size()).isEqualTo(3);
    assertThatThrownBy(() -> STREAMS.store(numbers))
        .hasMessageContaining("table numbers: this stream has been read already");
  }

  @Test
  void objectsJoinTheClustersTables() {
    assertThat(
            rows(
                players
                    .join(TABLES.scan("books"), SHIRT.eq(Field.of("id", Integer.class)))
                    .select(NAME, TITLE)))
        .isEqualTo("Ali Moss; Ann Tide; Bea Tide");
  }

  @Test
  void valuesOfEveryClassComeBackAsTheyWere() {
    record Sample(
        byte a,
        short b,
        float c,
        BigInteger d,
        BigDecimal e,
        LocalDate f,
        char g,
        TimeUnit h,
        UUID i,
        Boolean j) {}
    Sample sample =
        new Sample(
            (byte) 1,
            (short) 2,
            0.1f,
            BigInteger.TWO.pow(70),
            new BigDecimal("1.50"),
            LocalDate.EPOCH,
            'x',
            TimeUnit.DAYS,
            new UUID(1, 2),
            null);
    Relation samples = STREAMS.from("samples", List.of(sample)).components(Sample.class).relation();
    assertThat(
            STREAMS.stream(
                samples.where(
                    Field.of("h", TimeUnit.class)
                        .eq(TimeUnit.DAYS)
                        .and(Field.of("c", Float.class).eq(0.1f))),
                Sample.class))
        .containsExactly(sample);
  }

  @Test
  void aLambdaRunsOnlyWhereTheCallerIs() {
    Relation books = TABLES.scan("books");
    Typed<Integer> half = computing(Integer.class, row -> row.get(PRICE) / 2, PRICE);
    Field<Integer> copies = Field.of("copies", Integer.class);
    Condition sellsWell = matching(row -> row.get(copies) > row.get(PRICE), copies, PRICE);
    Map<Relation, String> queries =
        Map.of(
            books.where(half.gt(10).and(PRICE.lt(30))).select(TITLE), "Tide",
            books.select(half), "12; 2; 20; 5",
            books.aggregate(sum(half)), "39",
            books.join(TABLES.scan("web_sales"), sellsWell).select(TITLE), "Anon",
            books
                    .join(JoinType.ANTI, TABLES.scan("web_sales"), sellsWell)
                    .join(TABLES.scan("sales"), DataSources.condition("book_id = books.id"))
                    .select(TITLE)
                    .distinct(),
                "Fjord; Moss; Tide");
    queries.forEach(
        (query, expected) -> {
          assertThat(rows(query)).isEqualTo(expected);
          assertThat(
                  keepIf(
                      Bookshop.nodes(STREAMS.plan(query)),
                      node -> node.operator().expressions().toString().contains("lambda(")))
              .isNotEmpty()
              .allSatisfy(node -> assertThat(node.machines()).containsExactly("caller"));
        });
  }

  @Test
  void whatLivesInTheCallersProcessIsRefusedInJson() {
    Relation withLambda = TABLES.scan("books").where(matching(row -> true));
    assertThatThrownBy(() -> AlgebraJson.write(withLambda.build()))
        .hasMessageContaining("a lambda runs only in the caller's process");
    assertThatThrownBy(() -> PlanJson.write(STREAMS.plan(withLambda)))
        .hasMessageContaining("a lambda runs only in the caller's process");
    assertThatThrownBy(() -> AlgebraJson.write(players.build()))
        .hasMessageContaining("players is objects in the caller's process");
  }

  @Provide
  Arbitrary<List<Integer>> keys() {
    return Arbitraries.integers().between(-3, 20).injectNull(0.1).list().ofMaxSize(40);
  }

  @Property(tries = 150, seed = "6")
  void aHashJoinAgreesWithALambda(
      @ForAll("keys") List<Integer> left,
      @ForAll("keys") List<Integer> right,
      @ForAll JoinType type) {
    Relation shirts = STREAMS.from("l", left).field(SHIRT, n -> n).relation();
    Relation numbers = STREAMS.from("r", right).field(N, n -> n).relation();
    Typed<Boolean> equal =
        computing(
            Boolean.class,
            row -> row.values().contains(null) ? null : row.get(SHIRT).equals(row.get(N)));
    assertThat(rows(shirts.join(type, numbers, SHIRT.eq(N))))
        .isEqualTo(rows(shirts.join(type, numbers, equal)));
  }
}
