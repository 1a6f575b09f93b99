package dev.shardplan.optimizer.priced;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Cast;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.type.Interval;
import dev.shardplan.algebra.type.NumberLine;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.List;

/**
 * A limit on how far apart two values lie: {@code greater - lesser <= most}, on their {@link
 * NumberLine}. It follows from a conjunct, and need not be all that the conjunct says.
 *
 * @param notNaN those of the two of which it is false if only they are NaN, the greatest number
 */
record Difference(
    Expression conjunct,
    Expression greater,
    Expression lesser,
    double most,
    List<Expression> notNaN) {
  /** In a time zone, adding whole days may move an instant by up to this much more. */
  private static final double CLOCK_CHANGES = 2 * 86_400;

  /** Two for {@code abs(x - y) < 5}; one for {@code x < y + 5} or {@code x - y < 5}; else none. */
  static List<Difference> impliedBy(Expression conjunct) {
    if (!(conjunct instanceof Comparison written)
        || !written.comparator().needsOrder()
        || written.isVolatile()) {
      return List.of();
    }
    Comparison less = BucketRangeJoin.rising(written);
    boolean isAbsolute = calls(less.left(), "abs") && less.right() instanceof Literal;
    List<Difference> limits = new ArrayList<>();
    for (int sign : isAbsolute ? List.of(1, -1) : List.of(1)) {
      Sum sum = new Sum();
      boolean isSum = sum.add(isAbsolute ? less.left().operands().get(0) : less.left(), sign);
      List<Expression> onLesserSide = concat(sum.added, sum.taken);
      if (isSum
          && sum.add(less.right(), -1)
          && sum.added.size() == 1
          && sum.taken.size() == 1
          && shareALine(sum.added.get(0).type(), sum.taken.get(0).type())) {
        limits.add(
            new Difference(
                conjunct,
                sum.added.get(0),
                sum.taken.get(0),
                sum.doubt - sum.constant,
                onLesserSide));
      }
    }
    return limits;
  }

  /**
   * Whether the two limits keep their values within a band, so that no NaN passes with a number.
   */
  boolean enclosesWith(Difference other) {
    return greater.equals(other.lesser)
        && lesser.equals(other.greater)
        && Iterables.all(
            List.of(greater, lesser),
            value ->
                !value.type().isFloatingPoint()
                    || notNaN.contains(value)
                    || other.notNaN.contains(value));
  }

  private static boolean shareALine(Type one, Type other) {
    return one.isNumber() ? other.isNumber() : one.isPointInTime() && one.kind() == other.kind();
  }

  private static boolean calls(Expression expression, String name) {
    return expression instanceof Call call
        && call.function().name().equals(name)
        && Functions.standard().contains(call.function());
  }

  /** Values that are added and taken away, and a constant. */
  private static final class Sum {
    private final List<Expression> added = new ArrayList<>();
    private final List<Expression> taken = new ArrayList<>();
    private double constant;
    private double doubt;

    /** Whether the expression is such a sum. */
    boolean add(Expression expression, int sign) {
      List<Expression> operands = expression.operands();
      if (expression instanceof Literal literal) {
        return addConstant(literal, sign);
      }
      if (expression instanceof Cast cast && cast.type().isNumber() && cast.keepsValue()) {
        return add(cast.operand(), sign);
      }
      if (operands.size() == 2
          && (calls(expression, "+") || calls(expression, "-"))
          && isOnOneLine(expression)) {
        return add(operands.get(0), sign)
            && add(operands.get(1), calls(expression, "+") ? sign : -sign);
      }
      (sign > 0 ? added : taken).add(expression);
      return expression.isMovable() && !expression.isConstant();
    }

    /** A date counts days, so one that meets an interval has left its line. */
    private static boolean isOnOneLine(Expression sum) {
      List<Type> types = mapAll(concat(sum.operands(), List.of(sum)), Expression::type);
      return types.stream().allMatch(type -> type.isNumber() || type.equals(Type.DATE))
          || types.stream()
              .allMatch(
                  type ->
                      type.equals(Type.INTERVAL)
                          || (type.isPointInTime() && !type.equals(Type.DATE)));
    }

    private boolean addConstant(Literal literal, int sign) {
      if (literal.value() instanceof Interval interval) {
        constant += sign * interval.totalMicros().doubleValue() / Interval.MICROS_PER_SECOND;
        doubt += interval.days() == 0 ? 0 : CLOCK_CHANGES;
        return interval.months() == 0;
      }
      constant +=
          literal.value() instanceof Number number ? sign * number.doubleValue() : Double.NaN;
      return Double.isFinite(constant);
    }
  }
}
