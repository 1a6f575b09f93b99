package dev.shardplan.cost.rows;

import static dev.shardplan.algebra.internal.Immutables.keepIf;

import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The selectivity of two inequalities that enclose one input of a join by another: a band, a point
 * in an interval, or two intervals that overlap.
 *
 * <p>The two are far from independent. A pair of rows lies too low or too high but never both, so
 * the chance that both hold is the sum of their chances, less one.
 */
final class Bands {
  private static final double UNKNOWN_BAND = 0.005;

  /** Where one row is all that a key has, its interval is not taken to hold everything. */
  private static final double WIDEST_GUESS = 1.0 / 3;

  /** Statistics may be stale, so ranges that lie apart still meet this share as often as keys. */
  private static final double LEAST_OVERLAP = 0.001;

  /** If more pairs than this must fail both tests, they do not bound one thing. */
  private static final double MOST_FAILING_BOTH = 0.1;

  private final JoinBlock block;
  private final RelationEstimate input;
  private final List<? extends List<? extends Expression>> keys;
  private final Consumer<String> assumptions;

  /**
   * @param input the columns of all members
   * @param keys the classes of expressions that the join equates
   */
  Bands(
      JoinBlock block,
      RelationEstimate input,
      List<? extends List<? extends Expression>> keys,
      Consumer<String> assumptions) {
    this.block = block;
    this.input = input;
    this.keys = keys;
    this.assumptions = assumptions;
  }

  /** Removes the conjuncts that form bands, and gives the fraction of the pairs that pass them. */
  double takeFrom(List<Expression> conjuncts) {
    List<JoinBound> bounds = new ArrayList<>();
    conjuncts.forEach(conjunct -> bounds.addAll(JoinBound.of(conjunct, block, input)));
    double fraction = 1;
    for (int intervals = 0; intervals <= 2; intervals++) {
      for (int i = 0; i < bounds.size(); i++) {
        for (int j = i + 1; j < bounds.size(); j++) {
          JoinBound up = bounds.get(i);
          JoinBound down = bounds.get(j);
          double kept = intervalsIn(up, down) == intervals ? between(up, down) : Double.NaN;
          if (!Double.isNaN(kept)) {
            fraction *= kept * present(up, down);
            conjuncts.removeAll(List.of(up.conjunct(), down.conjunct()));
            bounds.remove(j);
            bounds.remove(i--);
            break;
          }
        }
      }
    }
    return fraction;
  }

  /** How many of the two inputs give an interval and not a point; -1 if nothing is enclosed. */
  private int intervalsIn(JoinBound up, JoinBound down) {
    if (block.membersOf(up.low()) != block.membersOf(down.high())
        || block.membersOf(up.high()) != block.membersOf(down.low())) {
      return -1;
    }
    int intervals = (up.low().equals(down.high()) ? 0 : 1) + (up.high().equals(down.low()) ? 0 : 1);
    // To be cheaper and also better is no overlap: that compares the start of one with an end.
    boolean isOverlap =
        up.low().type().equals(down.high().type())
            && up.high().type().equals(down.low().type())
            && !haveOneName(up.low(), up.high())
            && !haveOneName(down.low(), down.high());
    return intervals < 2 || isOverlap ? intervals : -1;
  }

