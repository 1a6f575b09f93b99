package dev.shardplan.optimizer.access;

import static dev.shardplan.algebra.internal.Immutables.keepIf;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Cast;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.InList;
import dev.shardplan.algebra.expression.IsNull;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Like;
import dev.shardplan.algebra.expression.LikePattern;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Typing;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the conjuncts of a filter tell an index of single columns. */
record KeyConditions(List<Expression> conjuncts) {
  /** As many as the estimates take a parameter's array to have. */
  private static final int VALUES_IN_AN_ARRAY = 10;

  /** A conjunct that leaves a column only so many values. */
  record Fixed(Expression conjunct, int values) {}

  /** The conjunct that leaves the fewest, if any lists them. */
  @Nullable Fixed fixing(Column column) {
    Fixed fewest = null;
    for (Expression conjunct : conjuncts) {
      int values = valuesOf(column, conjunct);
      if (values > 0 && (fewest == null || values < fewest.values)) {
        fewest = new Fixed(conjunct, values);
      }
    }
    return fewest;
  }

  boolean hasOneValue(Column column) {
    Fixed fixed = fixing(column);
    return fixed != null && fixed.values == 1;
  }

  /** 0 unless the condition lists the column's values. */
  private static int valuesOf(Column column, Expression condition) {
    if (condition instanceof Comparison equality) {
      return equality.isEquality() && isAgainstConstant(column, equality) ? 1 : 0;
    }
    if (condition instanceof InList list) {
      return is(column, list.operand()) ? list.items().size() : 0;
    }
    if (condition instanceof IsNull test) {
      return test.operand() == column ? 1 : 0;
    }
    if (condition instanceof Call call && Typing.isEqualToAny(call)) {
      return is(column, call.operands().get(1)) && isKnown(call.operands().get(2))
          ? VALUES_IN_AN_ARRAY
          : 0;
    }
    if (!(condition instanceof Junction any && any.connective() == Junction.Connective.OR)) {
      return 0;
    }
    int all = 0;
    for (Expression disjunct : any.operands()) {
      int values = valuesOf(column, disjunct);
      if (values == 0) {
        return 0;
      }
      all += values;
    }
    return all;
  }

  /**
   * The conjuncts that hold a column within ranges. They may go on to test the later columns of its
   * index, as {@code (created, id) < (x, y)} does.
   */
  List<Expression> bounding(Column column, Set<Column> indexed) {
    return keepIf(conjuncts, conjunct -> bounds(column, conjunct) && conjunct.readsOnly(indexed));
  }

  private static boolean bounds(Column column, Expression condition) {
    if (condition instanceof Junction junction) {
      return junction.connective() == Junction.Connective.OR
          ? Iterables.all(junction.operands(), operand -> bounds(column, operand))
          : Iterables.any(junction.operands(), operand -> bounds(column, operand));
    }
    if (condition instanceof Like like) {
      return like.operand() == column
          && like.pattern() instanceof Literal pattern
          && pattern.value() instanceof String text
          && !like.canFail()
          && !new LikePattern(text).prefix().isEmpty();
    }
    return valuesOf(column, condition) > 0
        || (condition instanceof Comparison test
            && test.comparator().needsOrder()
            && isAgainstConstant(column, test));
  }

  private static boolean isAgainstConstant(Column column, Comparison test) {
    return (is(column, test.left()) && isKnown(test.right()))
        || (is(column, test.right()) && isKnown(test.left()));
  }

  private static boolean is(Column column, Expression operand) {
    return operand == column
        || (operand instanceof Cast cast && cast.keepsValue() && is(column, cast.operand()));
  }

  /** Whether it has one value before the scan starts. */
  private static boolean isKnown(Expression value) {
    return value.columns().isEmpty() && !value.isVolatile();
  }
}
