package dev.shardplan.embedded;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A hash join whose build side is a table, of which it fetches just the rows that the next batch of
 * the other side can meet. What has been fetched stays held, so no key is asked for twice.
 *
 * <p>A source that cannot look keys up is read once, when it is first needed.
 */
final class LookupJoin {
  /** A page of rows takes one batch, and a limit above still wastes little. */
  private static final int FIRST_BATCH = 64;

  private static final int LARGEST_BATCH = 4096;
  private static final int GROWTH = 4;

  private final HashJoin hashJoin;
  private final TableScan table;
  private final KeyConditions conditions;
  private final List<Expression> outerKey;
  private final UnaryOperator<@Nullable Object[]> keyOfOuter;
  private final UnaryOperator<@Nullable Object[]> keyOfStored;
  private final UnaryOperator<Stream<Row>> counting;
  private final PerMachine<Set<Object>> asked = new PerMachine<>(HashSet::new);
  private final Set<Integer> readWhole = new HashSet<>();

  /** The rows of the shards that were read whole, by key, until they are asked for. */
  private final PerMachine<ListMultimap<Object, Row>> inStock =
      new PerMachine<>(ArrayListMultimap::create);

  /** The table is the build side's, and its rows pass through {@code counting}. */
  LookupJoin(
      Operator.Join join, PhysicalNode node, TableScan table, UnaryOperator<Stream<Row>> counting) {
    Operator.Side outer = join.build().other();
    PhysicalNode stored = join.build().of(node.inputs());
    List<Column> columns = ((Operator.Scan) stored.operator()).lookupKeys();
    this.hashJoin = new HashJoin(join, node);
    this.table = table;
    this.conditions = table.conditionsOn(columns);
    this.outerKey =
        mapAll(
            columns,
            column ->
                join.keys().stream()
                    .filter(key -> !key.nullsMatch() && key.on(join.build()).equals(column))
                    .findFirst()
                    .orElseThrow()
                    .on(outer));
    this.keyOfOuter = Layout.of(outer.of(node.inputs())).computing(outerKey);
    this.keyOfStored = Layout.of(stored).copying(columns);
    this.counting = counting;
  }

  /** A key is computed once to be looked up, and again to be joined. */
  static boolean canRun(Operator.Join join) {
    return join.algorithm() == Operator.JoinAlgorithm.LOOKUP
        && !Iterables.any(join.keys(), key -> key.on(join.build().other()).isVolatile());
  }

  Stream<Row> rows(Stream<Row> outer) {
    Iterator<Row> rest = outer.iterator();
    Iterator<List<Row>> batches =
        new AbstractIterator<>() {
          private int size = FIRST_BATCH;

          @Override
          protected @Nullable List<Row> computeNext() {
            List<Row> batch = Lists.newArrayList(Iterators.limit(rest, size));
            size = Math.min(size * GROWTH, LARGEST_BATCH);
            return batch.isEmpty() ? endOfData() : batch;
          }
        };
    return hashJoin.probedBy(
        RowStreams.inTurn(
                () -> batches,
                batch -> {
                  fetchFor(batch, !rest.hasNext());
                  return batch.stream();
                })
            .onClose(outer::close));
  }

  private void fetchFor(List<Row> batch, boolean isFinal) {
    PerMachine<Set<Object>> fresh = new PerMachine<>(HashSet::new);
    Map<Integer, Map<Object, List<Literal>>> keysByShard = new TreeMap<>();
    for (Row row : batch) {
      @Nullable Object[] values = keyOfOuter.apply(row.values());
      Object key = HashKey.of(values);
      if (!Arrays.asList(values).contains(null) && asked.on(row.machine()).add(key)) {
        fresh.on(row.machine()).add(key);
        List<Literal> literals = literals(values);
        for (int shard : conditions.shardsOf(literals, table.shardsOn(row.machine()))) {
          keysByShard.computeIfAbsent(shard, unused -> new LinkedHashMap<>()).put(key, literals);
        }
      }
    }
    ListMultimap<Integer, Expression> requests = requests(keysByShard);
    for (int machine : inStock.machines()) {
      hold(fresh.on(machine).stream().flatMap(key -> inStock.on(machine).removeAll(key).stream()));
    }
    // A shard with several readers gives each of them the rows that any has asked for.
    hold(
        table
            .lookUp(requests, isFinal)
            .filter(row -> fresh.on(row.machine()).contains(keyOf(row))));
  }

  /** What to ask of the shards that can look keys up. The others are read into the stock. */
  private ListMultimap<Integer, Expression> requests(
      Map<Integer, Map<Object, List<Literal>>> keysByShard) {
    ListMultimap<Integer, Expression> requests = LinkedListMultimap.create();
    List<Integer> unable = new ArrayList<>();
    keysByShard.forEach(
        (shard, keys) -> {
          if (!readWhole.contains(shard)) {
            List<Expression> batches = conditions.batches(keys.values());
            if (table.takesAll(shard, batches)) {
              requests.putAll(shard, batches);
            } else {
              unable.add(shard);
            }
          }
        });
    if (readWhole.addAll(unable)) {
      RowStreams.drain(table.whole(unable), row -> inStock.on(row.machine()).put(keyOf(row), row));
    }
    return requests;
  }

  private void hold(Stream<Row> rows) {
    RowStreams.drain(counting.apply(rows), hashJoin::hold);
  }

  private Object keyOf(Row stored) {
    return HashKey.of(keyOfStored.apply(stored.values()));
  }

  private List<Literal> literals(@Nullable Object[] values) {
    List<Literal> literals = new ArrayList<>(values.length);
    for (int i = 0; i < values.length; i++) {
      literals.add(new Literal(values[i], outerKey.get(i).type()));
    }
    return literals;
  }
}
