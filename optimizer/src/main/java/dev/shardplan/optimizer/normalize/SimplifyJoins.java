package dev.shardplan.optimizer.normalize;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;

import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.NullAnalysis;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Subplans;
import java.util.List;
import java.util.function.Predicate;

/**
 * Gives a join the plainest kind that keys and nullability allow.
 *
 * <pre>
 * SINGLE, where no row can match twice           LEFT
 * LEFT, where the one right row always matches   INNER
 * a test that is never NULL                      part of the condition; NOT IN becomes ANTI
 * </pre>
 */
final class SimplifyJoins {
  private SimplifyJoins() {}

  static LogicalNode apply(LogicalNode node) {
    if (!(node instanceof Join join)) {
      return node;
    }
    if (join.kind() == JoinKind.SINGLE && join.matchesAtMostOnce()) {
      return apply(new Join(JoinKind.LEFT, join.left(), join.right(), join.condition()));
    }
    if (join.kind() == JoinKind.INNER
        || (join.kind() == JoinKind.LEFT
            && join.condition().equals(Literal.TRUE)
            && join.right().properties().hasExactlyOneRow())) {
      return InnerJoin.of(join.inputs(), List.of(join.condition()));
    }
    if (!join.kind().hasTest()) {
      return join;
    }
    Predicate<Expression> isTwoValued =
        test ->
            NullAnalysis.isNeverNull(
                test,
                column ->
                    join.left().properties().isNeverNull(column)
                        || join.right().properties().isNeverNull(column));
    List<Expression> tests = Junction.conjuncts(join.test());
    Expression test = Junction.and(keepIf(tests, isTwoValued.negate()));
    JoinKind kind =
        join.kind() == JoinKind.NULL_AWARE_ANTI && test.equals(Literal.TRUE)
            ? JoinKind.ANTI
            : join.kind();
    return Subplans.ifChanged(
        join,
        new Join(
            kind,
            join.left(),
            join.right(),
            Junction.and(concat(List.of(join.condition()), keepIf(tests, isTwoValued))),
            test,
            join.mark()));
  }
}
