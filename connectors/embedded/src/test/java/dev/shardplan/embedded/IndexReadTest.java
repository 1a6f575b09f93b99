package dev.shardplan.embedded;

import static com.google.common.base.Preconditions.checkState;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.InList;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.IndexRead;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Operator.JoinAlgorithm;
import dev.shardplan.algebra.physical.Operator.Side;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Sink;
import dev.shardplan.cluster.adapter.FilterableTable;
import dev.shardplan.cluster.adapter.ScanRequest;
import dev.shardplan.cluster.adapter.ScannableTable;
import dev.shardplan.cluster.adapter.SourceDefinition;
import dev.shardplan.cluster.adapter.TableFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Lookups and ordered scans, of a table whose three shards hold the keys from 0, 100 and 200. */
class IndexReadTest {
  private static final List<Column> LEFT = JoinTest.LEFT;
  private static final List<Column> RIGHT = JoinTest.RIGHT;
  private static final int KEYS_PER_SHARD = 100;

  private record Asked(int shard, ScanRequest request) {}

  private final List<Asked> asked = Collections.synchronizedList(new ArrayList<>());
  private final AtomicInteger open = new AtomicInteger();
  private boolean takesKeys = true;
  private IntConsumer onOpening = shard -> {};

  private final class Shard implements FilterableTable {
    private final int number;
    private final List<List<Long>> rows;

    Shard(int number, List<List<Long>> all) {
      this.number = number;
      this.rows =
          keepIf(
              all,
              row -> number == (row.get(0) == null ? 0 : Math.min(2, row.get(0) / KEYS_PER_SHARD)));
    }

    @Override
    public boolean takes(Expression condition, Map<Column, Integer> positions) {
      return takesKeys;
    }

    @Override
    public boolean opensConcurrently() {
      return true;
    }

    @Override
    public Stream<Object[]> scan() {
      return rows.stream().map(List::toArray);
    }

    @Override
    public Stream<Object[]> scan(ScanRequest request) {
      onOpening.accept(number);
      asked.add(new Asked(number, request));
      open.incrementAndGet();
      return scan()
          .filter(Evaluator.condition(Junction.and(request.filters()), request.positions()::get))
          .onClose(open::decrementAndGet);
    }
  }

  /** All shards are on the first machine. */
  private Plans stored(List<List<Long>> rows) {
    asked.clear();
    String shards =
        IntStream.range(0, 3)
            .mapToObj(n -> "{'on': ['m-1'], 'source': {'type': 'own', 'n': " + n + "}}")
            .collect(Collectors.joining(", "));
    return new Plans(
        "{'name': 't', 'columns': [{'name': 'a', 'type': 'integer'}, {'name': 'b', 'type': 'integer'}, {'name': 'c', 'type': 'integer'}],"
            + " 'placement': {'type': 'range', 'columns': ['a'], 'bounds': [100, 200], 'shards': ["
            + shards
            + "]}}",
        new TableFactory() {
          @Override
          public String type() {
            return "own";
          }

          @Override
          public ScannableTable create(SourceDefinition source) {
            return new Shard(source.json().get("n").integer(0, 2), rows);
          }
        });
  }

  private static PhysicalNode scan(
      Plans plans, List<Column> columns, List<Column> keys, List<SortKey> order) {
    return Plans.node(
        new Operator.Scan(
            plans.table("t"),
            "t",
            Maps.toMap(columns, columns::indexOf),
            Literal.TRUE,
            mapAll(List.of(0, 1, 2), shard -> new Operator.ShardRead(shard, "m-1")),
            new IndexRead(
                ImmutableList.of(0, 1),
                "btree",
                ImmutableList.copyOf(keys),
                ImmutableList.copyOf(order))),
        columns,
        Plans.FIRST);
  }

