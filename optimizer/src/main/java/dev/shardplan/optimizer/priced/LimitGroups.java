package dev.shardplan.optimizer.priced;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.InList;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.WindowCall;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.GroupLimit;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.logical.Window;
import dev.shardplan.optimizer.rule.RuleContext;

/**
 * Drops the rows whose rank is too high before they are sent to their window.
 *
 * <pre>
 * filter n &lt;= 3 (n := row_number by k (a))   filter n &lt;= 3 (n := row_number by k (top 3 of each k (a)))
 * </pre>
 *
 * <p>Any other call of the window could read the rows that are dropped.
 */
final class LimitGroups {
  private LimitGroups() {}

  static LogicalNode apply(LogicalNode node, RuleContext context) {
    if (!(node instanceof Filter filter && node.input() instanceof Window window)
        || !onlyRanks(window)
        || window.input() instanceof GroupLimit) {
      return node;
    }
    for (WindowCall call : window.calls()) {
      long limit =
          Junction.conjuncts(filter.condition()).stream()
              .mapToLong(conjunct -> greatestPassing(conjunct, call.column()))
              .min()
              .orElseThrow();
      if (limit < Sort.NO_LIMIT
          && Sizes.ifLarge(window.input(), context)
              .filter(rows -> rows.groups(window.partition()) * limit < rows.rows())
              .isPresent()) {
        return node.withInput(
            window.withInput(
                new GroupLimit(
                    window.input(),
                    window.partition(),
                    window.order(),
                    GroupLimit.rankingOf(call).orElseThrow(),
                    Math.max(1, limit))));
      }
    }
    return node;
  }

  /** Whether each row's values rest on the rows before it alone. */
  static boolean onlyRanks(Window window) {
    return Iterables.all(window.calls(), call -> GroupLimit.rankingOf(call).isPresent());
  }

  private static long greatestPassing(Expression conjunct, Column rank) {
    if (conjunct instanceof InList list && list.operand() == rank) {
      return list.items().stream().mapToLong(LimitGroups::ceiling).max().orElseThrow();
    }
    if (!(conjunct instanceof Comparison test
        && test.left() == rank
        && test.right() instanceof Literal bound)) {
      return Sort.NO_LIMIT;
    }
    return switch (test.comparator()) {
      case LT -> ceiling(bound) == Sort.NO_LIMIT ? Sort.NO_LIMIT : Math.max(1, ceiling(bound)) - 1;
      case LTE, EQ, NOT_DISTINCT -> ceiling(bound);
      case GT, GTE, NEQ, DISTINCT -> Sort.NO_LIMIT;
    };
  }

  private static long ceiling(Literal bound) {
    return bound.value() instanceof Number number && number.doubleValue() < Integer.MAX_VALUE
        ? (long) Math.ceil(number.doubleValue())
        : Sort.NO_LIMIT;
  }
}
