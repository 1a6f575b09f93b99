package dev.shardplan.embedded;

import static dev.shardplan.algebra.internal.Immutables.concat;

import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.AggregateFunction.Accumulator;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Passes to an aggregate the rows that count: those that pass its filter, if not NULL. */
final class AggregateFeed {
  private final AggregateFunction function;
  private final Predicate<@Nullable Object[]> filter;
  private final UnaryOperator<@Nullable Object[]> arguments;
  private final List<Expression> operands;
  private final boolean skipsNull;

  /**
   * @param extras values to pass after the arguments, for an accumulator that sorts by them
   */
  AggregateFeed(
      AggregateFunction function,
      List<Expression> arguments,
      List<Column> extras,
      Expression filter,
      Layout input) {
    this.function = function;
    this.filter = input.condition(filter);
    this.arguments = input.computing(concat(arguments, extras));
    this.operands = arguments;
    this.skipsNull = !arguments.isEmpty() && !function.has(AggregateFunction.Trait.SEES_NULLS);
  }

  Accumulator start() {
    return function.accumulators().get();
  }

  void add(Accumulator accumulator, @Nullable Object[] row) {
    if (filter.test(row)) {
      @Nullable Object[] values = arguments.apply(row);
      if (!skipsNull || values[0] != null) {
        try {
          accumulator.add(new Arguments(values, operands));
        } catch (ArithmeticException e) {
          throw outOfRange();
        }
      }
    }
  }

  @Nullable Object result(Accumulator accumulator) {
    try {
      return accumulator.result();
    } catch (ArithmeticException e) {
      throw outOfRange();
    }
  }

  private EvaluationException outOfRange() {
    return new EvaluationException("the result of " + function + " is out of range");
  }
}
