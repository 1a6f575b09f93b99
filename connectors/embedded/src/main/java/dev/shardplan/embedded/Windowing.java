package dev.shardplan.embedded;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.InvalidPlanException;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.WindowCall;
import dev.shardplan.algebra.expression.WindowFunction;
import dev.shardplan.algebra.physical.Operator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Computes window functions. A row of the output is the input's, then the calls. */
final class Windowing {
  private final Operator.Window window;
  private final Layout input;

  /** For each call, what gives its value on each row of a partition. */
  private final List<Function<Partition, @Nullable Object[]>> calls;

  Windowing(Operator.Window window, Layout input) {
    this.window = window;
    this.input = input;
    this.calls = mapAll(window.calls(), this::compile);
  }

  private Function<Partition, @Nullable Object[]> compile(WindowCall call) {
    call.frame().checkAgainst(window.order());
    if (call.function() instanceof AggregateFunction aggregate) {
      return FrameAggregates.of(aggregate, call, input);
    }
    if (!(call.function() instanceof WindowFunction function)) {
      throw new InvalidPlanException(call.function().name() + " is not a window function");
    }
    UnaryOperator<@Nullable Object[]> arguments = input.computing(call.arguments());
    return partition -> {
      @Nullable Object[] values = new Object[partition.size()];
      Arrays.setAll(
          values, row -> function.body().apply(partition.positionOf(row, call.frame(), arguments)));
      return values;
    };
  }

  /**
   * Partitions come in the order of their first rows and ties stay, so a sorted input keeps its
   * order.
   */
  Stream<Row> rows(Stream<Row> rows) {
    UnaryOperator<@Nullable Object[]> keyOf = input.copying(window.partition());
    PerMachine<Map<Object, List<@Nullable Object[]>>> partitions =
        new PerMachine<>(LinkedHashMap::new);
    RowStreams.drain(
        rows,
        row ->
            partitions
                .on(row.machine())
                .computeIfAbsent(HashKey.of(keyOf.apply(row.values())), unused -> new ArrayList<>())
                .add(row.values()));
    return partitions.finish(
        (machine, own) ->
            own.values().stream()
                .mapMulti(
                    (members, out) ->
                        compute(new Partition(members, window.order(), input), machine, out)));
  }

  private void compute(Partition partition, int machine, Consumer<Row> out) {
    List<@Nullable Object[]> results = mapAll(calls, call -> call.apply(partition));
    for (int row = 0; row < partition.size(); row++) {
      @Nullable Object[] values = Arrays.copyOf(partition.row(row), input.width() + results.size());
      for (int call = 0; call < results.size(); call++) {
        values[input.width() + call] = results.get(call)[row];
      }
      out.accept(new Row(machine, values));
    }
  }
}
