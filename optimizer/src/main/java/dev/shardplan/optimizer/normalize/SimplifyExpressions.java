package dev.shardplan.optimizer.normalize;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.logical.CteReference;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Recursion;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.logical.Subplans;

/** Runs the {@link Simplifier} on what one operator evaluates, with what its inputs promise. */
final class SimplifyExpressions {
  private SimplifyExpressions() {}

  static LogicalNode apply(LogicalNode node) {
    return Subplans.ifChanged(node, simplified(node));
  }

  private static LogicalNode simplified(LogicalNode node) {
    if (node.inputs().isEmpty()
        || node instanceof CteReference
        || node instanceof SetOperation
        || node instanceof Recursion
        || node instanceof Sort) {
      return node;
    }
    Simplifier simplifier =
        new Simplifier(
            column ->
                Iterables.any(node.inputs(), input -> input.properties().isNeverNull(column)));
    if (node instanceof Join join) {
      return new Join(
          join.kind(),
          join.left(),
          join.right(),
          simplifier.simplify(join.condition(), true),
          simplifier.value(join.test()),
          join.mark());
    }
    boolean isCondition = node instanceof Filter || node instanceof InnerJoin;
    return node.rebuild(
        node.inputs(),
        Mapping.ofExpressions(expression -> simplifier.simplify(expression, isCondition)));
  }
}
