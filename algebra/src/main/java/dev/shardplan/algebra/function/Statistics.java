package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.expression.AggregateFunction.Trait.ORDER_SENSITIVE;
import static dev.shardplan.algebra.expression.AggregateFunction.Trait.SPLITS_INTO_STATES;
import static dev.shardplan.algebra.expression.Signature.Parameter.DECIMAL;
import static dev.shardplan.algebra.expression.Signature.Parameter.DOUBLE;
import static dev.shardplan.algebra.expression.Signature.Parameter.INTEGER;
import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.AggregateFunction.Accumulator;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.FunctionDefinition;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.type.Type;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Variances, covariances and regression. Those of exact numbers come from exact sums, and those of
 * doubles from {@link Moments}.
 */
final class Statistics {
  private static final ImmutableList<Spread> SPREADS =
      ImmutableList.of(
          new Spread("var_pop", 0, false),
          new Spread("var_samp", 1, false),
          new Spread("variance", 1, false),
          new Spread("stddev_pop", 0, true),
          new Spread("stddev_samp", 1, true),
          new Spread("stddev", 1, true));

  private static final ImmutableList<Statistic> OF_DOUBLES =
      concat(
          mapAll(
              SPREADS,
              spread -> Statistic.of(spread.name, Signature.of(Type.DOUBLE, DOUBLE), spread::of)),
          List.of(
              ofPairs("covar_pop", m -> m.xy() / m.count()),
              ofPairs("covar_samp", m -> m.count() < 2 ? null : m.xy() / (m.count() - 1)),
              ofPairs(
                  "corr",
                  m -> m.xx() == 0 || m.yy() == 0 ? null : m.xy() / Math.sqrt(m.xx() * m.yy())),
              ofPairs("regr_slope", m -> m.xx() == 0 ? null : m.xy() / m.xx()),
              ofPairs(
                  "regr_intercept",
                  m -> m.xx() == 0 ? null : (m.sumY() - m.sumX() * m.xy() / m.xx()) / m.count()),
              ofPairs(
                  "regr_r2",
                  m ->
                      m.xx() == 0
                          ? null
                          : (Double) (m.yy() == 0 ? 1 : m.xy() * m.xy() / (m.xx() * m.yy())))));

  /** An aggregate of doubles, and the function that finishes it from merged moments. */
  private record Statistic(AggregateFunction aggregate, ScalarFunction finish) {
    static Statistic of(
        String name, Signature signature, Function<Moments, @Nullable Double> formula) {
      ScalarFunction finish =
          new ScalarFunction(
              name + "_of_moments",
              Signature.ofTypes(Type.DOUBLE, Type.arrayOf(Type.DOUBLE)),
              in -> formula.apply(Moments.read(in.array(0))));
      return new Statistic(
          new AggregateFunction(
                  name,
                  signature,
                  () -> Moments.whole(formula),
                  ORDER_SENSITIVE,
                  SPLITS_INTO_STATES)
              .decomposedBy(
                  (arguments, parts) ->
                      new Call(finish, List.of(Moments.merged(arguments, parts)))),
          finish);
    }
  }

  /** A variance or its root; a sample loses one degree of freedom. */
  private record Spread(String name, int lost, boolean isRoot) {
    @Nullable BigDecimal of(long count, BigDecimal sum, BigDecimal squares) {
      if (count <= lost) {
        return null;
      }
      BigDecimal rows = BigDecimal.valueOf(count);
      BigDecimal deviation = rows.multiply(squares).subtract(sum.multiply(sum));
      if (deviation.signum() <= 0) {
        return BigDecimal.ZERO;
      }
      BigDecimal variance =
          Arithmetic.divide(deviation, rows.multiply(BigDecimal.valueOf(count - lost)));
      return isRoot ? DecimalMath.sqrt(variance, variance.scale()) : variance;
    }

    @Nullable Double of(Moments moments) {
      if (moments.count() <= lost) {
        return null;
      }
      double variance = moments.yy() / (moments.count() - lost);
      return isRoot ? Math.sqrt(variance) : variance;
    }
  }

  private Statistics() {}

  static List<FunctionDefinition> all() {
    List<FunctionDefinition> all = new ArrayList<>();
    SPREADS.forEach(spread -> all.addAll(exact(spread)));
    OF_DOUBLES.forEach(statistic -> all.add(statistic.aggregate));
    return all;
  }

  /** What the aggregates of doubles are split into. */
  static List<FunctionDefinition> phases() {
    return concat(Moments.phases(), mapAll(OF_DOUBLES, Statistic::finish));
  }

  /** The aggregate, and the function that finishes it from a count, a sum and a sum of squares. */
  private static List<FunctionDefinition> exact(Spread spread) {
    ScalarFunction finish =
        Definitions.total(
            spread.name + "_of_sums",
            Signature.of(Type.DECIMAL, INTEGER, DECIMAL, DECIMAL),
            in -> spread.of(in.integer(0), in.decimal(1), in.decimal(2)));
    AggregateFunction aggregate =
        new AggregateFunction(
                spread.name, Signature.of(Type.DECIMAL, DECIMAL), () -> new Sums(spread))
            .decomposedBy(
                (arguments, parts) -> {
                  Expression value = Typing.convert(arguments.get(0), Type.DECIMAL);
                  Expression square =
                      new Call(
                          (ScalarFunction)
                              Functions.standard().resolve("*", List.of(value, value)).function(),
                          List.of(value, value));
                  return new Call(
                      finish,
                      List.of(
                          parts.merged(Aggregates.COUNT_VALUES, arguments, Aggregates.SUM_COUNTS),
                          parts.merged(
                              Aggregates.SUM_DECIMALS, List.of(value), Aggregates.SUM_DECIMALS),
                          parts.merged(
                              Aggregates.SUM_DECIMALS, List.of(square), Aggregates.SUM_DECIMALS)));
                });
    return List.of(aggregate, finish);
  }

  private static Statistic ofPairs(String name, Function<Moments, @Nullable Double> formula) {
    return Statistic.of(name, Signature.of(Type.DOUBLE, DOUBLE, DOUBLE), formula);
  }

  private static final class Sums implements Accumulator {
    private final Spread spread;
    private long count;
    private BigDecimal sum = BigDecimal.ZERO;
    private BigDecimal squares = BigDecimal.ZERO;

    Sums(Spread spread) {
      this.spread = spread;
    }

    @Override
    public void add(Arguments in) {
      count++;
      sum = sum.add(in.decimal(0));
      squares = squares.add(in.decimal(0).pow(2));
    }

    @Override
    public @Nullable Object result() {
      return spread.of(count, sum, squares);
    }
  }
}