  private static PhysicalNode lookup(Plans plans, Operator.Join join, List<List<Long>> outer) {
    boolean isRight = join.build() == Side.RIGHT;
    PhysicalNode table =
        scan(
            plans,
            isRight ? RIGHT : LEFT,
            mapAll(join.keys(), key -> (Column) key.on(join.build())),
            List.of());
    PhysicalNode other = Plans.values(isRight ? LEFT : RIGHT, outer);
    return Plans.node(
        join,
        JoinTest.outputsOf(join),
        Plans.FIRST,
        isRight ? other : table,
        isRight ? table : other);
  }

  private static Operator.Join join(JoinKind kind, Side build, int keys, boolean hasResidual) {
    Operator.Join plain =
        JoinTest.join(
            kind,
            JoinAlgorithm.LOOKUP,
            build,
            JoinTest.Key.EQUAL,
            JoinTest.Tested.EQUAL,
            hasResidual);
    return new Operator.Join(
        kind,
        JoinAlgorithm.LOOKUP,
        build,
        mapAll(
            List.of(0, 1).subList(0, keys),
            i -> new Operator.JoinKey(LEFT.get(i), RIGHT.get(i), false)),
        plain.residual(),
        plain.test(),
        plain.mark());
  }

  private static List<List<Long>> numbered(long count) {
    return LongStream.range(0, count).mapToObj(n -> List.of(n, n % 7, -n)).toList();
  }

  private static List<List<Long>> drawn(Random random, int most) {
    Supplier<Long> small = () -> random.nextInt(6) == 0 ? null : (Long) random.nextLong(3);
    return Stream.generate(
            () ->
                Arrays.asList(
                    random.nextInt(20) == 0 ? null : (Long) (5 * random.nextLong(60)),
                    small.get(),
                    small.get()))
        .limit(random.nextInt(most))
        .toList();
  }

  private List<Object> keysAskedOf(int shard) {
    return asked.stream()
        .filter(each -> each.shard == shard)
        .flatMap(each -> ((InList) each.request.filters().get(0)).values().stream())
        .toList();
  }

  @Property(tries = 25, seed = "5")
  void aLookupJoinGivesWhatItsKindDefines(
      @ForAll long seed,
      @ForAll boolean isComposite,
      @ForAll boolean hasResidual,
      @ForAll boolean takes) {
    Random random = new Random(seed);
    takesKeys = takes;
    List<List<Long>> outer = drawn(random, 200);
    List<List<Long>> rows = drawn(random, 60);
    Plans plans = stored(rows);
    for (JoinKind kind : JoinKind.values()) {
      for (Side build : keepIf(List.of(Side.values()), side -> side.canBeLookedUpIn(kind))) {
        Operator.Join join = join(kind, build, isComposite ? 2 : 1, hasResidual);
        PhysicalNode node = lookup(plans, join, outer);
        JoinTest.byDefinition(
                join, build == Side.RIGHT ? outer : rows, build == Side.RIGHT ? rows : outer)
            .ifPresentOrElse(
                expected ->
                    assertThat(HashMultiset.create(plans.run(node).rows()))
                        .as("%s", join)
                        .isEqualTo(HashMultiset.create(expected)),
                () ->
                    assertThatThrownBy(() -> plans.run(node))
                        .hasMessageContaining("more than one row"));
        assertThat(open).hasValue(0);
      }
    }
  }

  @Test
  void eachShardIsAskedOnceForItsOwnKeysAndTheOrderStays() {
    Plans plans = stored(numbered(300));
    List<Long> keys = LongStream.range(0, 500).map(n -> n * 7 % 150).boxed().toList();
    List<List<Object>> rows =
        plans
            .run(
                lookup(
                    plans,
                    join(JoinKind.INNER, Side.RIGHT, 1, false),
                    mapAll(keys, key -> List.of(key, 0L, 0L))))
            .rows();
    assertThat(rows).extracting(row -> row.get(3)).containsExactlyElementsOf(keys);
    assertThat(keysAskedOf(0)).hasSize(100).allMatch(key -> (Long) key < 100);
    assertThat(keysAskedOf(1)).hasSize(50).allMatch(key -> (Long) key >= 100);
    assertThat(keysAskedOf(2)).isEmpty();
  }

