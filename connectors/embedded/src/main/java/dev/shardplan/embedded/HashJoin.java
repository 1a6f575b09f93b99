package dev.shardplan.embedded;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Operator.Side;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.embedded.JoinMatcher.Candidate;
import dev.shardplan.embedded.JoinMatcher.Chain;
import dev.shardplan.embedded.JoinMatcher.Match;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds the build side and streams the other past it. A nested loop is the case with no keys: all
 * held rows are in one chain, and the equalities are tested on each pair.
 *
 * <p>Where the test of IN or NOT IN is an equality, rows are hashed on that too. It is no plain
 * key, because a NULL on either side makes the test UNKNOWN for every partner; so a row is tried on
 * those with its value and then on those with NULL, or, if its own value is NULL, on all.
 */
final class HashJoin {
  /** One machine's build side. */
  private static final class Held {
    final JoinTable byKey = new JoinTable();
    final JoinTable byKeyAndTested = new JoinTable();
    final List<Candidate> toFinish = new ArrayList<>();
  }

  private final PhysicalNode node;
  private final Side build;
  private final Side probe;
  private final JoinKeys buildKeys;
  private final JoinKeys probeKeys;
  private final @Nullable JoinKeys buildTested;
  private final @Nullable JoinKeys probeTested;
  private final JoinMatcher matcher;
  private final PerMachine<Held> tables = new PerMachine<>(Held::new);

  HashJoin(Operator.Join join, PhysicalNode node) {
    this.node = node;
    this.build = join.build();
    this.probe = JoinMatcher.opposite(build);
    boolean hashes = join.algorithm() != Operator.JoinAlgorithm.NESTED_LOOP;
    List<Operator.JoinKey> keys = hashes ? join.keys() : List.of();
    Expression condition =
        hashes
            ? join.residual()
            : Junction.and(
                concat(
                    mapAll(join.keys(), Operator.JoinKey::asComparison), List.of(join.residual())));
    Operator.JoinKey tested = hashes ? testAsKey(join, node) : null;
    this.matcher =
        new JoinMatcher(join, node, build, condition, tested == null ? join.test() : Literal.TRUE);
    if (tested != null && tested.nullsMatch()) {
      keys = concat(keys, List.of(tested));
      tested = null;
    }
    this.buildKeys = new JoinKeys(keys, node, build);
    this.probeKeys = new JoinKeys(keys, node, probe);
    this.buildTested = tested == null ? null : new JoinKeys(List.of(tested), node, build);
    this.probeTested = tested == null ? null : new JoinKeys(List.of(tested), node, probe);
  }

  private static Operator.@Nullable JoinKey testAsKey(Operator.Join join, PhysicalNode node) {
    // Hashing evaluates the test's sides on all rows, also on those that the keys would spare.
    if (join.test() instanceof Comparison test
        && test.isEquality()
        && (join.keys().isEmpty() || !test.canFail())) {
      for (Comparison turned : List.of(test, test.mirrored())) {
        if (Layout.of(node.inputs().get(0)).covers(turned.left())
            && Layout.of(node.inputs().get(1)).covers(turned.right())) {
          return new Operator.JoinKey(
              turned.left(), turned.right(), test.comparator().isNullSafe());
        }
      }
    }
    return null;
  }

  Stream<Row> rows(Function<PhysicalNode, Stream<Row>> open) {
    RowStreams.drain(open.apply(JoinKeys.inputOf(node, build)), this::hold);
    return probedBy(open.apply(JoinKeys.inputOf(node, probe)));
  }

  /** The join's rows. All partners of a probing row must be held by the time that it comes. */
  Stream<Row> probedBy(Stream<Row> rows) {
    Stream<Row> probed = rows.mapMulti(this::probe);
    if (!matcher.finishes(build)) {
      return probed;
    }
    return RowStreams.followedBy(
        probed,
        () ->
            tables.finish(
                (machine, held) ->
                    held.toFinish.stream()
                        .mapMulti((row, out) -> matcher.finish(build, row, machine, out))));
  }

  void hold(Row row) {
    Held held = tables.on(row.machine());
    Candidate candidate = new Candidate(row.values());
    if (matcher.finishes(build)) {
      held.toFinish.add(candidate);
    }
    Object key = buildKeys.hashKey(row.values());
    if (key != null) {
      held.byKey.add(key, candidate);
      if (buildTested != null) {
        held.byKeyAndTested.add(both(key, buildTested.of(row.values())[0]), candidate);
      }
    }
  }

  private void probe(Row row, Consumer<Row> out) {
    int machine = row.machine();
    Held held = tables.on(machine);
    Candidate candidate = new Candidate(row.values());
    Object key = held.byKey.isEmpty() ? null : probeKeys.hashKey(row.values());
    if (key != null) {
      Chain all = held.byKey.get(key);
      if (probeTested == null) {
        matcher.probe(candidate, all, Match.FOUND, machine, out);
      } else if (all != null) {
        Object tested = probeTested.of(row.values())[0];
        if (tested != null) {
          matcher.probe(
              candidate, held.byKeyAndTested.get(both(key, tested)), Match.FOUND, machine, out);
        }
        matcher.probe(
            candidate,
            tested == null ? all : held.byKeyAndTested.get(both(key, null)),
            Match.UNKNOWN,
            machine,
            out);
      }
    }
    matcher.finish(probe, candidate, machine, out);
  }

  private static Object both(Object key, @Nullable Object tested) {
    return HashKey.of(new @Nullable Object[] {key, tested});
  }
}
