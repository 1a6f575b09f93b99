package dev.shardplan.optimizer.rewrite;

import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.NullAnalysis;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import java.util.Set;

/**
 * Brings nested left joins into the one form from which the search can reach both.
 *
 * <pre>
 * a LEFT (b LEFT c ON q) ON p   (a LEFT b ON p) LEFT c ON q
 * </pre>
 *
 * <p>This holds if {@code p} reads nothing of {@code c}, and {@code q} rejects NULLs from {@code
 * b}.
 */
public final class RotateLeftJoins {
  private RotateLeftJoins() {}

  /** Whether the two forms give the same rows, with conditions and columns named as above. */
  public static boolean holds(Expression p, Expression q, Set<Column> b, Set<Column> c) {
    return p.isMovable() && q.isMovable() && !p.readsAny(c) && NullAnalysis.rejectsNulls(q, b);
  }

  static LogicalNode apply(LogicalNode node) {
    if (node instanceof Join outer
        && outer.kind() == JoinKind.LEFT
        && outer.right() instanceof Join inner
        && inner.kind() == JoinKind.LEFT
        && holds(
            outer.condition(),
            inner.condition(),
            inner.left().columns(),
            inner.right().columns())) {
      return inner.with(
          apply(outer.with(outer.left(), inner.left(), outer.condition())),
          inner.right(),
          inner.condition());
    }
    return node;
  }
}
