package dev.shardplan.optimizer.priced;

import static java.util.Objects.requireNonNull;

import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Case;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.IsNull;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Not;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.optimizer.normalize.Predicates;
import dev.shardplan.optimizer.rule.RuleContext;
import java.util.List;

/**
 * Answers IN and NOT IN by a join on a key, which can be shuffled, and two flags. As they stand,
 * each row must see every NULL of the subquery, so all of it goes to each machine.
 *
 * <pre>
 * a.x NOT IN (b.y)   filter NOT EXISTS (b) OR (x IS NOT NULL AND NOT EXISTS (filter y IS NULL (b)))
 *                      (a ANTI b ON x = y)
 * </pre>
 */
final class FlagNullsApart {
  private FlagNullsApart() {}

  static LogicalNode apply(LogicalNode node, RuleContext context) {
    if (!(node instanceof Join join
            && join.test() instanceof Comparison test
            && test.comparator() == Comparison.Comparator.EQ)
        || !join.condition().equals(Literal.TRUE)
        || !test.isMovable()
        || !Predicates.isJoinKey(test, join.inputs())
        || Sizes.ifLarge(join.right(), context).isEmpty()) {
      return node;
    }
    Comparison oriented = test.left().readsAny(join.right().columns()) ? test.mirrored() : test;
    Column hasRow = new Column("has_row", Type.BOOLEAN);
    Column hasNull = new Column("has_null", Type.BOOLEAN);
    Column found = join.mark() == null ? null : new Column("found", Type.BOOLEAN);
    Reader nulls = Reader.of(join.right());
    LogicalNode rows =
        new Join(
            found == null ? JoinKind.ANTI : JoinKind.MARK,
            join.left(),
            Reader.original(join.right()),
            test,
            Literal.TRUE,
            found);
    rows =
        exists(
            exists(rows, Reader.of(join.right()).node(), hasRow),
            new Filter(nulls.node(), new IsNull(nulls.mapping().expression(oriented.right()))),
            hasNull);
    Expression isSurelyAbsent =
        Junction.or(
            List.of(
                new Not(hasRow),
                Junction.and(new Not(new IsNull(oriented.left())), new Not(hasNull))));
    return found == null
        ? new Filter(rows, isSurelyAbsent)
        : new Project(
            rows,
            List.of(
                new Assignment(
                    requireNonNull(join.mark()),
                    new Case(
                        Type.BOOLEAN,
                        List.of(
                            found,
                            Literal.TRUE,
                            isSurelyAbsent,
                            Literal.FALSE,
                            Literal.UNKNOWN)))));
  }

  private static LogicalNode exists(LogicalNode rows, LogicalNode subquery, Column flag) {
    return new Join(JoinKind.MARK, rows, subquery, Literal.TRUE, Literal.TRUE, flag);
  }
}
