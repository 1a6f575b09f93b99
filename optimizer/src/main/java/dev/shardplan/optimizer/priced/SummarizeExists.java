package dev.shardplan.optimizer.priced;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.function.Aggregates;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.optimizer.rule.RuleContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Answers a semi, anti or mark join from one row for each key of its right input.
 *
 * <pre>
 * a SEMI b ON a.k = b.k AND b.x &lt;&gt; a.x   a SEMI (lo := min(x), hi := max(x) by k (b))
 *                                            ON a.k = b.k AND (lo &lt;&gt; a.x OR hi &lt;&gt; a.x)
 * </pre>
 *
 * <p>With two such comparisons this would be wrong, as two different rows could satisfy them.
 */
final class SummarizeExists {
  private static final double MOST_GROUPS_PER_ROW = 0.75;

  private SummarizeExists() {}

  static LogicalNode apply(LogicalNode node, RuleContext context) {
    if (!(node instanceof Join join)
        || join.kind().keepsRight()
        || !join.test().equals(Literal.TRUE)
        || !join.condition().isMovable()) {
      return node;
    }
    Set<Column> right = join.right().columns();
    List<Column> keys = new ArrayList<>();
    List<AggregateCall> extremes = new ArrayList<>();
    List<Expression> conjuncts = new ArrayList<>();
    for (Expression conjunct : Junction.conjuncts(join.condition())) {
      Comparison test =
          conjunct instanceof Comparison comparison
              ? (comparison.right().readsAny(right) ? comparison.mirrored() : comparison)
              : null;
      if (!conjunct.readsAny(right)) {
        conjuncts.add(conjunct);
      } else if (test == null || !test.left().readsOnly(right) || test.right().readsAny(right)) {
        return node;
      } else if (test.isEquality() && test.left() instanceof Column column) {
        keys.add(column);
        conjuncts.add(conjunct);
      } else if (extremes.isEmpty()
          && !test.isEquality()
          && !test.comparator().isNullSafe()
          && test.left().type().isOrdered()) {
        extremes.addAll(extremesFor(test));
        conjuncts.add(onExtremes(test, extremes));
      } else {
        return node;
      }
    }
    // With no key there is a row even for no input, but its extremes are NULL and pass no test.
    return (!keys.isEmpty() || !extremes.isEmpty()) && shrinks(join.right(), keys, context)
        ? join.with(
            join.left(), new Aggregate(join.right(), keys, extremes), Junction.and(conjuncts))
        : node;
  }

  static boolean shrinks(LogicalNode rows, List<Column> keys, RuleContext context) {
    return context
        .estimateOf(rows)
        .filter(all -> all.groups(keys) < all.rows() * MOST_GROUPS_PER_ROW)
        .isPresent();
  }

  /** Those of the test's left side. */
  static List<AggregateCall> extremesFor(Comparison test) {
    return mapAll(
        decidingExtremes(test.comparator()),
        extreme -> AggregateCall.of(extreme, List.of(test.left())));
  }

  static Expression onExtremes(Comparison test, List<AggregateCall> extremes) {
    return Junction.or(
        mapAll(
            extremes,
            extreme -> new Comparison(test.comparator(), extreme.column(), test.right())));
  }

  private static List<AggregateFunction> decidingExtremes(Comparison.Comparator comparator) {
    return switch (comparator) {
      case LT, LTE -> List.of(Aggregates.MIN);
      case GT, GTE -> List.of(Aggregates.MAX);
      default -> List.of(Aggregates.MIN, Aggregates.MAX);
    };
  }
}
