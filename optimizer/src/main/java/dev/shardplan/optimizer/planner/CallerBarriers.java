package dev.shardplan.optimizer.planner;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.logical.Barrier;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Subplans;

/**
 * Keeps an operator that calls a lambda in the caller's process. With a barrier above it and one
 * below each input, it dissolves into no scan and no block of joins. Between the barriers the
 * caller's machine is the only target.
 */
final class CallerBarriers {
  private CallerBarriers() {}

  static LogicalNode around(LogicalNode root) {
    return Subplans.rewrite(
        root, node -> needsCaller(node) ? new Barrier(node.mapInputs(Barrier::new)) : node);
  }

  static boolean needsCaller(LogicalNode node) {
    return Iterables.any(node.expressions(), CallerBarriers::needsCaller);
  }

  private static boolean needsCaller(Expression expression) {
    return expression.isVolatile()
        && ((expression instanceof Call call && call.function().needsCaller())
            || Iterables.any(expression.operands(), CallerBarriers::needsCaller));
  }
}
