package dev.shardplan.optimizer.normalize;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.InList;
import dev.shardplan.algebra.expression.IsNull;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Not;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Conditions that follow from others, and that can be pushed where those cannot. */
final class ImpliedFilters {
  private ImpliedFilters() {}

  /**
   * What an OR over several inputs says of one: {@code (a1 AND b1) OR (a2 AND b2)} implies {@code
   * a1 OR a2}. Nothing is expanded, so the result is no larger than the predicate. TRUE if it says
   * nothing.
   */
  static Expression on(Expression predicate, Set<Column> columns) {
    if (predicate.isMovable() && predicate.readsOnly(columns)) {
      return predicate;
    }
    if (!(predicate instanceof Junction junction)) {
      return Literal.TRUE;
    }
    List<Expression> parts = mapAll(junction.operands(), operand -> on(operand, columns));
    if (junction.connective() == Junction.Connective.AND) {
      return Junction.and(parts);
    }
    return parts.contains(Literal.TRUE)
        ? Literal.TRUE
        : FactorDisjunction.apply(ImmutableSet.copyOf(parts).asList());
  }

  static Column boundColumn(Expression bound) {
    return (Column) bound.operands().get(0);
  }

  /** The bound on another column, with the conversions that its type needs. */
  static Expression moved(Expression bound, Column other) {
    if (other.type().equals(boundColumn(bound).type())) {
      return bound.substitute(Map.of(boundColumn(bound), other));
    }
    return bound instanceof Comparison comparison
        ? Typing.compare(comparison.comparator(), other, comparison.right())
        : Predicates.in(other, ((InList) bound).items());
  }

  /**
   * An equal test that cannot overflow, because its integer arithmetic is done on decimals. That
   * removes an error, and lets {@code a.x + 1 > 5} move below a join.
   */
  static Expression withoutOverflow(Expression predicate) {
    if (!predicate.canFail()) {
      return predicate;
    }
    if (predicate instanceof Junction || predicate instanceof Not) {
      return predicate.mapOperands(ImpliedFilters::withoutOverflow);
    }
    // A decimal would have to be converted to meet a double, which an integer need not be.
    boolean isExact =
        !Iterables.any(predicate.operands(), ImpliedFilters::isFloatingPoint)
            && !(predicate instanceof InList list
                && Iterables.any(list.items(), ImpliedFilters::isFloatingPoint));

    return isExact
            && (predicate instanceof Comparison
                || predicate instanceof InList
                || predicate instanceof IsNull)
        ? predicate.mapOperands(ImpliedFilters::widened)
        : predicate;
  }

  private static boolean isFloatingPoint(Expression expression) {
    return expression.type().isFloatingPoint();
  }

  private static Expression widened(Expression number) {
    if (!(number instanceof Call call) || call.function().withoutOverflow().isEmpty()) {
      return number;
    }
    List<Expression> operands = new ArrayList<>(mapAll(call.operands(), ImpliedFilters::widened));
    operands.set(0, Typing.convert(operands.get(0), Type.DECIMAL));
    return new Call(call.function().withoutOverflow().orElseThrow(), operands);
  }
}
