package dev.shardplan.optimizer.priced;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;

import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.NormalForms;
import dev.shardplan.algebra.logical.CteReference;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.PickedValues;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.optimizer.normalize.InlineSharedSubplans;
import dev.shardplan.optimizer.normalize.Predicates;
import dev.shardplan.optimizer.normalize.PushDownFilters;
import dev.shardplan.optimizer.rule.RuleContext;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * Turns a join on an OR, which needs a nested loop, into a union of equi-joins.
 *
 * <pre>
 * a JOIN b ON p OR q   (a JOIN b ON p) UNION ALL (a JOIN b ON q AND p IS NOT TRUE)
 * </pre>
 *
 * <p>A plain {@code NOT p} would lose the pairs on which {@code p} is NULL.
 */
final class SplitDisjunctions {
  private static final int MOST_BRANCHES = 8;
  private static final int MOST_ATOMS = 64;

  private SplitDisjunctions() {}

  static LogicalNode apply(LogicalNode node, RuleContext context) {
    if (!(node instanceof InnerJoin join) || !join.condition().isMovable()) {
      return node;
    }
    List<Expression> conjuncts = Junction.conjuncts(join.condition());
    for (Expression either : keepIf(conjuncts, Junction.class::isInstance)) {
      List<LogicalNode> linked = keepIf(join.inputs(), input -> either.readsAny(input.columns()));
      Predicate<Expression> isKey =
          conjunct ->
              Predicates.isJoinKey(conjunct, linked)
                  && keepIf(linked, input -> conjunct.readsAny(input.columns())).size() > 1;
      List<Expression> branches =
          conjuncts.stream().anyMatch(isKey)
              ? List.of()
              : Junction.disjuncts(NormalForms.dnf(either, MOST_ATOMS));
      if (branches.size() > 1
          && branches.size() <= MOST_BRANCHES
          && branches.stream()
              .allMatch(branch -> Junction.conjuncts(branch).stream().anyMatch(isKey))
          && PickedValues.isRepeatable(join, join)) {
        return split(
            join,
            keepIf(conjuncts, conjunct -> conjunct != either),
            branches,
            context.neededOf(join));
      }
    }
    return node;
  }

  private static LogicalNode split(
      InnerJoin join, List<Expression> others, List<Expression> branches, List<Column> outputs) {
    List<Expression> conjuncts = new ArrayList<>(others);
    List<LogicalNode> inputs = new ArrayList<>();
    List<List<Column>> sources = new ArrayList<>();
    for (Expression branch : branches) {
      CteReference copy =
          CteReference.fresh(
              new InnerJoin(join.inputs(), Junction.and(concat(conjuncts, List.of(branch)))),
              "branch",
              outputs);
      inputs.add(PushDownFilters.apply(InlineSharedSubplans.copyFor(copy)));
      sources.add(copy.outputs());
      conjuncts.add(new Comparison(Comparison.Comparator.DISTINCT, branch, Literal.TRUE));
    }
    return SetOperation.unionAll(inputs, sources, outputs);
  }
}
