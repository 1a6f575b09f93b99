package dev.shardplan.embedded;

import com.google.common.collect.AbstractIterator;
import dev.shardplan.algebra.physical.LoopOperator;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rounds of a loop. Each starts only when its rows are wanted, so a limit can end the loop. */
final class Rounds extends AbstractIterator<Supplier<Stream<Row>>> {
  private final LoopOperator.Loop loop;
  private final Supplier<Stream<Row>> anchor;
  private final Function<PerMachine<List<@Nullable Object[]>>, Stream<Row>> step;
  private final PerMachine<Set<Object>> given = new PerMachine<>(HashSet::new);
  private PerMachine<List<@Nullable Object[]>> latest = new PerMachine<>(ArrayList::new);
  private int started;

  private Rounds(
      LoopOperator.Loop loop,
      Supplier<Stream<Row>> anchor,
      Function<PerMachine<List<@Nullable Object[]>>, Stream<Row>> step) {
    this.loop = loop;
    this.anchor = anchor;
    this.step = step;
  }

  /** The step gets the rows of the round before. */
  static Stream<Row> rows(
      LoopOperator.Loop loop,
      Supplier<Stream<Row>> anchor,
      Function<PerMachine<List<@Nullable Object[]>>, Stream<Row>> step) {
    Rounds rounds = new Rounds(loop, anchor, step);
    return RowStreams.inTurn(() -> rounds, Supplier::get);
  }

  @Override
  protected @Nullable Supplier<Stream<Row>> computeNext() {
    if (started == 0) {
      started++;
      return () -> anchor.get().filter(this::admit);
    }
    PerMachine<List<@Nullable Object[]>> before = latest;
    if (before.machines().isEmpty()) {
      return endOfData();
    }
    loop.checkRounds(started++ - 1);
    latest = new PerMachine<>(ArrayList::new);
    return () -> step.apply(before).filter(this::admit);
  }

  private boolean admit(Row row) {
    RowStreams.checkInterrupt();
    return (loop.all() || given.on(row.machine()).add(HashKey.of(row.values())))
        && latest.on(row.machine()).add(row.values());
  }
}
