package dev.shardplan.embedded;

import static dev.shardplan.embedded.Plans.ALL;
import static dev.shardplan.embedded.Plans.FIRST;
import static dev.shardplan.embedded.Plans.aggregate;
import static dev.shardplan.embedded.Plans.ascending;
import static dev.shardplan.embedded.Plans.group;
import static dev.shardplan.embedded.Plans.node;
import static dev.shardplan.embedded.Plans.over;
import static dev.shardplan.embedded.Plans.row;
import static dev.shardplan.embedded.Plans.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.InvalidPlanException;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.AggregateFunction.Accumulator;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Operator.JoinAlgorithm;
import dev.shardplan.algebra.physical.Operator.Routing;
import dev.shardplan.algebra.physical.Operator.Side;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.type.Type;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OperatorsTest {
  /** Machine m-1 has the keys NULL and 1, m-2 has 2, and m-3 has 3 twice. */
  private final Plans plans =
      new Plans(
          """
      {'name': 't', 'columns': [{'name': 'k', 'type': 'integer'}, {'name': 'v', 'type': 'varchar'}],
       'placement': {'type': 'range', 'columns': ['k'], 'bounds': [2, 3]},
       'source': {'type': 'inline', 'rows': [[3, 'a'], [1, 'b'], [2, 'é€😀'], [null, 'a'], [3, null]]}},
      {'name': 'r', 'columns': [{'name': 'k', 'type': 'bigint'}], 'placement': {'type': 'replicated'},
       'source': {'type': 'inline', 'rows': [[1], [3]]}}
      """);

  private final PhysicalNode scan = plans.scan("t");
  private final Column key = scan.columns().get(0);
  private final Column text = scan.columns().get(1);

  @Test
  void aMissingShuffleLeavesGroupsApart() {
    assertThat(plans.rows(group(scan, List.of(text), aggregate("count"))))
        .contains(row("a", 1))
        .hasSize(5);
    PhysicalNode shuffled = plans.send(scan, Routing.HASH, ALL, List.of(text));
    assertThat(plans.rows(group(shuffled, List.of(text), aggregate("count"))))
        .containsExactlyInAnyOrder(row("a", 2), row("b", 1), row("é€😀", 1), row(null, 1));
  }

  @Test
  void anInterruptEndsTheQuery() {
    Thread.currentThread().interrupt();
    try {
      assertThatThrownBy(() -> plans.rows(scan)).isInstanceOf(CancellationException.class);
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
  }

  @Test
  void aJoinSeesOnlyItsMachinesRows() {
    PhysicalNode two = values(List.of(new Column("k", Type.BIGINT)), List.of(row(1), row(2)));
    Operator.Join join =
        new Operator.Join(
            JoinKind.INNER,
            JoinAlgorithm.HASH,
            Side.RIGHT,
            ImmutableList.of(new Operator.JoinKey(key, two.columns().get(0), false)),
            Literal.TRUE,
            Literal.TRUE,
            null);
    PhysicalNode onFirst =
        node(
            new Operator.Union(two.columns(), ImmutableList.of(two.columns())),
            two.columns(),
            ALL,
            two);
    assertThat(plans.rows(node(join, List.of(key), ALL, scan, onFirst))).containsExactly(row(1));
    assertThat(
            plans.rows(
                node(
                    join,
                    List.of(key),
                    ALL,
                    scan,
                    plans.send(two, Routing.BROADCAST, ALL, List.of()))))
        .containsExactly(row(1), row(2));
  }

  @Test
  void anAggregateWithoutKeysGivesARowOnEachMachineEvenFromNone() {
    PhysicalNode ones = over(scan, new Operator.Filter(Comparison.equal(key, Literal.of(1))));
    assertThat(plans.rows(group(ones, List.of(), aggregate("count"), aggregate("max", key))))
        .containsExactly(row(1, 1), row(0, null), row(0, null));
  }

  @Test
  void aggregatesHonourDistinctFilterAndOrder() {
    AggregateFunction joined =
        new AggregateFunction(
            "joined",
            Signature.of(Type.VARCHAR, Signature.Parameter.TEXT),
            () ->
                new Accumulator() {
                  private final StringBuilder all = new StringBuilder();

                  @Override
                  public void add(Arguments arguments) {
                    all.append(arguments.text(0));
                  }

                  @Override
                  public Object result() {
                    return all.toString();
                  }
                });
    Expression notTwo = new Comparison(Comparison.Comparator.DISTINCT, key, Literal.of(2));
    AggregateCall count = aggregate("count", key);
    assertThat(
            plans.rows(
                group(
                    plans.gather(scan),
                    List.of(),
                    new AggregateCall(
                        count.column(),
                        count.function(),
                        count.arguments(),
                        true,
                        Literal.TRUE,
                        ImmutableList.of()),
                    aggregate("sum", key).filteredBy(notTwo),
                    new AggregateCall(
                        text.copy(), joined, ImmutableList.of(text), false, notTwo, ascending(key)),
                    new AggregateCall(
                        text.copy(),
                        joined,
                        ImmutableList.of(text),
                        true,
                        notTwo,
                        ImmutableList.of(new SortKey(text, true, true))))))
        .containsExactly(row(3, 7, "baa", "ba"));
  }

  @Test
  void anOrderedGatherMergesButDoesNotSort() {
    PhysicalNode sorted = over(scan, new Operator.Sort(ascending(text), Long.MAX_VALUE));
    assertThat(plans.run(plans.send(sorted, Routing.ORDERED_GATHER, FIRST, List.of(text))).rows())
        .extracting(row -> row.get(1))
        .containsExactly("a", "a", "b", "é€😀", null);
    assertThat(plans.run(plans.send(scan, Routing.ORDERED_GATHER, FIRST, List.of(text))).rows())
        .extracting(row -> row.get(1))
        .containsExactly("a", "b", "a", "é€😀", null);
  }

  @Test
  void aLimitCountsOnEachMachine() {
    assertThat(plans.rows(over(scan, new Operator.Limit(0, 1))))
        .containsExactlyInAnyOrder(row(3, "a"), row(1, "b"), row(2, "é€😀"));
    assertThat(plans.rows(over(scan, new Operator.Limit(1, Long.MAX_VALUE))))
        .containsExactlyInAnyOrder(row(null, "a"), row(3, null));
    assertThat(plans.rows(over(scan, new Operator.Limit(0, 0)))).isEmpty();
  }

  @Test
  void aSortKeepsTheFirstOfMany() {
    PhysicalNode many =
        values(List.of(key), IntStream.range(0, 5000).mapToObj(i -> row(i * 7919 % 5000)).toList());
    assertThat(
            plans.rows(
                over(many, new Operator.Sort(ImmutableList.of(new SortKey(key, true, true)), 3))))
        .containsExactly(row(4999), row(4998), row(4997));
  }

  @Test
  void aTempIsComputedOnce() {
    PhysicalNode temp = over(scan, new Operator.Temp("t"));
    int fragment = plans.end(temp);
    ImmutableList<Column> everywhere = ImmutableList.of(key.copy());
    ImmutableList<Column> second = ImmutableList.of(key.copy());
    ImmutableList<Column> output = ImmutableList.of(key.copy());
    QueryResult result =
        plans.run(
            plans.gather(
                node(
                    new Operator.Union(output, ImmutableList.of(everywhere, second)),
                    output,
                    ALL,
                    node(
                        new Operator.TempScan(fragment, everywhere, ImmutableList.of(key)),
                        everywhere,
                        ALL),
                    node(
                        new Operator.TempScan(fragment, second, ImmutableList.of(key)),
                        second,
                        ALL))));
    assertThat(result.rows())
        .extracting(row -> row.get(0))
        .containsExactlyInAnyOrder(null, null, 1L, 1L, 2L, 2L, 3L, 3L, 3L, 3L);
    assertThat(result.profile().of(scan).orElseThrow().rows()).isEqualTo(5);
  }

  @Test
  void onlyRowsThatLeaveTheirMachineAreTraffic() {
    Profile profile = plans.run(plans.gather(scan)).profile();
    assertThat(profile.links())
        .containsExactly(
            new Profile.Traffic("m-2", "m-1", 1, 4 + 9),
            new Profile.Traffic("m-3", "m-1", 2, 4 + 1 + 4));
    assertThat(profile.networkBytes()).isEqualTo(22);
    assertThat(profile.of(scan)).contains(new Profile.Counts(5, 32, 0));
  }

  @Test
  void aReplicatedRowIsCountedOnce() {
    PhysicalNode replicated = plans.scan("r");
    QueryResult copies = plans.run(plans.gather(replicated));
    assertThat(copies.rows()).hasSize(6);
    assertThat(copies.profile().of(replicated)).contains(new Profile.Counts(2, 16, 0));
    PhysicalNode broadcast = plans.send(scan, Routing.BROADCAST, ALL, List.of());
    Profile profile = plans.run(plans.gather(broadcast)).profile();
    assertThat(profile.of(broadcast)).contains(new Profile.Counts(5, 32, 0));
    assertThat(profile.networkBytes()).isEqualTo(2 * 32 + 2 * 32);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "boolean|1",
        "smallint|2",
        "integer|4",
        "date|4",
        "bigint|8",
        "double|8",
        "timestamp|8",
        "decimal(18,2)|8",
        "decimal(19,2)|16",
        "decimal|16",
        "interval|16",
        "opaque|16",
        "varchar(9)|0"
      })
  void nullIsAsWideAsItsType(String type, long bytes) {
    assertThat(new RowWidth(List.of(new Column("c", Type.parse(type)))).of(new Object[1]))
        .isEqualTo(bytes);
  }

  @Test
  void aPlanThatWouldStrandRowsIsRefused() {
    assertThatThrownBy(() -> plans.run(scan))
        .isInstanceOf(InvalidPlanException.class)
        .hasMessage("fragment 0, Scan: the result must be on one machine");
    assertThatThrownBy(() -> plans.run(node(new Operator.Limit(0, 9), scan.columns(), FIRST, scan)))
        .hasMessage("fragment 0, Limit: an input runs on other machines, with no send between");
    assertThatThrownBy(() -> plans.run(node(new Operator.Receive(0), List.of(), FIRST)))
        .hasMessageContaining("a fragment reads only earlier ones");
  }

  @Test
  void aMachineReadsOnlyShardsThatItHas() {
    Operator.Scan all = (Operator.Scan) scan.operator();
    Operator.Scan foreign =
        new Operator.Scan(
            all.table(),
            "t",
            all.positions(),
            Literal.TRUE,
            ImmutableList.of(new Operator.ShardRead(1, "m-1")));
    assertThatThrownBy(() -> plans.run(node(foreign, scan.columns(), FIRST)))
        .isInstanceOf(InvalidPlanException.class)
        .hasMessage("m-1 has no copy of table t, shard 1");
  }
}
