package dev.shardplan.algebra.expression;

import java.util.Set;
import java.util.function.Predicate;

/** What can be said of an expression from knowing which columns are, or are not, NULL. */
public final class NullAnalysis {
  private NullAnalysis() {}

  /** Whether the predicate cannot be TRUE on a row in which all the given columns are NULL. */
  public static boolean rejectsNulls(Expression predicate, Set<Column> nulls) {
    return cannotBe(true, predicate, nulls);
  }

  private static boolean cannotBe(boolean truth, Expression predicate, Set<Column> nulls) {
    if (predicate instanceof Not not) {
      return cannotBe(!truth, not.operand(), nulls);
    }
    if (predicate instanceof Junction junction) {
      boolean needsAll = (junction.connective() == Junction.Connective.AND) == truth;
      return anyOrAll(needsAll, junction, operand -> cannotBe(truth, operand, nulls));
    }
    if (predicate instanceof IsNull isNull) {
      return !truth && isNull(isNull.operand(), nulls);
    }
    if (predicate instanceof Literal literal) {
      return !Boolean.valueOf(truth).equals(literal.value());
    }
    return isNull(predicate, nulls);
  }

  /** Whether the expression is NULL on every row in which all the given columns are. */
  public static boolean isNull(Expression expression, Set<Column> nulls) {
    if (expression instanceof Column column) {
      return nulls.contains(column);
    }
    if (expression instanceof Literal literal) {
      return literal.isNull();
    }
    if (expression instanceof Coalesce || expression instanceof Junction) {
      return anyOrAll(false, expression, operand -> isNull(operand, nulls));
    }
    if (expression instanceof Case caseWhen) {
      for (int branch = 0; branch < caseWhen.branchCount(); branch++) {
        if (!isNull(caseWhen.result(branch), nulls)
            && !rejectsNulls(caseWhen.condition(branch), nulls)) {
          return false;
        }
      }
      return isNull(caseWhen.otherwise(), nulls);
    }
    return isStrict(expression) && anyOrAll(true, expression, operand -> isNull(operand, nulls));
  }

  /** Whether the expression has a value on every row in which the columns that pass the test do. */
  public static boolean isNeverNull(Expression expression, Predicate<Column> neverNull) {
    if (expression instanceof Column column) {
      return neverNull.test(column);
    }
    if (expression instanceof Literal literal) {
      return !literal.isNull();
    }
    if (expression instanceof IsNull
        || (expression instanceof Comparison comparison && comparison.comparator().isNullSafe())) {
      return true;
    }
    if (expression instanceof Coalesce) {
      return anyOrAll(true, expression, operand -> isNeverNull(operand, neverNull));
    }
    // A function may answer NULL to any arguments, and a parameter may be given it.
    return !(expression instanceof Call || expression instanceof Parameter)
        && anyOrAll(false, expression, operand -> isNeverNull(operand, neverNull));
  }

  /** Whether one NULL operand makes the result NULL. */
  public static boolean isStrict(Expression expression) {
    return expression instanceof Not
        || expression instanceof InList
        || expression instanceof Like
        || expression instanceof Cast
        || (expression instanceof Call call && call.function().isStrict())
        || (expression instanceof Comparison comparison && !comparison.comparator().isNullSafe());
  }

  /**
   * Whether any operand passes, or else whether all do. A stream would take many times the stack.
   */
  private static boolean anyOrAll(boolean any, Expression expression, Predicate<Expression> test) {
    for (int i = 0; i < expression.operands().size(); i++) {
      if (test.test(expression.operands().get(i)) == any) {
        return any;
      }
    }
    return !any;
  }
}
