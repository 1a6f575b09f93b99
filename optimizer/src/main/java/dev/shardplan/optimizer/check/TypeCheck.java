package dev.shardplan.optimizer.check;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.check.Rules;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.InList;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.function.KeyFilters;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import java.util.List;

/**
 * Checks that whatever a plan compares has the conversions that {@link Typing} would give it. An
 * executor converts nothing by itself, so a bigint that meets a double as it is would be compared,
 * and hashed, by the wrong rule. Nor may a plan match or sort values whose type has no equality or
 * order.
 */
public final class TypeCheck {
  private TypeCheck() {}

  public static void check(Plan plan) {
    for (Fragment fragment : plan.fragments()) {
      for (PhysicalNode node : fragment.nodes()) {
        Rules rules = new Rules(fragment, node);
        // A join's keys are among its expressions, as comparisons.
        node.operator().expressions().forEach(expression -> check(rules, expression));
        checkKeys(rules, node.operator());
      }
    }
  }

  private static void checkKeys(Rules rules, Operator operator) {
    if (operator instanceof Operator.Aggregate aggregate) {
      requireEquality(rules, aggregate.keys());
      for (AggregateCall call : aggregate.calls()) {

        if (call.distinct() || call.function() == KeyFilters.BUILD) {
          requireEquality(rules, call.arguments());
        }
      }
    } else if (operator instanceof Operator.Window window) {
      requireEquality(rules, window.partition());

    } else if (operator instanceof Operator.Send send) {
      requireEquality(rules, send.keys());

    } else if (operator instanceof Operator.Join join
        && join.algorithm() == Operator.JoinAlgorithm.MERGE) {
      requireOrder(rules, mapAll(join.keys(), Operator.JoinKey::left));
    }
  }

  private static void requireEquality(Rules rules, List<? extends Expression> values) {
    for (Expression value : values) {
      if (!value.type().hasEquality()) {
        throw rules.broken(
            "it matches rows by %s (%s), which has no equality".formatted(value, value.type()));
      }
    }
  }

  private static void requireOrder(Rules rules, List<? extends Expression> values) {
    for (Expression value : values) {
      if (!value.type().isOrdered()) {
        throw rules.broken(
            "it orders rows by %s (%s), which has no order".formatted(value, value.type()));
      }
    }
  }

  private static void check(Rules rules, Expression expression) {
    if (expression instanceof Comparison comparison) {
      requireEquality(rules, comparison.operands());
      if (comparison.comparator().needsOrder()) {
        requireOrder(rules, comparison.operands());
      }
      requireComparable(rules, comparison.left(), comparison.right());
    } else if (expression instanceof InList list) {
      requireEquality(rules, list.operands());
      list.items().forEach(value -> requireComparable(rules, list.operand(), value));
    } else if (expression instanceof Call call && call.function() == KeyFilters.MIGHT_CONTAIN) {
      requireEquality(rules, call.operands());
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
