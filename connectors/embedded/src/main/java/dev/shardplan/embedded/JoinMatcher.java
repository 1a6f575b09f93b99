package dev.shardplan.embedded;

import static dev.shardplan.algebra.internal.Immutables.concat;

import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Operator.Side;
import dev.shardplan.algebra.physical.PhysicalNode;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What each kind of join makes of its matches, whichever algorithm finds the candidates and
 * whichever side is held. A row's {@link Match} is the best that any partner has given it; once the
 * row has met all its candidates, {@link #finish} gives what it is still owed.
 */
final class JoinMatcher {
  /** Ascending, so that the OR of a test over several partners is their maximum. */
  enum Match {
    NONE,
    UNKNOWN,
    FOUND;

    boolean reaches(Match other) {
      return compareTo(other) >= 0;
    }
  }

  /** A row of either side. */
  static final class Candidate {
    final @Nullable Object[] values;
    Match match = Match.NONE;

    Candidate(@Nullable Object[] values) {
      this.values = values;
    }
  }

  /** A list of held rows. */
  static final class Chain {
    final Candidate row;
    @Nullable Chain next;

    Chain(Candidate row, @Nullable Chain next) {
      this.row = row;
      this.next = next;
    }
  }

  private final JoinKind kind;
  private final Side held;
  private final int leftWidth;
  private final int rightWidth;
  private final Predicate<@Nullable Object[]> condition;
  private final Evaluator test;
  private final UnaryOperator<@Nullable Object[]> output;

  /** The left row, the right row and the mark, side by side; reused for each pair. */
  private final @Nullable Object[] pair;

  /** The condition and the test are what the algorithm's choice of candidates leaves open. */
  JoinMatcher(
      Operator.Join join, PhysicalNode node, Side held, Expression condition, Expression test) {
    List<Column> left = node.inputs().get(0).columns();
    List<Column> right = node.inputs().get(1).columns();
    Layout layout =
        new Layout(
            concat(concat(left, right), join.mark() == null ? List.of() : List.of(join.mark())));
    this.kind = join.kind();
    this.held = held;
    this.leftWidth = left.size();
    this.rightWidth = right.size();
    this.condition = layout.condition(condition);
    this.test = layout.evaluator(test);
    this.output = layout.copying(node.columns());
    this.pair = new Object[leftWidth + rightWidth + 1];
  }

  static Side opposite(Side side) {
    return side == Side.LEFT ? Side.RIGHT : Side.LEFT;
  }

  /**
   * Tries a row of the side that is not held on some candidates.
   *
   * @param best the most that these candidates can give
   */
  void probe(
      Candidate row, @Nullable Chain candidates, Match best, int machine, Consumer<Row> out) {
    if (candidates == null) {
      return;
    }
    place(opposite(held), row.values);
    Chain previous = null;
    for (Chain link = candidates; link != null; link = link.next) {
      Candidate left = held == Side.LEFT ? link.row : row;
      if (kind.keepsRight() || !left.match.reaches(best)) {
        place(held, link.row.values);
        meet(left, held == Side.LEFT ? row : link.row, best, machine, out);
      } else if (held == Side.RIGHT) {
        return;
      } else if (previous != null) {
        // A settled row is dropped, or repeated keys on both sides would take quadratic time.
        previous.next = link.next;
        continue;
      }
      previous = link;
    }
  }

  private void meet(Candidate left, Candidate right, Match best, int machine, Consumer<Row> out) {
    if (!condition.test(pair)) {
      return;
    }
    if (kind.keepsRight()) {
      if (kind == JoinKind.SINGLE && left.match == Match.FOUND) {
        throw new EvaluationException("a subquery used as a value gave more than one row");
      }
      left.match = Match.FOUND;
      right.match = Match.FOUND;
      out.accept(new Row(machine, output.apply(pair)));
    } else if (!(test.evaluate(pair) instanceof Boolean truth)) {
      left.match = Match.UNKNOWN;
    } else if (truth) {
      left.match = best;
    }
  }

  /** Whether {@link #finish} can give anything for a row of this side. */
  boolean finishes(Side side) {
    return side == Side.LEFT ? kind != JoinKind.INNER : kind == JoinKind.FULL;
  }

  void finish(Side side, Candidate row, int machine, Consumer<Row> out) {
    boolean isOwed =
        finishes(side)
            && switch (kind) {
              case INNER, LEFT, FULL, SINGLE, ANTI, NULL_AWARE_ANTI -> row.match == Match.NONE;
              case SEMI -> row.match == Match.FOUND;
              case MARK -> true;
            };
    if (isOwed) {
      Arrays.fill(pair, null);
      place(side, row.values);
      pair[leftWidth + rightWidth] = row.match == Match.UNKNOWN ? null : row.match == Match.FOUND;
      out.accept(new Row(machine, output.apply(pair)));
    }
  }

  private void place(Side side, @Nullable Object[] values) {
    System.arraycopy(values, 0, pair, side == Side.LEFT ? 0 : leftWidth, values.length);
  }
}
