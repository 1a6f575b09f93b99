package dev.shardplan.optimizer.priced;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static java.util.Objects.requireNonNull;

import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.EquivalenceClasses;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.optimizer.normalize.PushDownFilters;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Answers a semi or anti join with a grouping from another grouping that its left input is already
 * joined to, on the same key. Each left row meets one group, which can then be asked both
 * questions.
 *
 * <pre>
 * (o JOIN (s := sum(q) by k (l))) SEMI (filter t &gt; 9 (t := sum(q) by k (l)))
 *   filter s &gt; 9 (o JOIN (s := sum(q) by k (l)))
 * </pre>
 */
final class ReuseAggregate {
  private final Join join;
  private final Aggregate asked;

  /** The equalities that hold of every row that the join keeps or matches. */
  private final List<Expression> equalities = new ArrayList<>();

  private @Nullable CommonSubplan common;

  private ReuseAggregate(Join join, Aggregate asked) {
    this.join = join;
    this.asked = asked;
  }

  static LogicalNode apply(LogicalNode node) {
    if (!(node instanceof Join join)
        || (join.kind() != JoinKind.SEMI && join.kind() != JoinKind.ANTI)
        || !(Filter.inputOf(join.right()) instanceof Aggregate asked)
        || asked.keys().isEmpty()
        || !join.condition().isMovable()
        || !Filter.conditionOf(join.right()).isMovable()) {
      return node;
    }
    ReuseAggregate rewrite = new ReuseAggregate(join, asked);
    LogicalNode left = rewrite.withFusedGrouping(join.left());
    if (left == null) {
      return node;
    }
    CommonSubplan common = requireNonNull(rewrite.common);
    // The keys are known to be equal, and a second test of them would be estimated as a filter.
    List<Expression> tests =
        keepIf(
            Junction.conjuncts(join.condition()), conjunct -> !rewrite.isKnownEquality(conjunct));
    Expression matches =
        Junction.and(
            common.secondFilter(),
            common
                .secondMapping()
                .expression(
                    Junction.and(concat(tests, List.of(Filter.conditionOf(join.right()))))));
    return PushDownFilters.apply(
        Filter.of(
            left,
            List.of(
                join.kind() == JoinKind.SEMI
                    ? matches
                    : new Comparison(Comparison.Comparator.DISTINCT, matches, Literal.TRUE))));
  }

  /** The left input with one of its groupings fused with the asked one, or null if none can be. */
  private @Nullable LogicalNode withFusedGrouping(LogicalNode node) {
    if (node instanceof InnerJoin inner) {
      equalities.addAll(Junction.conjuncts(inner.condition()));
      for (LogicalNode input : inner.inputs()) {
        LogicalNode fused = fuse(input, equalities);
        if (fused != null) {
          return inner.mapInputs(other -> other == input ? fused : other);
        }
      }
      return null;
    }
    if (!(node instanceof Join lower) || lower.kind() == JoinKind.FULL) {
      return null;
    }
    // A semi join with a whole key of its right input is an inner join, whose columns can be read.
    LogicalNode fused =
        lower.kind() == JoinKind.SEMI && lower.condition().isMovable() && lower.matchesAtMostOnce()
            ? fuse(lower.right(), Junction.conjuncts(lower.condition()))
            : null;
    if (fused != null) {
      equalities.addAll(Junction.conjuncts(lower.condition()));
      return InnerJoin.of(List.of(lower.left(), fused), List.of(lower.condition()));
    }
    LogicalNode left = withFusedGrouping(lower.left());
    return left == null ? null : lower.with(left, lower.right(), lower.condition());
  }

  private @Nullable LogicalNode fuse(LogicalNode host, List<Expression> hostEqualities) {
    CommonSubplan fused =
        Filter.inputOf(host) instanceof Aggregate grouping && Filter.conditionOf(host).isMovable()
            ? CommonSubplan.of(grouping, asked)
            : null;
    if (fused == null) {
      return null;
    }
    EquivalenceClasses<Column> equal = EquivalenceClasses.of(hostEqualities);
    for (Column key : asked.keys()) {
      List<Column> hostSide = equal.classOf(fused.secondMapping().column(key));
      if (Junction.conjuncts(join.condition()).stream()
          .map(EquivalenceClasses::equatedBy)
          .noneMatch(pair -> pair.contains(key) && !Collections.disjoint(pair, hostSide))) {
        return null;
      }
    }
    common = fused;
    return Filter.of(fused.node(), List.of(fused.firstFilter(), Filter.conditionOf(host)));
  }

  private boolean isKnownEquality(Expression conjunct) {
    List<Column> pair =
        requireNonNull(common).secondMapping().columns(EquivalenceClasses.equatedBy(conjunct));
    return !pair.isEmpty()
        && EquivalenceClasses.of(equalities).classOf(pair.get(0)).contains(pair.get(1));
  }
}
