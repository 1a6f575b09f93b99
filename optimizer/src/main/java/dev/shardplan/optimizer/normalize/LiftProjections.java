package dev.shardplan.optimizer.normalize;

import static dev.shardplan.algebra.internal.Immutables.concat;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Moves a projection that stands between two joins above both, so that they are ordered together.
 *
 * <pre>
 * (project x := f (a JOIN b)) JOIN c ON x = c.y   project x := f (a JOIN b JOIN c ON f = c.y)
 * </pre>
 *
 * <p>One on a padded side stays: above the join, {@code coalesce(b.x, 0)} would be 0 and not NULL.
 */
final class LiftProjections {
  /** Substitution copies an expression, and nested ones would multiply. */
  static final int LARGEST_SUBSTITUTED = 64;

  private LiftProjections() {}

  static LogicalNode apply(LogicalNode node) {
    boolean liftsFirst =
        node instanceof Filter
            || node instanceof Project
            || (node instanceof Join join && join.kind() != JoinKind.FULL);
    int liftable = node instanceof InnerJoin ? node.inputs().size() : liftsFirst ? 1 : 0;
    List<LogicalNode> inputs = new ArrayList<>(node.inputs());
    List<Assignment> lifted = new ArrayList<>();
    for (int i = 0; i < liftable; i++) {
      if (inputs.get(i) instanceof Project project && isWorthLifting(project)) {
        lifted.addAll(project.assignments());
        inputs.set(i, project.input());
      }
    }
    if (lifted.isEmpty()) {
      return node;
    }
    Map<Column, Expression> values = Assignment.asMap(lifted);
    LogicalNode below =
        SimplifyExpressions.apply(
            node.rebuild(
                inputs, Mapping.ofExpressions(expression -> expression.substitute(values))));
    return below instanceof Project project
        ? new Project(project.input(), concat(lifted, project.assignments()))
        : new Project(below, lifted);
  }

  private static boolean isWorthLifting(Project project) {
    LogicalNode below = project.input();
    while (below instanceof Filter) {
      below = below.input();
    }
    boolean hidesJoin = below instanceof InnerJoin || below instanceof Join;
    return Iterables.all(
        project.expressions(),
        value ->
            value instanceof Column
                || (hidesJoin && value.isMovable() && value.size() <= LARGEST_SUBSTITUTED));
  }
}
