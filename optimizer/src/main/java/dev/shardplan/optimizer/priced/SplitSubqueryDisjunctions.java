package dev.shardplan.optimizer.priced;

import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.List;

/**
 * Asks each branch of an OR in a subquery apart, so that each has a key.
 *
 * <pre>
 * a ANTI b ON p OR q   (a ANTI b ON p) ANTI b ON q
 * a SEMI b ON p OR q   filter m OR n ((a MARK b ON p INTO m) MARK b ON q INTO n)
 * </pre>
 */
final class SplitSubqueryDisjunctions {
  private SplitSubqueryDisjunctions() {}

  static LogicalNode apply(LogicalNode node) {
    Disjunction split =
        node instanceof Join join && !join.kind().keepsRight() && join.test().isMovable()
            ? Disjunction.in(join.condition(), join.inputs())
            : null;
    if (split == null) {
      return node;
    }
    Join join = (Join) node;
    boolean isAnti = join.kind() == JoinKind.ANTI || join.kind() == JoinKind.NULL_AWARE_ANTI;
    LogicalNode rows = join.left();
    List<Expression> marks = new ArrayList<>();
    for (Expression branch : split.branches()) {
      Reader right = Reader.of(join.right());
      Column mark = isAnti ? null : new Column("mark", Type.BOOLEAN);
      rows =
          new Join(
              isAnti ? join.kind() : JoinKind.MARK,
              rows,
              right.node(),
              right.mapping().expression(split.with(branch)),
              right.mapping().expression(join.test()),
              mark);
      if (mark != null) {
        marks.add(mark);
      }
    }
    if (isAnti) {
      return rows;
    }
    return join.mark() == null
        ? new Filter(rows, Junction.or(marks))
        : new Project(rows, List.of(new Assignment(join.mark(), Junction.or(marks))));
  }
}
