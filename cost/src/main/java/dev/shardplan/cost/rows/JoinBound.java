package dev.shardplan.cost.rows;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static java.util.Objects.requireNonNull;

import dev.shardplan.algebra.expression.Cast;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.IsNull;
import dev.shardplan.algebra.expression.Junction;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An inequality between two inputs of a join, as {@code low <= slope * high + offset}.
 *
 * @param offset NaN if it is not known
 * @param open the side, if any, whose NULL passes too, as that of an interval that has not ended
 */
record JoinBound(
    Expression conjunct,
    Expression low,
    Expression high,
    double slope,
    double offset,
    boolean inclusive,
    @Nullable Expression open) {
  /** Converting units must not move an offset past a whole number. */
  private static final double ROUNDING = 1e-6;

  /** What a conjunct says: one bound, two if it limits an absolute value, or none. */
  static List<JoinBound> of(Expression conjunct, JoinBlock block, RelationEstimate input) {
    Expression test = conjunct;
    Expression open = null;
    List<Expression> choices = Junction.disjuncts(conjunct);
    for (int i = 0; choices.size() == 2 && i < 2; i++) {
      if (choices.get(i) instanceof IsNull isNull) {
        open = isNull.operand();
        test = choices.get(1 - i);
      }
    }
    if (!(test instanceof Comparison written)
        || !written.comparator().needsOrder()
        || written.isVolatile()
        || Long.bitCount(block.membersOf(written)) < 2) {
      return List.of();
    }
    Comparison less =
        written.comparator() == Comparison.Comparator.LT
                || written.comparator() == Comparison.Comparator.LTE
            ? written
            : written.mirrored();
    boolean inclusive = less.comparator() == Comparison.Comparator.LTE;
    Expression uncast =
        less.left() instanceof Cast cast && cast.type().isNumber() ? cast.operand() : less.left();
    boolean isAbsolute = LinearSum.calls(uncast, "abs");
    Expression left = isAbsolute ? uncast.operands().get(0) : less.left();
    List<JoinBound> bounds = new ArrayList<>();
    for (double sign : isAbsolute ? new double[] {1, -1} : new double[] {1}) {
      LinearSum sum = LinearSum.difference(sign, left, less.right());
      List<Expression> terms = widestFirst(sum, input);
      for (Expression other : terms) {
        Expression first = terms.get(0);
        if (factorOf(first, sum) * factorOf(other, sum) < 0
            && (block.membersOf(first) & block.membersOf(other)) == 0) {
          Expression low = factorOf(first, sum) > 0 ? first : other;
          Expression high = low.equals(first) ? other : first;
          bounds.add(
              new JoinBound(
                  conjunct,
                  low,
                  high,
                  -factorOf(high, sum) / factorOf(low, sum),
                  -rest(sum, List.of(low, high), input) / factorOf(low, sum),
                  inclusive,
                  open));
          break;
        }
      }
    }
    return bounds.size() == (isAbsolute ? 2 : 1)
            && (open == null || bounds.get(0).low.equals(open) || bounds.get(0).high.equals(open))
        ? bounds
        : List.of();
  }

  private static double factorOf(Expression term, LinearSum sum) {
    return requireNonNull(sum.terms.get(term));
  }

  /** Of a start and a duration, the start comes first: it varies more, or else is a time. */
  private static List<Expression> widestFirst(LinearSum sum, RelationEstimate input) {
    List<Expression> terms = new ArrayList<>(sum.terms.keySet());
    if (terms.size() > 2) {
      Map<Expression, Double> lengths = new HashMap<>();
      for (Expression term : terms) {
        Stretches values = stretches(term, input);
        if (values != null) {
          lengths.put(term, values.length() * Math.abs(factorOf(term, sum)));
        }
      }
      terms.sort(
          lengths.size() == terms.size()
              ? Comparator.<Expression>comparingDouble(term -> -requireNonNull(lengths.get(term)))
              : Comparator.<Expression, Boolean>comparing(term -> !term.type().isPointInTime()));
    }
    return terms;
  }

  /** The constant, and each other term at its mean. */
  private static double rest(LinearSum sum, List<Expression> ends, RelationEstimate input) {
    double rest = sum.constant;
    for (Expression term : keepIf(sum.terms.keySet(), term -> !ends.contains(term))) {
      Stretches values = stretches(term, input);
      rest += values == null ? Double.NaN : values.mean() * factorOf(term, sum);
    }
    return rest;
  }

  private static @Nullable Stretches stretches(Expression term, RelationEstimate input) {
    return Stretches.of(ExpressionEstimates.of(term, input).distribution());
  }

  /** Whether both sides are whole numbers or days, and move in step. */
  boolean isDiscrete() {
    return slope == 1 && ValueRange.isDiscrete(low.type()) && ValueRange.isDiscrete(high.type());
  }

  /** The offset; between whole numbers, halfway from the last that passes to the next. */
  double reach() {
    if (!isDiscrete()) {
      return offset;
    }
    return inclusive ? Math.floor(offset + ROUNDING) + 0.5 : Math.ceil(offset - ROUNDING) - 0.5;
  }

  /**
   * The chance that it holds of values that are drawn independently; NaN if statistics do not say.
   * A side with no range is taken to lie as the other does, unless it has more values.
   */
  double chance(RelationEstimate input) {
    ColumnEstimate below = ExpressionEstimates.of(low, input);
    ColumnEstimate above = ExpressionEstimates.of(high, input);
    Stretches lows = Stretches.of(below.distribution());
    Stretches highs = Stretches.of(above.distribution());
    if (slope == 1
        && (low.type().isNumber() ? high.type().isNumber() : low.type().equals(high.type()))) {
      lows = lows == null && below.domain() <= above.domain() ? highs : lows;
      highs = highs == null && above.domain() <= below.domain() ? lows : highs;
    }
    if (lows == null || highs == null || !Double.isFinite(offset) || !Double.isFinite(slope)) {
      return Double.NaN;
    }
    double chance = lows.chanceBelow(highs, slope, reach(), inclusive);
    double nulls = open == null ? 0 : ExpressionEstimates.of(open, input).nullFraction();
    return nulls + (1 - nulls) * chance;
  }
}
