package dev.shardplan.sql.writer;

import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Comparison.Comparator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.InList;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Typing;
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

  /** The column of a condition that will be such a comparison once its parameters have values. */
  static Optional<Column> awaitingValues(Expression condition) {
    List<Expression> sides = List.of();
    if (condition instanceof Call call && Typing.isEqualToAny(call)) {
      sides = call.operands().subList(1, 3);
    } else if (condition instanceof Comparison test && !test.comparator().isNullSafe()) {
      sides = test.left().isConstant() ? test.operands().reverse() : test.operands();
    }
    return !sides.isEmpty()
            && sides.get(0) instanceof Column column
            && sides.get(1).isConstant()
            && !sides.get(1).isVolatile()
        ? Optional.of(column)
        : Optional.empty();
  }

  static Comparator comparatorOf(Expression condition) {
    return condition instanceof Comparison test ? test.comparator() : Comparator.EQ;
  }
}
