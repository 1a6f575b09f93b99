package dev.shardplan.optimizer;

import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.optimizer.rule.Rule;
import dev.shardplan.optimizer.rule.RuleContext;

/**
 * A normalizing {@link Rule} that needs only the operator, and so can be a lambda. It sees each
 * operator once, from the leaves up, after subqueries have become joins, set operations bag unions,
 * and filters have been pushed down.
 */
@FunctionalInterface
public interface RewriteRule extends Rule {
  /** An operator with the same rows and at least the same columns, or the node itself. */
  LogicalNode apply(LogicalNode node);

  @Override
  default LogicalNode apply(LogicalNode node, RuleContext context) {
    return apply(node);
  }

  @Override
  default String name() {
    return toString();
  }

  @Override
  default boolean isPriced() {
    return false;
  }
}
