package dev.shardplan.optimizer.normalize;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.IsNull;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.type.Type;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Finds {@code a IS NOT DISTINCT FROM b} however it is spelt, since only that form is a join's key.
 *
 * <pre>
 * a = b OR a IS NULL AND b IS NULL   a IS NOT DISTINCT FROM b
 * </pre>
 *
 * <p>A condition that asks of two values only whether they are NULL or equal has five cases, and is
 * tried on each.
 */
final class NullSafeEquality {
  /** Larger conditions are no spelling of one comparison. */
  private static final int LARGEST = 100;

  private NullSafeEquality() {}

  /** The condition, for a place where NULL counts as FALSE. */
  static Expression in(Expression condition) {
    Comparison equality =
        condition.size() > LARGEST || !condition.isMovable() || !testsNull(condition)
            ? null
            : equalityIn(condition);
    if (equality == null) {
      return condition;
    }
    Expression same = Comparison.notDistinct(equality.left(), equality.right());
    if (holdsIfSame(condition, equality)) {
      return same;
    }
    if (!(condition instanceof Junction junction)) {
      return condition;
    }
    // It may be spelt by some of the operands, among others.
    List<Expression> own =
        keepIf(junction.operands(), operand -> outcome(operand, equality, 0, 0) != null);
    return own.size() > 1 && holdsIfSame(junction.connective().of(own), equality)
        ? in(
            junction
                .connective()
                .of(
                    concat(
                        List.of(same),
                        keepIf(junction.operands(), operand -> !own.contains(operand)))))
        : condition;
  }

  private static boolean testsNull(Expression expression) {
    return expression instanceof IsNull
        || Iterables.any(expression.operands(), NullSafeEquality::testsNull);
  }

  private static @Nullable Comparison equalityIn(Expression expression) {
    if (expression instanceof Comparison test
        && (test.comparator() == Comparison.Comparator.EQ
            || test.comparator() == Comparison.Comparator.NEQ)
        && !test.left().isConstant()
        && !test.right().isConstant()
        && !test.left().equals(test.right())
        && !(test.left() instanceof IsNull)) {
      return test;
    }
    return expression.operands().stream()
        .map(NullSafeEquality::equalityIn)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  private static boolean holdsIfSame(Expression condition, Comparison equality) {
    for (int left = 0; left < 2; left++) {
      for (int right = 0; right < 3; right++) {
        Literal outcome = outcome(condition, equality, left, right);
        if (outcome == null || outcome.equals(Literal.TRUE) != (left == right)) {
          return false;
        }
      }
    }
    return true;
  }

  /**
   * The value if the two sides are these numbers, with 0 for NULL; null if it asks more of them.
   */
  private static @Nullable Literal outcome(
      Expression condition, Comparison equality, int left, int right) {
    Map<Expression, Expression> sides =
        Map.of(equality.left(), number(left), equality.right(), number(right));
    return Evaluator.constant(tried(condition, sides)).orElse(null);
  }

  private static Expression number(int value) {
    return new Literal(value == 0 ? null : (Object) (long) value, Type.INTEGER);
  }

  private static Expression tried(Expression expression, Map<Expression, Expression> sides) {
    boolean isCase =
        expression instanceof IsNull
            || (expression instanceof Comparison test && !test.comparator().needsOrder());
    return isCase && sides.keySet().containsAll(expression.operands())
        ? expression.substitute(sides)
        : expression.mapOperands(operand -> tried(operand, sides));
  }
}
