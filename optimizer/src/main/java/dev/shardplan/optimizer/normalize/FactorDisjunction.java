package dev.shardplan.optimizer.normalize;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.InList;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Shortens an OR, so that more of it can be pushed down or used as a join key.
 *
 * <pre>
 * (k AND a) OR (k AND b)   k AND (a OR b)
 * x = 1 OR x IN (2, 3)     x IN (1, 2, 3)
 * </pre>
 */
final class FactorDisjunction {
  private FactorDisjunction() {}

  static Expression apply(List<Expression> disjuncts) {
    if (disjuncts.size() < 2) {
      return Junction.or(disjuncts);
    }
    Set<Expression> common =
        new LinkedHashSet<>(keepIf(Junction.conjuncts(disjuncts.get(0)), Expression::isMovable));
    for (Expression disjunct : disjuncts) {
      if (!common.isEmpty()) {
        common.retainAll(
            disjunct.isVolatile() ? Set.of() : new HashSet<>(Junction.conjuncts(disjunct)));
      }
    }
    if (common.isEmpty()) {
      return mergeEqualities(disjuncts);
    }
    List<Expression> rests =
        mapAll(
            disjuncts,
            disjunct ->
                Junction.and(
                    keepIf(Junction.conjuncts(disjunct), conjunct -> !common.contains(conjunct))));
    return Junction.and(
        rests.contains(Literal.TRUE) ? common : concat(common, List.of(mergeEqualities(rests))));
  }

  private static Expression mergeEqualities(List<Expression> disjuncts) {
    Map<Expression, List<Literal>> values = new HashMap<>();
    List<Expression> kept = new ArrayList<>();
    for (Expression disjunct : disjuncts) {
      List<Literal> items = itemsOf(disjunct);
      if (items.isEmpty() || !values.containsKey(disjunct.operands().get(0))) {
        kept.add(disjunct);
      }
      if (!items.isEmpty()) {
        values
            .computeIfAbsent(disjunct.operands().get(0), unused -> new ArrayList<>())
            .addAll(items);
      }
    }
    return Junction.or(
        mapAll(
            kept,
            disjunct -> {
              List<Literal> items =
                  itemsOf(disjunct).isEmpty()
                      ? List.of()
                      : requireNonNull(values.get(disjunct.operands().get(0)));
              return items.size() > 1 ? Predicates.in(disjunct.operands().get(0), items) : disjunct;
            }));
  }

  /**
   * The constants that the test compares its first operand with, if that is all that it does. A
   * whole number's test against a double stays apart, as it would round the decimals in a list.
   */
  private static List<Literal> itemsOf(Expression test) {
    List<Literal> items = List.of();
    if (test instanceof InList list) {
      items = list.items();
    } else if (test instanceof Comparison equality
        && equality.comparator() == Comparison.Comparator.EQ
        && equality.right() instanceof Literal value
        && !value.isNull()) {
      items = List.of(value);
    }
    return test.isMovable()
            && Iterables.all(
                items,
                item ->
                    !item.type().isFloatingPoint()
                        || test.operands().get(0).type().isFloatingPoint())
        ? items
        : List.of();
  }
}
