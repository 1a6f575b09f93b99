package dev.shardplan.embedded;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.AggregateFunction.Accumulator;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.physical.Operator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Groups each machine's rows in a hash table. A row of the output is the keys, then the calls. */
final class Aggregation {
  @SuppressWarnings("ArrayRecordComponent")
  private record Group(@Nullable Object[] key, Accumulator[] accumulators) {}

  private final Operator.Aggregate aggregate;
  private final UnaryOperator<@Nullable Object[]> keyOf;
  private final List<AggregateFeed> feeds;

  /**
   * The position of the key if there is only one, which is then looked up with no copy; else -1.
   */
  private final int onlyKey;

  private final List<Supplier<Accumulator>> starts;

  Aggregation(Operator.Aggregate aggregate, Layout input) {
    this.aggregate = aggregate;
    this.keyOf = input.copying(aggregate.keys());
    this.onlyKey = aggregate.keys().size() == 1 ? input.positionOf(aggregate.keys().get(0)) : -1;
    this.feeds =
        mapAll(
            aggregate.calls(),
            call ->
                new AggregateFeed(
                    call.function(),
                    call.arguments(),
                    SortKey.columnsOf(call.order()),
                    call.filter(),
                    input));
    this.starts = mapAll(aggregate.calls(), Aggregation::accumulators);
  }

  private static Supplier<Accumulator> accumulators(AggregateCall call) {
    Supplier<Accumulator> plain = call.function().accumulators();
    Supplier<Accumulator> unordered = call.distinct() ? () -> new Distinct(plain.get()) : plain;
    return call.order().isEmpty() ? unordered : () -> new Ordered(unordered, call);
  }

  Stream<Row> rows(Stream<Row> input, int[] machines) {
    PerMachine<Map<Object, Group>> groups = new PerMachine<>(LinkedHashMap::new);
    if (aggregate.keys().isEmpty()) {
      for (int machine : machines) {
        groupOf(new Object[0], groups.on(machine));
      }
    }
    RowStreams.drain(
        input,
        row -> {
          Map<Object, Group> own = groups.on(row.machine());
          Group known = onlyKey < 0 ? null : own.get(HashKey.ofOne(row.values()[onlyKey]));
          Accumulator[] accumulators =
              (known != null ? known : groupOf(keyOf.apply(row.values()), own)).accumulators;
          for (int i = 0; i < accumulators.length; i++) {
            feeds.get(i).add(accumulators[i], row.values());
          }
        });
    return groups.finish(
        (machine, own) -> own.values().stream().map(group -> new Row(machine, results(group))));
  }

  @CanIgnoreReturnValue
  private Group groupOf(@Nullable Object[] key, Map<Object, Group> groups) {
    return groups.computeIfAbsent(
        HashKey.of(key),
        unused -> {
          Accumulator[] accumulators = new Accumulator[starts.size()];
          Arrays.setAll(accumulators, i -> starts.get(i).get());
          return new Group(key, accumulators);
        });
  }

  private @Nullable Object[] results(Group group) {
    @Nullable Object[] row = Arrays.copyOf(group.key, group.key.length + feeds.size());
    for (int i = 0; i < feeds.size(); i++) {
      row[group.key.length + i] = feeds.get(i).result(group.accumulators[i]);
    }
    return row;
  }

  private static @Nullable Object[] copyOf(Arguments arguments) {
    @Nullable Object[] values = new Object[arguments.count()];
    Arrays.setAll(values, arguments::orNull);
    return values;
  }

  private static final class Distinct implements Accumulator {
    private final Set<Object> seen = new HashSet<>();
    private final Accumulator inner;

    Distinct(Accumulator inner) {
      this.inner = inner;
    }

    @Override
    public void add(Arguments arguments) {
      if (seen.add(HashKey.of(copyOf(arguments)))) {
        inner.add(arguments);
      }
    }

    @Override
    public @Nullable Object result() {
      return inner.result();
    }
  }

  /** Holds the arguments, which are followed by their sort keys, until the result is wanted. */
  private static final class Ordered implements Accumulator {
    private final List<@Nullable Object[]> rows = new ArrayList<>();
    private final Supplier<Accumulator> inner;
    private final List<SortKey> order;
    private final List<Expression> operands;

    Ordered(Supplier<Accumulator> inner, AggregateCall call) {
      this.inner = inner;
      this.order = call.order();
      this.operands = call.arguments();
    }

    @Override
    public void add(Arguments arguments) {
      rows.add(copyOf(arguments));
    }

    @Override
    public @Nullable Object result() {
      if (rows.isEmpty()) {
        return inner.get().result();
      }
      int count = rows.get(0).length - order.size();
      rows.sort(Layout.order(order, IntStream.range(count, count + order.size()).toArray()));
      Accumulator sorted = inner.get();
      rows.forEach(row -> sorted.add(new Arguments(Arrays.copyOf(row, count), operands)));
      return sorted.result();
    }
  }
}
