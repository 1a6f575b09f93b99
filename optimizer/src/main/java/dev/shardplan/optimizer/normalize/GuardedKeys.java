package dev.shardplan.optimizer.normalize;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Case;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a guarded subquery's join from failing on a key. A join evaluates its keys on all rows of
 * both inputs, and so also on those that its guard would have spared.
 *
 * <pre>
 * a MARK b ON reached AND 10 / a.v = b.k   (key := CASE WHEN reached THEN 10 / a.v END (a))
 *                                            MARK b ON reached AND key = b.k
 * </pre>
 *
 * <p>Where the join has another key, or it is the right side that can fail, the equality is tested
 * on each pair instead.
 */
final class GuardedKeys {
  private final Join join;
  private final List<Assignment> keys = new ArrayList<>();

  /** The conjuncts so far that read only the left row. */
  private final List<Expression> guards = new ArrayList<>();

  private boolean hasKey;

  private GuardedKeys(Join join) {
    this.join = join;
    // The outer values that a dependent join reads will be its keys.
    this.hasKey = join.isDependent();
  }

  /** The left row's column that says whether it reaches the subquery, if this is a guarded one. */
  static @Nullable Column guardOf(LogicalNode node) {
    return node instanceof Join join
            && !join.kind().repeatsLeft()
            && Iterables.getFirst(Junction.conjuncts(join.condition()), null)
                instanceof Column guard
            && join.left().columns().contains(guard)
        ? guard
        : null;
  }

  static LogicalNode apply(LogicalNode node) {
    if (guardOf(node) == null || !Iterables.any(node.expressions(), Expression::canFail)) {
      return node;
    }
    Join join = (Join) SimplifyExpressions.apply(node);
    GuardedKeys rewrite = new GuardedKeys(join);
    Expression condition =
        Junction.and(mapAll(Junction.conjuncts(join.condition()), rewrite::conjunct));
    Expression test = Junction.and(mapAll(Junction.conjuncts(join.test()), rewrite::safe));
    return new Join(
        join.kind(),
        Project.of(join.left(), rewrite.keys),
        join.right(),
        condition,
        test,
        join.mark());
  }

  private Expression conjunct(Expression conjunct) {
    if (conjunct.readsOnly(join.left().columns()) && !conjunct.isVolatile()) {
      guards.add(Comparison.notDistinct(conjunct, Literal.TRUE));
    }
    Expression safe = safe(conjunct);
    hasKey |= Predicates.isJoinKey(conjunct, join.inputs()) && safe.isMovable();
    return safe;
  }

  private Expression safe(Expression conjunct) {
    if (!conjunct.canFail() || !Predicates.isJoinKey(conjunct, join.inputs())) {
      return conjunct;
    }
    if (hasKey
        || Iterables.any(
            conjunct.operands(), side -> side.canFail() && side.readsAny(join.right().columns()))) {
      return Predicates.asResidual(conjunct);
    }
    return conjunct.mapOperands(side -> side.canFail() ? key(side) : side);
  }

  private Column key(Expression value) {
    Assignment key =
        Assignment.of(
            "key",
            new Case(
                value.type(),
                List.of(Junction.and(guards), value, new Literal(null, value.type()))));
    keys.add(key);
    return key.column();
  }
}
