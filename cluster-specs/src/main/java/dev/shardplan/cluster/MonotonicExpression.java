package dev.shardplan.cluster;

import static dev.shardplan.algebra.internal.Immutables.keepIf;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Cast;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Monotony;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A column under casts and calls that keep order, such as {@code date_trunc('day', ts) + interval
 * '1 hour'}. Its values in a range of the column lie between those at the range's ends.
 */
record MonotonicExpression(Column column, ImmutableList<MonotonicExpression.Step> steps) {
  /** One cast or call, on a row that holds only its argument. */
  record Step(Monotony monotony, Evaluator evaluator, boolean mayGetNaN) {
    Extent.Range apply(Extent.Range range) {
      Object low = moved(range.low(), false);
      Object high = moved(range.high(), true);
      boolean startsAgain =
          monotony.within() != null
              && (low == null || high == null || !monotony.within().test(low, high));
      // NaN is above all numbers, and stays there when they are turned round.
      boolean turnsNaN =
          !monotony.rises()
              && mayGetNaN
              && (high == null || Double.isNaN(((Number) high).doubleValue()));
      if (startsAgain || turnsNaN) {
        return Extent.ALL;
      }
      return new Extent.Range(
          at(monotony.rises() ? low : high),
          at(monotony.rises() ? high : low),
          false,
          range.hasNull());
    }

    private @Nullable Object moved(@Nullable Object bound, boolean isUpper) {
      return bound == null ? null : monotony.margin().beyond(bound, isUpper);
    }

    private @Nullable Object at(@Nullable Object bound) {
      try {
        return bound == null ? null : evaluator.evaluate(new Object[] {bound});
      } catch (EvaluationException e) {
        // The values before the bound need not fail.
        return null;
      }
    }
  }

  static Optional<MonotonicExpression> of(Expression expression) {
    List<Step> steps = new ArrayList<>();
    Expression rest = expression;
    while (!(rest instanceof Column)) {
      List<Expression> varying = keepIf(rest.operands(), operand -> !operand.isConstant());
      Optional<Monotony> monotony =
          varying.size() == 1 ? monotonyOf(rest, varying.get(0)) : Optional.empty();
      if (monotony.isEmpty()) {
        return Optional.empty();
      }
      Type type = varying.get(0).type();
      Expression step = rest.substitute(Map.of(varying.get(0), new Column("argument", type)));
      steps.add(
          new Step(monotony.get(), Evaluator.frugal(step, argument -> 0), type.isFloatingPoint()));
      rest = varying.get(0);
    }
    return Optional.of(
        new MonotonicExpression((Column) rest, ImmutableList.copyOf(steps).reverse()));
  }

  private static Optional<Monotony> monotonyOf(Expression expression, Expression varying) {
    if (!(expression instanceof Call call)) {
      return expression instanceof Cast cast ? cast.monotony() : Optional.empty();
    }
    List<Expression> operands = call.operands();
    int position = operands.indexOf(varying);
    @Nullable Object[] constants = new Object[operands.size()];
    for (int i = 0; i < constants.length; i++) {
      constants[i] = Evaluator.constant(operands.get(i)).map(Literal::value).orElse(null);
      if (constants[i] == null && i != position) {
        return Optional.empty();
      }
    }
    return call.function().monotonyIn(position, new Arguments(constants, operands));
  }

  /** What holds all its values while the column is in a range. */
  Extent.Range over(Extent.Range ofColumn) {
    Extent.Range range = ofColumn;
    for (Step step : steps) {
      range = step.apply(range);
    }
    return range;
  }
}
