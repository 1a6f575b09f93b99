package dev.shardplan.embedded;

import static com.google.common.base.Preconditions.checkState;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.embedded.Plans.ALL;
import static dev.shardplan.embedded.Plans.FIRST;
import static dev.shardplan.embedded.Plans.aggregate;
import static dev.shardplan.embedded.Plans.call;
import static dev.shardplan.embedded.Plans.group;
import static dev.shardplan.embedded.Plans.node;
import static dev.shardplan.embedded.Plans.over;
import static dev.shardplan.embedded.Plans.row;
import static dev.shardplan.embedded.Plans.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Operator.JoinAlgorithm;
import dev.shardplan.algebra.physical.Operator.Side;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.cluster.InvalidClusterException;
import dev.shardplan.cluster.adapter.ScanRequest;
import dev.shardplan.cluster.adapter.ScannableTable;
import dev.shardplan.cluster.adapter.SourceDefinition;
import dev.shardplan.cluster.adapter.Subplan;
import dev.shardplan.cluster.adapter.TableFactory;
import dev.shardplan.cluster.adapter.TranslatableTable;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SourcesTest {
  private static final String COLUMNS =
      "'columns': [{'name': 'k', 'type': 'integer', 'nullable': false}, {'name': 'v', 'type': 'integer'}]";

  private final AtomicInteger opened = new AtomicInteger();
  private final AtomicInteger closed = new AtomicInteger();
  private final List<ScanRequest> requests = new ArrayList<>();
  private final List<Subplan> subplans = new ArrayList<>();

  private record Factory(String type, Function<SourceDefinition, ScannableTable> tables)
      implements TableFactory {
    @Override
    public ScannableTable create(SourceDefinition source) {
      return tables.apply(source);
    }
  }

  private Stream<Object[]> tracked(Stream<Object[]> rows) {
    opened.incrementAndGet();
    return rows.onClose(closed::incrementAndGet);
  }

  @AfterEach
  void everySourceIsClosed() {
    assertThat(closed).hasValue(opened.get());
  }

  private Plans whole(String placement, Supplier<Stream<Object[]>> rows) {
    return new Plans(
        "{'name': 't', " + COLUMNS + ", 'placement': " + placement + ", 'source': {'type': 'own'}}",
        new Factory("own", source -> () -> tracked(rows.get())));
  }

  private static Stream<Object[]> numbers(int count) {
    return IntStream.range(0, count).mapToObj(i -> new Object[] {i, i * 10});
  }

  /** Two shards, of the keys below 10 and the rest, with the given numbers of databases. */
  private static String sharded(String name, int first, int second) {
    return "{'name': '"
        + name
        + "', "
        + COLUMNS
        + ", 'placement': {'type': 'range', 'columns': ['k'], 'bounds': [10], 'shards': [{'on': ['m-1'], 'source': {'type': 'own', 'n': "
        + first
        + "}}, {'on': ['m-2'], 'source': {'type': 'own', 'n': "
        + second
        + "}}]}}";
  }

  private static int numberOf(SourceDefinition source) {
    return source.json().get("n").integer(0, 99);
  }

  /** Holds one row, whose key is its number. Takes equalities, and counts if it is willing. */
  private final class Database implements TranslatableTable {
    private final int number;
    private final boolean isWilling;

    Database(int number, boolean isWilling) {
      this.number = number;
      this.isWilling = isWilling;
    }

    @Override
    public Stream<Object[]> scan() {
      throw new AssertionError("a filterable table is told what is wanted");
    }

    @Override
    public boolean takes(Expression condition, Map<Column, Integer> positions) {
      return condition instanceof Comparison comparison && comparison.isEquality();
    }

    @Override
    public Stream<Object[]> scan(ScanRequest request) {
      requests.add(request);
      return tracked(
          Stream.<Object[]>of(new Object[] {number, 0})
              .filter(
                  Evaluator.condition(Junction.and(request.filters()), request.positions()::get)));
    }

    @Override
    public Object database() {
      return number;
    }

    @Override
    public Optional<ScannableTable> translate(Subplan subplan) {
      subplans.add(subplan);
      return isWilling
          ? Optional.of(() -> tracked(Stream.<Object[]>of(new Object[] {1})))
          : Optional.empty();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'type': 'random', 'shards': 7}",
        "{'type': 'hash', 'columns': ['k'], 'shards': 5, 'replicas': 2}",
        "{'type': 'range', 'columns': ['k'], 'bounds': [30, 60]}"
      })
  void oneSourceIsReadOnceAndAlwaysSplitAlike(String placement) {
    Plans plans = whole(placement, () -> numbers(100));
    PhysicalNode scan = plans.scan("t");
    PhysicalNode shares = group(scan, List.of(), aggregate("sum", scan.columns().get(0)));
    List<List<Object>> sums = plans.rows(shares);
    assertThat(opened).hasValue(1);
    assertThat(sums).hasSize(3).doesNotContain(row((Object) null)).isEqualTo(plans.rows(shares));
    assertThat(sums.stream().mapToLong(sum -> (Long) sum.get(0)).sum()).isEqualTo(4950);
  }

  @Test
  void aForeignHashCannotSplit() {
    Plans plans =
        whole("{'type': 'hash', 'columns': ['k'], 'function': 'citus'}", () -> numbers(1));
    assertThatThrownBy(() -> plans.rows(plans.scan("t")))
        .isInstanceOf(InvalidClusterException.class)
        .hasMessage(
            "table t: one source cannot be split by the foreign hash function \"citus\"; give each shard its own source");
  }

  @Test
  @Timeout(20)
  void rowsStreamThroughSendsJoinsAndUnionsUpToALimit() {
    Plans plans = whole("{}", () -> numbers(Integer.MAX_VALUE));
    PhysicalNode scan = plans.gather(plans.scan("t"));
    PhysicalNode joined =
        node(
            new Operator.Join(
                JoinKind.FULL,
                JoinAlgorithm.NESTED_LOOP,
                Side.RIGHT,
                ImmutableList.of(),
                Literal.TRUE,
                Literal.TRUE,
                null),
            scan.columns(),
            FIRST,
            scan,
            values(List.of(), List.of(row())));
    PhysicalNode union =
        over(joined, new Operator.Union(scan.columns(), ImmutableList.of(scan.columns())));
    assertThat(plans.rows(over(union, new Operator.Limit(1, 2))))
        .containsExactly(row(1, 10), row(2, 20));
  }

  @Test
  void aFilterableTableGetsWhatItTakesAndNothingThatCanFail() {
    Plans plans =
        new Plans(
            sharded("t", 1, 11),
            new Factory("own", source -> new Database(numberOf(source), false)));
    PhysicalNode scan =
        plans.scan(
            "t",
            columns ->
                Junction.and(
                    List.of(
                        Comparison.equal(columns.get(1), Literal.of(0)),
                        new Comparison(Comparison.Comparator.GT, columns.get(0), Literal.of(1)),
                        Comparison.equal(
                            call("/", Literal.of(10), call("-", columns.get(0), Literal.of(1))),
                            Literal.of(1)))),
            columns -> columns.subList(0, 1));
    assertThat(plans.rows(scan)).containsExactly(row(11));
    assertThat(requests)
        .hasSize(2)
        .allSatisfy(
            request -> {
              assertThat(request.filters())
                  .containsExactly(
                      Junction.conjuncts(((Operator.Scan) scan.operator()).filter()).get(0));
              assertThat(request.wanted()).containsExactly(0);
            });
  }

  private QueryResult pushedCount(int secondOfT, int secondOfU, int unwilling) {
    Plans plans =
        new Plans(
            sharded("t", 1, secondOfT) + ", " + sharded("u", 1, secondOfU),
            new Factory(
                "own", source -> new Database(numberOf(source), numberOf(source) != unwilling)));
    PhysicalNode joined =
        node(
            new Operator.Join(
                JoinKind.INNER,
                JoinAlgorithm.NESTED_LOOP,
                Side.RIGHT,
                ImmutableList.of(),
                Literal.TRUE,
                Literal.TRUE,
                null),
            List.of(),
            List.of("m-1", "m-2"),
            plans.scan("t"),
            plans.scan("u"));
    return plans.run(
        plans.gather(over(group(joined, List.of(), aggregate("count")), new Operator.Pushed())));
  }

  @Test
  void aTranslatableTableRunsASubplanForEachShard() {
    assertThat(pushedCount(11, 11, 0).rows()).containsExactly(row(1), row(1));
    assertThat(subplans)
        .extracting(subplan -> mapAll(subplan.tables().values(), TranslatableTable::database))
        .containsExactly(ImmutableList.of(1, 1), ImmutableList.of(11, 11));
    assertThat(requests)
        .as("only the keys are read, to check them")
        .extracting(ScanRequest::wanted)
        .containsOnly(ImmutableList.of(0));
  }

  @Test
  void aPushedSubplanDoesNotHideThatAShardHasAnothersRows() {
    assertThatThrownBy(() -> pushedCount(2, 2, 0))
        .isInstanceOf(InvalidDataException.class)
        .hasMessage("table t, shard 1: a row belongs in shard 0 by its k");
  }

  @ParameterizedTest
  @CsvSource({"11, 11", "12, 0"})
  void aSubplanThatIsDeclinedOrSpansDatabasesRunsHere(int secondDatabase, int unwilling) {
    assertThat(pushedCount(11, secondDatabase, unwilling).rows()).containsExactly(row(1), row(1));
    assertThat(requests).hasSize(4);
  }

  @Test
  void aRowInTheWrongShardEndsTheQueryEvenIfItsKeyIsNotSelected() {
    Plans plans =
        new Plans(
            sharded("t", 1, 2),
            new Factory("own", source -> new Database(numberOf(source), false)));
    assertThatThrownBy(
            () -> plans.rows(plans.scan("t", columns -> Literal.TRUE, columns -> List.of())))
        .isInstanceOf(InvalidDataException.class)
        .hasMessage("table t, shard 1: a row belongs in shard 0 by its k");
  }

  @Test
  void aShardThatDiesHalfwayEndsTheQuery() {
    Plans plans =
        new Plans(
            sharded("t", 1, 11),
            new Factory(
                "own",
                source ->
                    () ->
                        tracked(
                            numbers(9)
                                .map(
                                    row -> {
                                      checkState(
                                          numberOf(source) == 1 || !row[0].equals(5),
                                          "connection reset");
                                      return new Object[] {numberOf(source), 0};
                                    }))));
    assertThatThrownBy(() -> plans.rows(plans.scan("t")))
        .isInstanceOf(SourceException.class)
        .hasMessage("table t, shard 1: connection reset");
  }

  @Test
  void aSourceThatCannotOpenEndsTheQuery() {
    Plans plans =
        whole(
            "{}",
            () -> {
              throw new UncheckedIOException(new NoSuchFileException("t.csv"));
            });
    assertThatThrownBy(() -> plans.rows(plans.scan("t")))
        .isInstanceOf(SourceException.class)
        .hasMessageContainingAll("table t", "NoSuchFile", "t.csv");
  }

  @Test
  void aDivisionByZeroIsNotBlamedOnTheSource() {
    Plans plans = whole("{}", () -> numbers(3));
    PhysicalNode scan = plans.scan("t");
    Assignment quotient = Assignment.of("q", call("/", Literal.of(1), scan.columns().get(0)));
    assertThatThrownBy(
            () ->
                plans.rows(
                    node(
                        new Operator.Project(ImmutableList.of(quotient)),
                        List.of(quotient.column()),
                        ALL,
                        scan)))
        .isInstanceOf(EvaluationException.class)
        .hasMessageContaining("division by zero");
  }

  @Test
  void aTableNeedsASourceAndItsFactory() {
    Plans plans =
        new Plans(
            "{'name': 't', "
                + COLUMNS
                + "}, {'name': 'u', "
                + COLUMNS
                + ", 'source': {'type': 'tape'}}");
    assertThatThrownBy(() -> plans.rows(plans.scan("t")))
        .hasMessage("table t: there is no \"source\" to read the rows from");
    assertThatThrownBy(() -> plans.rows(plans.scan("u")))
        .hasMessageStartingWith(
            "table u: $.tables[1].source.type: no table factory has the type \"tape\"");
  }
}
