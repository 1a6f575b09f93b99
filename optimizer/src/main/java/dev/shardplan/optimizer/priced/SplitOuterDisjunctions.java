package dev.shardplan.optimizer.priced;

import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.optimizer.rule.RuleContext;
import java.util.ArrayList;
import java.util.List;

/**
 * Takes an outer join on an OR apart into the pairs and the rows without a partner, each of which
 * can then be found by keys.
 *
 * <pre>
 * a LEFT b ON p OR q   (a JOIN b ON p OR q) UNION ALL (NULLs for b (a ANTI b ON p OR q))
 * </pre>
 */
final class SplitOuterDisjunctions {
  private SplitOuterDisjunctions() {}

  static LogicalNode apply(LogicalNode node, RuleContext context) {
    Disjunction split =
        node instanceof Join join && (join.kind() == JoinKind.LEFT || join.kind() == JoinKind.FULL)
            ? Disjunction.in(join.condition(), join.inputs())
            : null;
    if (split == null) {
      return node;
    }
    Join join = (Join) node;
    List<Column> outputs = context.neededOf(join);
    List<Reader.Branch> branches = new ArrayList<>();
    for (Expression condition : SplitDisjunctions.exclusive(split)) {
      Reader left = Reader.of(join.left());
      Reader right = Reader.of(join.right());
      branches.add(
          new Reader.Branch(
              new InnerJoin(
                  List.of(left.node(), right.node()), left.and(right).expression(condition)),
              left.and(right).columns(outputs)));
    }
    branches.add(unmatched(join.left(), join.right(), join.condition(), outputs));
    if (join.kind() == JoinKind.FULL) {
      branches.add(unmatched(join.right(), join.left(), join.condition(), outputs));
    }
    return Reader.Branch.union(branches, outputs);
  }

  private static Reader.Branch unmatched(
      LogicalNode kept, LogicalNode other, Expression condition, List<Column> outputs) {
    Reader rows = Reader.of(kept);
    Reader partners = Reader.of(other);
    return rows.padded(
        SplitSubqueryDisjunctions.apply(
            new Join(
                JoinKind.ANTI,
                rows.node(),
                partners.node(),
                rows.and(partners).expression(condition))),
        kept.columns(),
        outputs);
  }
}
