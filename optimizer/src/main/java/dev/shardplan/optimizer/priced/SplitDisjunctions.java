package dev.shardplan.optimizer.priced;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.CteReference;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.PickedValues;
import dev.shardplan.optimizer.normalize.InlineSharedSubplans;
import dev.shardplan.optimizer.rule.RuleContext;
import java.util.ArrayList;
import java.util.List;

/**
 * Turns a join on an OR, which needs a nested loop, into a union of equi-joins. Likewise a scan's
 * OR, whose branches different indexes can answer.
 *
 * <pre>
 * a JOIN b ON p OR q   (a JOIN b ON p) UNION ALL (a JOIN b ON q AND p IS NOT TRUE)
 * </pre>
 *
 * <p>A plain {@code NOT p} would lose the pairs on which {@code p} is NULL.
 */
final class SplitDisjunctions {

  private SplitDisjunctions() {}

  static LogicalNode apply(LogicalNode node, RuleContext context) {
    Disjunction split =
        node instanceof InnerJoin join
            ? Disjunction.in(join.condition(), join.inputs())
            : Disjunction.onIndexes(node);
    if (split == null) {
      return node;
    }
    List<Column> outputs = context.neededOf(node);
    // Each branch plans a copy of its own, where copies are sure to have the same rows.
    boolean copies = PickedValues.isRepeatable(node, node);
    List<LogicalNode> inputs =
        mapAll(node.inputs(), input -> copies ? input : Reader.original(input));
    return Reader.Branch.union(
        mapAll(
            exclusive(split),
            condition -> {
              CteReference copy =
                  CteReference.fresh(
                      InnerJoin.of(inputs, Junction.conjuncts(condition)), "branch", outputs);
              return new Reader.Branch(InlineSharedSubplans.copyFor(copy), copy.outputs());
            }),
        outputs);
  }

  /** Conditions of which each pair that passes the whole passes just one. */
  static List<Expression> exclusive(Disjunction split) {
    List<Expression> conditions = new ArrayList<>();
    List<Expression> earlier = new ArrayList<>();
    for (Expression branch : split.branches()) {
      conditions.add(Junction.and(split.with(branch), Junction.and(earlier)));
      earlier.add(new Comparison(Comparison.Comparator.DISTINCT, branch, Literal.TRUE));
    }
    return conditions;
  }
}
