package dev.shardplan.optimizer.priced;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.NormalForms;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.optimizer.access.AccessPaths;
import dev.shardplan.optimizer.normalize.Predicates;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A join's condition that has no key, but an OR of whose branches some do.
 *
 * @param others the remaining conjuncts
 */
record Disjunction(List<Expression> others, List<Expression> branches) {
  private static final int MOST_BRANCHES = 8;
  private static final int MOST_ATOMS = 64;

  /** Each branch has a key or, as {@code a.x IS NULL} does, reads one input alone. */
  static @Nullable Disjunction in(Expression condition, List<LogicalNode> inputs) {
    List<Expression> conjuncts = Junction.conjuncts(condition);
    for (Expression either :
        keepIf(conjuncts, conjunct -> conjunct instanceof Junction && condition.isMovable())) {
      List<LogicalNode> linked = keepIf(inputs, input -> either.readsAny(input.columns()));
      Predicate<Expression> links =
          part -> keepIf(linked, input -> part.readsAny(input.columns())).size() > 1;
      Predicate<Expression> hasKey =
          part ->
              Iterables.any(
                  Junction.conjuncts(part),
                  conjunct -> Predicates.isJoinKey(conjunct, linked) && links.test(conjunct));
      List<Expression> branches =
          linked.size() < 2 || hasKey.test(condition)
              ? List.of()
              : Junction.disjuncts(NormalForms.dnf(either, MOST_ATOMS));
      if (branches.size() > 1
          && branches.size() <= MOST_BRANCHES
          && branches.stream().anyMatch(hasKey)
          && branches.stream().allMatch(hasKey.or(links.negate()))) {
        // A branch with no key goes first, so that its product need not test the others.
        return new Disjunction(
            keepIf(conjuncts, conjunct -> conjunct != either),
            concat(keepIf(branches, hasKey.negate()), keepIf(branches, hasKey)));
      }
    }
    return null;
  }

  /** The OR of a scan's filter whose branches each test an indexed column, and not all the same. */
  static @Nullable Disjunction onIndexes(LogicalNode node) {
    if (!(node instanceof Filter filter && filter.input() instanceof Scan scan)
        || ((ClusterTable) scan.table()).readableIndexes().isEmpty()
        || !filter.condition().isMovable()) {
      return null;
    }
    List<Expression> conjuncts = Junction.conjuncts(filter.condition());
    for (Expression either : conjuncts) {
      List<Expression> branches = Junction.disjuncts(either);
      if (branches.size() > 1
          && branches.size() <= MOST_BRANCHES
          && either.columns().size() > 1
          && Iterables.all(
              branches,
              branch ->
                  Iterables.any(branch.columns(), column -> AccessPaths.isIndexed(column, scan)))) {
        return new Disjunction(keepIf(conjuncts, conjunct -> conjunct != either), branches);
      }
    }
    return null;
  }

  /** The whole condition, with one branch in place of the OR. */
  Expression with(Expression branch) {
    return Junction.and(concat(others, List.of(branch)));
  }
}
