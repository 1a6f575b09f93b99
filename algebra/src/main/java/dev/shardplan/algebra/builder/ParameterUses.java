package dev.shardplan.algebra.builder;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.TypeMismatchException;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Parameter;
import dev.shardplan.algebra.expression.ParameterValues;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Subplans;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Refuses {@code id = $1 AND $1 < $2}. Each use of a parameter has its own type, so the second
 * would compare texts, where PostgreSQL compares numbers.
 */
final class ParameterUses {
  private ParameterUses() {}

  static void check(LogicalNode root) {
    List<Expression> expressions =
        keepIf(
            ImmutableList.<Expression>copyOf(
                Iterables.concat(mapAll(Subplans.nodes(root), LogicalNode::expressions))),
            Expression::hasParameters);
    Map<String, Parameter> typed = new HashMap<>();
    for (Parameter use : ParameterValues.wantedBy(expressions)) {
      if (!use.type().isText()) {
        typed.putIfAbsent(use.name(), use);
      }
    }
    expressions.forEach(expression -> check(expression, typed));
  }

  private static void check(Expression expression, Map<String, Parameter> typed) {
    List<Expression> operands = expression.operands();
    // An equality with a constant is a test for a mark, as in $1 = '' OR id = $1.
    if (expression instanceof Comparison comparison
        && Iterables.all(operands, Typing::isUntyped)
        && (comparison.comparator().needsOrder()
            || Iterables.all(operands, Parameter.class::isInstance))) {
      for (Parameter use : Iterables.filter(operands, Parameter.class)) {
        Parameter other = typed.get(use.name());
        if (other != null) {
          throw new TypeMismatchException(
              "%s would compare texts, but %s is %s elsewhere; cast it here"
                  .formatted(expression, use, other.type()));
        }
      }
    }
    keepIf(operands, Expression::hasParameters).forEach(operand -> check(operand, typed));
  }
}
