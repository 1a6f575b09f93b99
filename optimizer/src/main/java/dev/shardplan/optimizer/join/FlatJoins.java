package dev.shardplan.optimizer.join;

import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A tree of joins laid out as relations and conjuncts, whatever order it was written in.
 *
 * <p>An outer, semi, anti or mark join does something to each left row that depends on that row
 * alone. It therefore commutes with inner joins, filters and other such joins, as long as the
 * columns that it reads are there. So its right input becomes one <em>attached</em> relation, and
 * its left input dissolves into the block. A full join has no such freedom, and is a block of its
 * own.
 */
final class FlatJoins {
  /**
   * One relation.
   *
   * @param attachment the join whose right input it is, or null
   * @param leftStart the first of the relations that were written on that join's left
   */
  record Part(LogicalNode node, @Nullable Join attachment, int leftStart) {}

  final List<Part> parts = new ArrayList<>();
  final List<Expression> conjuncts = new ArrayList<>();

  private FlatJoins() {}

  static FlatJoins of(LogicalNode root) {
    FlatJoins flat = new FlatJoins();
    if (root instanceof Join join && join.kind() == JoinKind.FULL) {
      flat.parts.add(new Part(join.left(), null, 0));
      flat.parts.add(new Part(join.right(), join, 0));
    } else {
      flat.add(root);
    }
    return flat;
  }

  static boolean dissolves(LogicalNode node) {
    return node instanceof InnerJoin
        || (node instanceof Join join && join.kind() != JoinKind.FULL)
        || (node instanceof Filter filter
            && filter.condition().isMovable()
            && dissolves(filter.input()));
  }

  private void add(LogicalNode top) {
    int start = parts.size();
    Deque<Join> attachments = new ArrayDeque<>();
    LogicalNode node = top;
    for (; dissolves(node) && !(node instanceof InnerJoin); node = node.input()) {
      if (node instanceof Join join) {
        attachments.push(join);
      } else {
        conjuncts.addAll(Junction.conjuncts(((Filter) node).condition()));
      }
    }
    if (node instanceof InnerJoin join) {
      conjuncts.addAll(Junction.conjuncts(join.condition()));
      join.inputs().forEach(this::add);
    } else {
      parts.add(new Part(node, null, start));
    }
    attachments.forEach(join -> parts.add(new Part(join.right(), join, start)));
  }
}
