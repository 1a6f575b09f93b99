package dev.shardplan.optimizer;

import dev.shardplan.algebra.logical.LogicalNode;

/**
 * A user's own rewrite, which is taken to always pay. It sees each operator once, from the leaves
 * up, after subqueries have become joins, set operations bag unions, and filters have been pushed
 * down.
 */
@FunctionalInterface
public interface RewriteRule {
  /** An operator with the same rows and at least the same columns, or the node itself. */
  LogicalNode apply(LogicalNode node);
}