  private double between(JoinBound up, JoinBound down) {
    double first = up.chance(input);
    double second = down.chance(input);
    double measured = first + second - 1;
    double values = Math.max(estimate(up.low()).domain(), estimate(up.high()).domain());
    // Values that are equal lie in the narrowest band.
    double least =
        Double.isNaN(measured)
            ? 1 / values
            : Math.max(LEAST_OVERLAP / values, Math.min(1 / values, Math.min(first, second)));
    int intervals = intervalsIn(up, down);
    if (intervals == 0) {
      double band = Double.isNaN(measured) ? withoutRange(up, down, values) : measured;
      return Math.min(1, Math.max(band, least) + ofRowsWithThemselves(up, down));
    }
    if (intervals == 2 && measured < -MOST_FAILING_BOTH) {
      return Double.NaN;
    }
    // Bare ranges do not show how long intervals are. They are then taken to lie end to end.
    double guessed =
        Math.min(
            WIDEST_GUESS,
            endToEnd(up.low(), down.high(), up.high()) + endToEnd(down.low(), up.high(), up.low()));
    if (Double.isNaN(measured)) {
      return Math.max(guessed, least);
    }
    boolean isShown =
        measured > least
            && showsLength(up.low(), down.high())
            && showsLength(down.low(), up.high());
    return isShown
        ? measured
        : Math.max(Math.max(measured, least), Math.min(guessed, Math.min(first, second)));
  }

  /** No more values fit into a band than it has whole numbers, days or seconds. */
  private double withoutRange(JoinBound up, JoinBound down, double values) {
    double width = up.reach() + down.reach();
    if (Double.isFinite(width)
        && (up.isDiscrete() || (up.slope() == 1 && up.low().type().isPointInTime()))) {
      return Math.min(WIDEST_GUESS, width / values);
    }
    assumptions.accept(
        "a band in a join has no known width or range: assumed that it keeps one pair in 200");
    return UNKNOWN_BAND;
  }

  /** In a join of a table with itself, each row lies in its own band, however few a key has. */
  private double ofRowsWithThemselves(JoinBound up, JoinBound down) {
    long both = block.membersOf(up.low()) | block.membersOf(up.high());
    boolean meetsItself =
        haveOneName(up.low(), up.high())
            && estimate(up.low()).origin().rows() == estimate(up.high()).origin().rows()
            && Stream.of(up, down)
                .allMatch(bound -> bound.reach() > 0 || (bound.reach() == 0 && bound.inclusive()))
            && keys.stream()
                .map(equal -> keepIf(equal, key -> (block.membersOf(key) & both) != 0))
                .allMatch(equal -> equal.size() < 2 || haveOneName(equal.get(0), equal.get(1)));
    double rows = rowsPerKey(up.low(), up.high());
    // With no key, what is measured has counted them.
    return meetsItself && rows < estimate(up.low()).origin().rows() ? 1 / rows : 0;
  }

  /** The share of the line that an interval covers if those of one key fill it; 0 for a point. */
  private double endToEnd(Expression start, Expression end, Expression other) {
    return start.equals(end) ? 0 : 1 / Math.min(estimate(start).domain(), rowsPerKey(start, other));
  }

  private boolean showsLength(Expression start, Expression end) {
    return start.equals(end)
        || (isDetailed(estimate(start).distribution()) && isDetailed(estimate(end).distribution()));
  }

  private static boolean isDetailed(ValueDistribution values) {
    return values.bounds().size() > 2 || values.rest() < 0.5;
  }

  /** How many rows of a value's table share the keys that join it to another value's. */
  private double rowsPerKey(Expression value, Expression other) {
    double rows = estimate(value).origin().rows();
    for (List<? extends Expression> equal : keys) {
      if ((block.membersOf(equal) & block.membersOf(other)) != 0) {
        for (Expression key : equal) {
          rows /= block.membersOf(key) == block.membersOf(value) ? estimate(key).domain() : 1;
        }
      }
    }
    return Math.max(1, rows);
  }

  private double present(JoinBound up, JoinBound down) {
    double present = 1;
    for (Expression end : ImmutableSet.of(up.low(), up.high(), down.low(), down.high())) {
      present *= end.equals(up.open()) || end.equals(down.open()) ? 1 : estimate(end).present();
    }
    return present;
  }

  private static boolean haveOneName(Expression first, Expression second) {
    return first instanceof Column a && second instanceof Column b && a.name().equals(b.name());
  }

  private ColumnEstimate estimate(Expression expression) {
    return ExpressionEstimates.of(expression, input);
  }
}
