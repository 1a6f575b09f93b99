package dev.shardplan.embedded;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Streams;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Operator.Side;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.embedded.JoinMatcher.Candidate;
import dev.shardplan.embedded.JoinMatcher.Chain;
import dev.shardplan.embedded.JoinMatcher.Match;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sorts both inputs on the keys, unless they come sorted, and walks them together, one run of equal
 * keys at a time.
 */
final class MergeJoin {

  @SuppressWarnings("ArrayRecordComponent")
  private record Keyed(@Nullable Object[] key, @Nullable Object[] values) {}

  /** The rows of both sides that have one key. */
  private record Run(boolean canMatch, List<Candidate> left, List<Candidate> right) {}

  private final PhysicalNode node;
  private final JoinKeys leftKeys;
  private final JoinKeys rightKeys;
  private final JoinMatcher matcher;
  private final boolean isSorted;
  private final Comparator<@Nullable Object[]> order;

  MergeJoin(Operator.Join join, PhysicalNode node) {
    this.node = node;
    this.isSorted = !join.sortedBy().isEmpty();
    this.order =
        Layout.order(
            isSorted
                ? join.sortedBy()
                : mapAll(
                    join.keys(),
                    key -> new SortKey(new Column("key", key.left().type()), false, true)),
            IntStream.range(0, join.keys().size()).toArray());
    this.leftKeys = new JoinKeys(join.keys(), node, Side.LEFT);
    this.rightKeys = new JoinKeys(join.keys(), node, Side.RIGHT);
    this.matcher = new JoinMatcher(join, node, Side.RIGHT, join.residual(), join.test());
  }

  Stream<Row> rows(Function<PhysicalNode, Stream<Row>> open) {
    PerMachine<List<@Nullable Object[]>> left =
        RowStreams.collect(open.apply(node.inputs().get(0)));
    PerMachine<List<@Nullable Object[]>> right =
        RowStreams.collect(open.apply(node.inputs().get(1)));
    // A full join has rows on a machine that has only right ones.
    right.machines().forEach(left::on);
    return left.finish(
        (machine, rows) ->
            Streams.stream(runs(sorted(rows, leftKeys), sorted(right.on(machine), rightKeys)))
                .mapMulti((run, out) -> join(run, machine, out)));
  }

  private Deque<Keyed> sorted(List<@Nullable Object[]> rows, JoinKeys keys) {
    Stream<Keyed> keyed = rows.stream().map(row -> new Keyed(keys.of(row), row));
    return (isSorted ? keyed : keyed.sorted(this::compare))
        .collect(Collectors.toCollection(ArrayDeque::new));
  }

  private int compare(Keyed one, Keyed other) {
    return order.compare(one.key, other.key);
  }

  private Iterator<Run> runs(Deque<Keyed> left, Deque<Keyed> right) {
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return !left.isEmpty() || !right.isEmpty();
      }

      @Override
      public Run next() {
        boolean leftLeads =
            right.isEmpty() || (!left.isEmpty() && compare(left.element(), right.element()) <= 0);
        Keyed least = (leftLeads ? left : right).element();
        return new Run(leftKeys.canMatch(least.key), take(left, least), take(right, least));
      }
    };
  }

  private List<Candidate> take(Deque<Keyed> rows, Keyed like) {
    List<Candidate> run = new ArrayList<>();
    while (!rows.isEmpty() && compare(rows.element(), like) == 0) {
      run.add(new Candidate(rows.remove().values));
    }
    return run;
  }

  private void join(Run run, int machine, Consumer<Row> out) {
    Chain partners = null;
    for (Candidate row : run.right) {
      partners = new Chain(row, partners);
    }
    for (Candidate row : run.left) {
      matcher.probe(row, run.canMatch ? partners : null, Match.FOUND, machine, out);
      matcher.finish(Side.LEFT, row, machine, out);
    }
    run.right.forEach(row -> matcher.finish(Side.RIGHT, row, machine, out));
  }
}
