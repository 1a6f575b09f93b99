package dev.shardplan.optimizer.join;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.cost.rows.JoinBlock;
import dev.shardplan.cost.rows.RelationEstimate;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A tree of joins laid out as relations and conjuncts, whatever order it was written in.
 *
 * <p>An outer, semi, anti or mark join does something to each left row that depends on that row
 * alone. It therefore commutes with inner joins, filters and other such joins, as long as the
 * columns that it reads are there. So its right input becomes one <em>attached</em> relation, and
 * its left input dissolves into the block. A full join has no such freedom, and is a block of its
 * own. So is a join with a volatile condition: above a join that repeats its left rows, it would
 * draw anew for each copy.
 */
public record FlatJoins(List<Part> parts, List<Expression> conjuncts) {
  /**
   * One relation.
   *
   * @param attachment the join whose right input it is, or null
   * @param leftStart the first of the relations that were written on that join's left
   */
  public record Part(LogicalNode node, @Nullable Join attachment, int leftStart) {
    Part startingAt(int start) {
      return new Part(node, attachment, start);
    }
  }

  static FlatJoins of(LogicalNode root) {
    if (root instanceof Join join && standsAlone(join)) {
      return new FlatJoins(
          List.of(new Part(join.left(), null, 0), new Part(join.right(), join, 0)), List.of());
    }
    FlatJoins flat = new FlatJoins(new ArrayList<>(), new ArrayList<>());
    // A task is an operator to lay out, or an attached relation whose left input has been laid out.
    Deque<Part> tasks = new ArrayDeque<>(List.of(new Part(root, null, 0)));
    while (!tasks.isEmpty()) {
      Part task = tasks.pop();
      if (task.attachment != null || !dissolves(task.node)) {
        flat.parts.add(task);
      } else if (task.node instanceof Join join) {
        tasks.push(new Part(join.right(), join, flat.parts.size()));
        tasks.push(new Part(join.left(), null, 0));
      } else {
        flat.conjuncts.addAll(Junction.conjuncts(task.node.expressions().get(0)));
        task.node.inputs().reverse().forEach(input -> tasks.push(new Part(input, null, 0)));
      }
    }
    return flat;
  }

  private static boolean standsAlone(Join join) {
    return join.kind() == JoinKind.FULL
        || join.condition().isVolatile()
        || join.test().isVolatile();
  }

  static boolean dissolves(LogicalNode node) {
    return node instanceof InnerJoin
        || (node instanceof Join join && !standsAlone(join))
        || (node instanceof Filter filter
            && filter.condition().isMovable()
            && dissolves(filter.input()));
  }

  /** The block for an estimator, given the estimate of each relation. */
  public JoinBlock block(List<RelationEstimate> estimates) {
    List<JoinBlock.Member> members = new ArrayList<>();
    parts.forEach(
        part ->
            members.add(
                new JoinBlock.Member(part.node, estimates.get(members.size()), part.attachment)));
    return new JoinBlock(members, conjuncts);
  }

  void forEachColumnRead(Consumer<Column> action) {
    conjuncts.forEach(conjunct -> conjunct.forEachColumn(action));
    for (Part part : parts) {
      if (part.attachment != null) {
        part.attachment.expressions().forEach(expression -> expression.forEachColumn(action));
      }
    }
  }

  /** The block as one operator, for an estimator to look at. */
  public LogicalNode asOperator() {
    List<LogicalNode> free = mapAll(keepIf(parts, part -> part.attachment == null), Part::node);
    LogicalNode node = free.size() == 1 ? free.get(0) : new InnerJoin(free, Literal.TRUE);
    for (Part part : parts) {
      if (part.attachment != null) {
        node = part.attachment.with(node, part.node, part.attachment.condition());
      }
    }
    return Filter.of(node, conjuncts);
  }
}
