package dev.shardplan.sql.writer;

import static dev.shardplan.algebra.internal.Immutables.concat;

import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Comparison.Comparator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import java.util.List;
import java.util.Optional;

/**
 * A comparison of two rows, as in {@code (at, id) < (5, 7)}, found again in the ANDs and ORs that
 * it was bound to. Those are TRUE for the same rows, but let an index skip only by the first
 * column.
 *
 * @param parts each compares a column with a constant, in the direction of the last
 */
record KeysetComparison(List<Comparison> parts) {
  Comparator comparator() {
    return parts.get(parts.size() - 1).comparator();
  }

  /** The row comparison that two conjuncts make, as {@code a <= x AND (a < x OR rest)}. */
  static Optional<KeysetComparison> of(Expression bound, Expression choice) {
    return lead(choice)
        .filter(lead -> isLike(bound, lead, orEqual(lead.comparator())))
        .flatMap(lead -> after(lead, ((Junction) choice).operands().get(1)));
  }

  /** The row comparison of {@code a < x OR (a = x AND rest)}. */
  static Optional<KeysetComparison> of(Expression choice) {
    return lead(choice)
        .flatMap(
            lead -> {
              List<Expression> tie = Junction.conjuncts(((Junction) choice).operands().get(1));
              return tie.size() > 1 && isLike(tie.get(0), lead, Comparator.EQ)
                  ? after(lead, Junction.and(tie.subList(1, tie.size())))
                  : Optional.empty();
            });
  }

  private static Optional<Comparison> lead(Expression choice) {
    List<Expression> branches = Junction.disjuncts(choice);
    return branches.size() == 2
        ? columnFirst(branches.get(0))
            .filter(
                test -> test.comparator() == Comparator.LT || test.comparator() == Comparator.GT)
        : Optional.empty();
  }

  private static Optional<KeysetComparison> after(Comparison lead, Expression rest) {
    List<Expression> conjuncts = Junction.conjuncts(rest);
    return (conjuncts.size() == 2
            ? of(conjuncts.get(0), conjuncts.get(1))
            : columnFirst(rest).map(last -> new KeysetComparison(List.of(last))).or(() -> of(rest)))
        .filter(others -> orEqual(others.comparator()) == orEqual(lead.comparator()))
        .map(others -> new KeysetComparison(concat(List.of(lead), others.parts)));
  }

  private static boolean isLike(Expression condition, Comparison lead, Comparator comparator) {
    return columnFirst(condition)
        .filter(test -> test.comparator() == comparator && test.operands().equals(lead.operands()))
        .isPresent();
  }

  private static Optional<Comparison> columnFirst(Expression condition) {
    if (!(condition instanceof Comparison written) || !written.isMovable()) {
      return Optional.empty();
    }
    Comparison test = written.left().isConstant() ? written.mirrored() : written;
    return test.left() instanceof Column && test.right().isConstant()
        ? Optional.of(test)
        : Optional.empty();
  }

  private static Comparator orEqual(Comparator comparator) {
    return comparator == Comparator.LT
        ? Comparator.LTE
        : comparator == Comparator.GT ? Comparator.GTE : comparator;
  }
}
