package dev.shardplan.optimizer.normalize;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;

import com.google.common.base.Suppliers;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.logical.CteReference;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Subplans;
import dev.shardplan.optimizer.rule.RuleContext;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Removes every join whose right input reads the left row. Most yield to {@link PullUpCorrelation},
 * which is tried from the innermost out. The rest go to {@link PushDownDomain}, from the outermost
 * in, so that the left input which it shares never reads an enclosing row itself. So does a guarded
 * subquery that can fail, whose left input {@link GateSubquery} shares.
 */
final class UnnestSubqueries {
  private final Map<LogicalNode, LogicalNode> shared = new HashMap<>();
  private final Supplier<Set<LogicalNode>> copiable;
  private final boolean hasTemps;

  private UnnestSubqueries(LogicalNode root, boolean hasTemps) {
    this.copiable = Suppliers.memoize(() -> InlineSharedSubplans.copiable(root));
    this.hasTemps = hasTemps;
  }

  static LogicalNode apply(LogicalNode root, RuleContext context) {
    if (!Iterables.any(
        Subplans.nodes(root),
        node ->
            node instanceof Join join
                && (join.isDependent() || GuardedKeys.guardOf(join) != null))) {
      return root;
    }
    LogicalNode pulled =
        Subplans.rewrite(
            InlineSharedSubplans.inlineCorrelated(root),
            node ->
                GateSubquery.appliesTo(node)
                    ? node
                    : GuardedKeys.apply(PullUpCorrelation.apply(node)));
    return Subplans.ifChanged(
        root, new UnnestSubqueries(pulled, context.hasTemps()).unnest(pulled));
  }

  private LogicalNode unnest(LogicalNode node) {
    if (node instanceof CteReference) {
      if (!shared.containsKey(node.input())) {
        shared.put(node.input(), unnest(node.input()));
      }
      return node.withInputs(List.of(shared.get(node.input())));
    }
    LogicalNode pulled = GuardedKeys.apply(PullUpCorrelation.apply(gated(filteredFirst(node))));
    return (pulled instanceof Join join && join.isDependent() ? PushDownDomain.apply(join) : pulled)
        .mapInputs(this::unnest);
  }

  /**
   * A filter's tests of a subquery's left rows go before it. Once the domain is taken from those
   * rows, no filter above the join can make it smaller.
   */
  private static LogicalNode filteredFirst(LogicalNode node) {
    if (!(node instanceof Filter filter) || !standsOnSubquery(filter.input())) {
      return node;
    }
    LogicalNode below = filter.input();
    LogicalNode left = below.inputs().get(0);
    List<Expression> conjuncts = Junction.conjuncts(filter.condition());
    List<Expression> first =
        keepIf(conjuncts, conjunct -> conjunct.isMovable() && conjunct.readsOnly(left.columns()));
    return first.isEmpty()
        ? node
        : Filter.of(
            below.withInputs(
                concat(
                    List.of(filteredFirst(Filter.of(left, first))),
                    below.inputs().subList(1, below.inputs().size()))),
            keepIf(conjuncts, conjunct -> !first.contains(conjunct)));
  }

  private static boolean standsOnSubquery(LogicalNode node) {
    if (node instanceof Join join) {
      return join.kind() != JoinKind.FULL && (join.isDependent() || standsOnSubquery(join.left()));
    }
    return (node instanceof Project || node instanceof Filter)
        && !node.isVolatile()
        && standsOnSubquery(node.input());
  }

  /** Left rows that cannot be read twice get no gate, which would leave the query with no plan. */
  private LogicalNode gated(LogicalNode node) {
    return GateSubquery.appliesTo(node) && (hasTemps || Subplans.isRepeatable(node.input()))
        ? GateSubquery.apply((Join) node, subplan -> copiable.get().contains(subplan))
        : node;
  }
}