  @Test
  void aSourceThatTakesNoKeysIsReadOnce() {
    takesKeys = false;
    Plans plans = stored(numbered(3000));
    assertThat(
            plans
                .run(lookup(plans, join(JoinKind.INNER, Side.RIGHT, 1, false), numbered(3000)))
                .rows())
        .hasSize(3000);
    assertThat(asked).hasSize(3);
  }

  @Test
  void theFirstRowsOfAnOrderedScanAreAllThatIsLookedUp() {
    Plans plans = stored(numbered(3000));
    Operator.Join join = join(JoinKind.INNER, Side.RIGHT, 1, false);
    ImmutableList<SortKey> order = Plans.ascending(LEFT.get(2));
    PhysicalNode joined =
        Plans.node(
            join,
            JoinTest.outputsOf(join),
            Plans.FIRST,
            scan(plans, LEFT, List.of(), order),
            scan(plans, RIGHT, RIGHT.subList(0, 1), List.of()));
    assertThat(plans.run(Plans.over(joined, new Operator.Sort(order, 2))).rows())
        .extracting(row -> row.get(3))
        .containsExactly(2999L, 2998L);
    assertThat(asked).filteredOn(each -> !each.request.filters().isEmpty()).hasSize(1);
    assertThat(open).hasValue(0);
  }

  @Test
  void aRuntimeFilterHandsOverAllItsKeysInBatches() {
    Plans plans = stored(numbered(30_000));
    Operator.Join filter =
        new Operator.Join(
            JoinKind.SEMI,
            JoinAlgorithm.HASH,
            Side.RIGHT,
            ImmutableList.of(new Operator.JoinKey(LEFT.get(0), RIGHT.get(0), false)),
            Literal.TRUE,
            Literal.TRUE,
            null,
            true);
    PhysicalNode keys = Plans.values(RIGHT, keepIf(numbered(24_000), row -> row.get(0) % 2 == 0));
    PhysicalNode table = scan(plans, LEFT, LEFT.subList(0, 1), List.of());
    QueryResult result = plans.run(Plans.node(filter, LEFT, Plans.FIRST, table, keys));
    assertThat(result.rows()).hasSize(12_000);
    assertThat(result.profile().of(table).orElseThrow().rows()).isEqualTo(12_000);
    assertThat(keysAskedOf(0)).hasSize(50);
    assertThat(asked).hasSize(14);
  }

  @Test
  @Timeout(20)
  void shardsAreAskedAtTheSameTime() {
    Plans plans = stored(numbered(300));
    Phaser together = new Phaser(3);
    onOpening = shard -> together.arriveAndAwaitAdvance();
    assertThat(plans.rows(plans.scan("t"))).hasSize(300);
  }

  @Test
  void aShardThatCannotOpenLeavesNoOtherOpen() {
    for (int dead = 0; dead < 3; dead++) {
      Plans plans = stored(numbered(300));
      int failing = dead;
      onOpening = shard -> checkState(shard != failing, "down");
      assertThatThrownBy(() -> plans.rows(plans.scan("t")))
          .hasMessage("table t, shard " + dead + ": down");
      assertThat(open).hasValue(0);
    }
  }

  @Test
  void aResultThatStaysOnItsMachinesIsGivenOnceAndNoTableIsCreated() {
    Plans plans = stored(numbered(5));
    PhysicalNode copies =
        plans.send(plans.scan("t"), Operator.Routing.BROADCAST, Plans.ALL, List.of());
    assertThat(
            plans
                .run(Plans.over(copies, new Sink.Store(null, ImmutableList.of(), Plans.ALL, true)))
                .rows())
        .hasSize(5);
    assertThatThrownBy(
            () ->
                plans.run(
                    Plans.over(copies, new Sink.Store("u", ImmutableList.of(), Plans.ALL, true))))
        .isInstanceOf(UnsupportedQueryException.class);
  }
}
