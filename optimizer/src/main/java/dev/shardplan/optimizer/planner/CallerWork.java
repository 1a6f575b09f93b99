package dev.shardplan.optimizer.planner;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.logical.Subplans;
import dev.shardplan.cluster.Caller;
import dev.shardplan.optimizer.distribution.Candidate;
import dev.shardplan.optimizer.distribution.Candidates;
import dev.shardplan.optimizer.distribution.Layout;
import dev.shardplan.optimizer.distribution.Planning;

/**
 * Keeps an operator that calls a lambda in the caller's process. A sort with no keys changes no
 * rows; one above the operator and one below each input fence it off, so that it dissolves into no
 * scan and no block of joins. Between the fences the caller's machine is the only site.
 */
final class CallerWork {
  private CallerWork() {}

  static LogicalNode fenced(LogicalNode root) {
    return Subplans.rewrite(
        root, node -> needsCaller(node) ? fence(node.mapInputs(CallerWork::fence)) : node);
  }

  /** Whether this is the fence above such an operator. */
  static boolean startsAt(LogicalNode node) {
    return node instanceof Sort && needsCaller(node.input());
  }

  static Layout site(Planning planning) {
    return planning.topology().single(Caller.machine(planning.topology().cluster()));
  }

  static Candidates fetched(Candidates input, Planning planning) {
    Layout caller = site(planning);
    Candidates fetched = new Candidates(input.estimate());
    for (Candidate rows : input.unreplicated()) {
      fetched.offer(
          rows.layout() == caller
              ? rows
              : rows.sentTo(caller, ImmutableList.of(), planning.model()));
    }
    return fetched;
  }

  private static LogicalNode fence(LogicalNode node) {
    return new Sort(node, ImmutableList.of(), 0, Sort.NO_LIMIT);
  }

  private static boolean needsCaller(LogicalNode node) {
    for (Expression expression : node.expressions()) {
      if (needsCaller(expression)) {
        return true;
      }
    }
    return false;
  }

  private static boolean needsCaller(Expression expression) {
    return expression.isVolatile()
        && ((expression instanceof Call call && call.function().needsCaller())
            || Iterables.any(expression.operands(), CallerWork::needsCaller));
  }
}
