package dev.shardplan.embedded;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An operator's state, of which each machine has its own. */
final class PerMachine<T> {
  private final List<@Nullable T> states = new ArrayList<>();
  private final Supplier<T> initial;

  PerMachine(Supplier<T> initial) {
    this.initial = initial;
  }

  T on(int machine) {
    while (states.size() <= machine) {
      states.add(null);
    }
    T state = states.get(machine);
    if (state == null) {
      state = initial.get();
      states.set(machine, state);
    }
    return state;
  }

  /** The machines whose state has been asked for, ascending. */
  List<Integer> machines() {
    return IntStream.range(0, states.size()).filter(i -> states.get(i) != null).boxed().toList();
  }

  /** The rows that each machine makes of its state, which is let go once they have passed. */
  Stream<Row> finish(BiFunction<Integer, T, Stream<Row>> rows) {
    return RowStreams.inTurn(
        machines(), machine -> rows.apply(machine, requireNonNull(states.set(machine, null))));
  }
}
