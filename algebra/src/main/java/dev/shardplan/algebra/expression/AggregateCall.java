package dev.shardplan.algebra.expression;

import com.google.common.collect.ImmutableList;
import java.util.List;

/**
 * One aggregate of a grouping.
 *
 * @param filter the rows that count; arguments are evaluated on these alone
 * @param order the order in which the function sees the rows, if that matters
 */
public record AggregateCall(
    Column column,
    AggregateFunction function,
    ImmutableList<Expression> arguments,
    boolean distinct,
    Expression filter,
    ImmutableList<SortKey> order) {
  /** A plain call with a new column for its result. */
  public static AggregateCall of(AggregateFunction function, List<? extends Expression> arguments) {
    Column column = new Column(function.name(), function.signature().resultType(arguments));
    return new AggregateCall(
        column, function, ImmutableList.copyOf(arguments), false, Literal.TRUE, ImmutableList.of());
  }

  public AggregateCall into(Column other) {
    return new AggregateCall(other, function, arguments, distinct, filter, order);
  }

  public AggregateCall filteredBy(Expression other) {
    return new AggregateCall(column, function, arguments, distinct, other, order);
  }

  /** Whether the other call computes the same value. */
  public boolean sameAs(AggregateCall other) {
    return function == other.function
        && distinct == other.distinct
        && arguments.equals(other.arguments)
        && filter.equals(other.filter)
        && order.equals(other.order)
        && expressions().stream().noneMatch(Expression::isVolatile);
  }

  /** Whether it can be computed on parts of a group and merged. */
  public boolean isDecomposable() {
    return function.decomposition() != null && !distinct && order.isEmpty();
  }

  /** All that it evaluates on an input row. */
  public ImmutableList<Expression> expressions() {
    return filter == Literal.TRUE && order.isEmpty()
        ? arguments
        : ImmutableList.<Expression>builder()
            .addAll(arguments)
            .add(filter)
            .addAll(SortKey.columnsOf(order))
            .build();
  }

  public AggregateCall map(Mapping mapping) {
    return new AggregateCall(
        mapping.column(column),
        function,
        mapping.arguments(arguments),
        distinct,
        mapping.expression(filter),
        mapping.order(order));
  }
}
