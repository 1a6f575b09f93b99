package dev.shardplan.optimizer.normalize;

import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;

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
final class RotateLeftJoins {
  private RotateLeftJoins() {}

  static LogicalNode apply(LogicalNode node) {
    if (node instanceof Join outer
        && outer.kind() == JoinKind.LEFT
        && outer.right() instanceof Join inner
        && inner.kind() == JoinKind.LEFT
        && Join.areAssociative(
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
