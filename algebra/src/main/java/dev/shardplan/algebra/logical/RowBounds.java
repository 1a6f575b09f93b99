package dev.shardplan.algebra.logical;

import com.google.common.math.LongMath;

/**
 * The fewest and the most rows that an operator can give.
 *
 * @param most {@link Long#MAX_VALUE} if nothing bounds them
 */
public record RowBounds(long fewest, long most) {
  static final RowBounds ONE = new RowBounds(1, 1);
  private static final RowBounds ANY = upTo(Long.MAX_VALUE);

  private static RowBounds upTo(long most) {
    return new RowBounds(0, most);
  }

  static RowBounds of(LogicalNode node) {
    if (node instanceof InlineRows inline) {
      return new RowBounds(inline.rows().size(), inline.rows().size());
    }
    if (node instanceof Project
        || node instanceof Window
        || node instanceof CteReference
        || node instanceof Barrier) {
      return node.input().properties().rowBounds();
    }
    if (node instanceof Aggregate aggregate) {
      return aggregate.keys().isEmpty() ? ONE : upTo(most(node.input()));
    }
    if (node instanceof Sort sort) {
      return upTo(Math.min(sort.limit(), most(node.input())));
    }
    if (node instanceof Join join) {
      return upTo(most(join.kind(), most(join.left()), most(join.right())));
    }
    boolean multiplies =
        node instanceof Filter
            || node instanceof GroupLimit
            || node instanceof GenericLimit
            || node instanceof InnerJoin;
    if (!multiplies && !(node instanceof SetOperation)) {
      return ANY;
    }
    long most = multiplies ? 1 : 0;
    for (LogicalNode input : node.inputs()) {
      most =
          multiplies
              ? LongMath.saturatedMultiply(most, most(input))
              : LongMath.saturatedAdd(most, most(input));
    }
    return upTo(most);
  }

  private static long most(LogicalNode node) {
    return node.properties().rowBounds().most;
  }

  private static long most(JoinKind kind, long left, long right) {
    return switch (kind) {
      case INNER -> LongMath.saturatedMultiply(left, right);
      case LEFT -> LongMath.saturatedMultiply(left, Math.max(1, right));
      case FULL -> LongMath.saturatedAdd(most(JoinKind.LEFT, left, right), right);
      case SEMI -> right == 0 ? 0 : left;
      case SINGLE, ANTI, NULL_AWARE_ANTI, MARK -> left;
    };
  }
}
