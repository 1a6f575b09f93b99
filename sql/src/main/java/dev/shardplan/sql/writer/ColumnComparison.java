package dev.shardplan.sql.writer;

import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Comparison.Comparator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.InList;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A column against constants of its own type, of which there are several only for IN. */
record ColumnComparison(Column column, Comparator comparator, List<Object> values) {
  static Optional<ColumnComparison> of(Expression condition) {
    if (condition instanceof InList list) {
      return of(list.operand(), Comparator.EQ, list.items());
    }
    if (!(condition instanceof Comparison comparison) || comparison.comparator().isNullSafe()) {
      return Optional.empty();
    }
    List<Expression> sides = comparison.operands();
    return of(sides.get(0), comparison.comparator(), sides.subList(1, 2))
        .or(() -> of(sides.get(1), comparison.comparator().mirrored(), sides.subList(0, 1)));
  }

  private static Optional<ColumnComparison> of(
      Expression side, Comparator comparator, List<? extends Expression> others) {
    List<Object> values = new ArrayList<>();
    Type type = side.type().unlimited();
    for (Expression other : others) {
      if (other instanceof Literal literal
          && literal.value() != null
          && literal.type().fitsIn(type)) {
        values.add(literal.value());
      }
    }
    return side instanceof Column column && values.size() == others.size() && !values.isEmpty()
        ? Optional.of(new ColumnComparison(column, comparator, values))
        : Optional.empty();
  }
}
