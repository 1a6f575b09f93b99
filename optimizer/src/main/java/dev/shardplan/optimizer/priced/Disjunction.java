package dev.shardplan.optimizer.priced;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.NormalForms;
import dev.shardplan.algebra.logical.LogicalNode;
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

  /** The whole condition, with one branch in place of the OR. */
  Expression with(Expression branch) {
    return Junction.and(concat(others, List.of(branch)));
  }
}
