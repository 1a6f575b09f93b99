package dev.shardplan.algebra.expression;

import static dev.shardplan.algebra.internal.Immutables.concat;

import com.google.common.collect.ImmutableList;

/**
 * One function over a window.
 *
 * @param function a {@link WindowFunction}, or an {@link AggregateFunction} of the frame's rows
 * @param filter the rows of the frame that an aggregate counts
 */
public record WindowCall(
    Column column,
    FunctionDefinition function,
    ImmutableList<Expression> arguments,
    Expression filter,
    Frame frame) {
  public ImmutableList<Expression> expressions() {
    return concat(arguments, ImmutableList.of(filter));
  }

  public WindowCall map(Mapping mapping) {
    return new WindowCall(
        mapping.column(column),
        function,
        mapping.arguments(arguments),
        mapping.expression(filter),
        frame);
  }
}
