package dev.shardplan.optimizer.normalize;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.NullAnalysis;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.CteReference;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Window;
import java.util.List;
import java.util.Set;

/**
 * Stops padding rows that a condition further up would throw away.
 *
 * <pre>
 * filter b.x > 0 (a LEFT b)   filter b.x > 0 (a JOIN b)
 * filter a.x > 0 (a FULL b)   filter a.x > 0 (a LEFT b)
 * </pre>
 */
final class ReduceOuterJoins {
  private ReduceOuterJoins() {}

  static LogicalNode apply(LogicalNode root) {
    return reduce(root, List.of());
  }

  /**
   * Rows of the node on which any of the enforced conditions is not TRUE make no difference above.
   */
  private static LogicalNode reduce(LogicalNode node, List<Expression> enforced) {
    if (node instanceof CteReference || node.inputs().isEmpty()) {
      return node;
    }
    if (node instanceof Join join) {
      return reduce(join, enforced);
    }
    List<Expression> below = enforcedBelow(node, enforced);
    return node.mapInputs(input -> reduce(input, below));
  }

  private static List<Expression> enforcedBelow(LogicalNode node, List<Expression> enforced) {
    if (node instanceof Filter || node instanceof InnerJoin) {
      return concat(enforced, node.expressions());
    }
    if (node instanceof Project) {
      return enforced;
    }
    Set<Column> kept =
        ImmutableSet.copyOf(
            node instanceof Aggregate aggregate
                ? aggregate.keys()
                : node instanceof Window window ? window.partition() : List.of());
    // Only whole groups or partitions may go.
    return kept.isEmpty()
        ? List.of()
        : keepIf(
            Junction.conjuncts(Junction.and(enforced)),
            conjunct -> !conjunct.isVolatile() && conjunct.readsOnly(kept));
  }

  private static LogicalNode reduce(Join join, List<Expression> enforced) {
    boolean isOuter = join.kind() == JoinKind.LEFT || join.kind() == JoinKind.FULL;
    if (isOuter && rejects(enforced, join.right())) {
      boolean stillPadsLeft = join.kind() == JoinKind.FULL && !rejects(enforced, join.left());
      return reduce(
          stillPadsLeft
              ? new Join(JoinKind.LEFT, join.right(), join.left(), join.condition())
              : new InnerJoin(join.inputs(), join.condition()),
          enforced);
    }
    if (join.kind() == JoinKind.FULL) {
      return rejects(enforced, join.left())
          ? reduce(new Join(JoinKind.LEFT, join.left(), join.right(), join.condition()), enforced)
          : join.mapInputs(ReduceOuterJoins::apply);
    }
    List<Expression> own = List.of(join.condition());
    return join.withInputs(
        List.of(
            reduce(join.left(), join.kind() == JoinKind.SEMI ? concat(enforced, own) : enforced),
            reduce(join.right(), own)));
  }

  private static boolean rejects(List<Expression> enforced, LogicalNode padded) {
    return Iterables.any(
        enforced, condition -> NullAnalysis.rejectsNulls(condition, padded.columns()));
  }
}
