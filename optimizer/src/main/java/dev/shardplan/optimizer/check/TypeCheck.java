package dev.shardplan.optimizer.check;

import dev.shardplan.algebra.check.Rules;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.InList;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;

/**
 * Checks that whatever a plan compares has the conversions that {@link Typing} would give it. An
 * executor converts nothing by itself, so a bigint that meets a double as it is would be compared,
 * and hashed, by the wrong rule.
 */
public final class TypeCheck {
  private TypeCheck() {}

  public static void check(Plan plan) {
    for (Fragment fragment : plan.fragments()) {
      for (PhysicalNode node : fragment.nodes()) {
        Rules rules = new Rules(fragment, node);
        // A join's keys are among its expressions, as comparisons.
        node.operator().expressions().forEach(expression -> check(rules, expression));
      }
    }
  }

  private static void check(Rules rules, Expression expression) {
    if (expression instanceof Comparison comparison) {
      requireComparable(rules, comparison.left(), comparison.right());
    } else if (expression instanceof InList list) {
      list.items().forEach(value -> requireComparable(rules, list.operand(), value));
    }
    expression.operands().forEach(operand -> check(rules, operand));
  }

  private static void requireComparable(Rules rules, Expression left, Expression right) {
    if (!Typing.areComparable(left.type(), right.type())) {
      throw rules.broken(
          "it compares %s (%s) with %s (%s) without a conversion"
              .formatted(left, left.type(), right, right.type()));
    }
  }
}
