package dev.shardplan.optimizer.physical;

import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cost.rows.JoinBlock;
import java.util.List;

/** How many pairs of rows agree on a join's keys. The join tries its other conditions on each. */
public final class KeyMatches {
  private KeyMatches() {}

  /** The values of a key's side, and of the columns that equal it. */
  public static double valuesOf(Expression side, JoinBlock block) {
    double values = 1;
    for (Column read : side.columns()) {
      for (Column column : side == read ? block.classOf(read) : List.of(read)) {
        values =
            Math.max(
                values,
                block.members().get(block.ownerOf(column)).estimate().column(column).domain());
      }
    }
    return values;
  }

  /** The fraction of all pairs that are tried, or 0 if there is nothing to try. */
  static double fractionTried(Operator.Join join, JoinBlock block) {
    if (join.keys().isEmpty()
        || join.residual().equals(Literal.TRUE)
        || block.members().isEmpty()) {
      return 0;
    }
    double fraction = 1;
    for (Operator.JoinKey key : join.keys()) {
      fraction /= Math.max(valuesOf(key.left(), block), valuesOf(key.right(), block));
    }
    return fraction;
  }
}
