package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.expression.AggregateFunction.Trait.ADDS_UP;
import static dev.shardplan.algebra.expression.AggregateFunction.Trait.IGNORES_DUPLICATES;
import static dev.shardplan.algebra.expression.AggregateFunction.Trait.ORDER_SENSITIVE;
import static dev.shardplan.algebra.expression.AggregateFunction.Trait.PICKS_A_VALUE;
import static dev.shardplan.algebra.expression.Signature.Parameter.ANY;
import static dev.shardplan.algebra.expression.Signature.Parameter.DECIMAL;
import static dev.shardplan.algebra.expression.Signature.Parameter.DOUBLE;
import static dev.shardplan.algebra.expression.Signature.Parameter.INTEGER;
import static dev.shardplan.algebra.expression.Signature.Parameter.ORDERED;

import com.google.common.collect.Ordering;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.AggregateFunction.Accumulator;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Cast;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.type.Interval;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Counts, sums, averages and extremes. Each splits into phases made of these same functions. */
public final class Aggregates {
  static final AggregateFunction SUM_DECIMALS =
      new AggregateFunction(
              "sum",
              Signature.of(Type.DECIMAL, DECIMAL),
              () -> new DecimalTotal((sum, count) -> sum),
              ADDS_UP)
          .mergedByItself();
  private static final AggregateFunction SUM_DOUBLES =
      new AggregateFunction(
              "sum",
              Signature.of(Type.DOUBLE, DOUBLE),
              () -> new DoubleTotal((sum, count) -> sum),
              ADDS_UP,
              ORDER_SENSITIVE)
          .mergedByItself();

  private static final AggregateFunction SUM_INTERVALS =
      new AggregateFunction(
              "sum",
              Signature.of(Type.INTERVAL, Signature.Parameter.INTERVAL),
              () -> new IntervalTotal(false))
          .mergedByItself();

  /** As in PostgreSQL, small integers add up to a bigint, and bigints to a decimal. */
  private static final AggregateFunction SUM_INTEGERS = sumOfIntegers();

  /** Adds up counts: unlike a sum it stays a bigint, and is 0 on no rows. */
  public static final AggregateFunction SUM_COUNTS =
      new AggregateFunction(
              "sum_counts", Signature.of(Type.BIGINT, INTEGER), () -> new Counter(true))
          .mergedByItself();

  /** {@code count(*)}. */
  public static final AggregateFunction COUNT_ROWS = count(Signature.of(Type.BIGINT));

  /** {@code count(x)}. */
  public static final AggregateFunction COUNT_VALUES = count(Signature.of(Type.BIGINT, ANY));

  /** {@code any_value(x)}. */
  public static final AggregateFunction ANY_VALUE =
      new AggregateFunction(
              "any_value",
              Signature.likeFirst(Signature.Parameter.COMMON),
              () -> new Extreme(Ordering.allEqual()),
              IGNORES_DUPLICATES,
              PICKS_A_VALUE,
              ORDER_SENSITIVE)
          .mergedByItself();

  /** {@code min(x)}. */
  public static final AggregateFunction MIN = extreme("min", Signature.likeFirst(ORDERED), -1);

  /** {@code max(x)}. */
  public static final AggregateFunction MAX = extreme("max", Signature.likeFirst(ORDERED), 1);

  private Aggregates() {}

  static List<AggregateFunction> all() {
    Signature truths = Signature.of(Type.BOOLEAN, Signature.Parameter.BOOLEAN);
    return List.of(
        COUNT_ROWS,
        COUNT_VALUES,
        SUM_COUNTS,
        SUM_INTEGERS,
        SUM_DECIMALS,
        SUM_DOUBLES,
        sumOfReals(),
        SUM_INTERVALS,
        MIN,
        MAX,
        extreme("bool_and", truths, -1),
        extreme("every", truths, -1),
        extreme("bool_or", truths, 1),
        ANY_VALUE,
        average(
            new AggregateFunction(
                "avg",
                Signature.of(Type.DECIMAL, DECIMAL),
                () ->
                    new DecimalTotal(
                        (sum, count) -> Arithmetic.divide(sum, BigDecimal.valueOf(count)))),
            SUM_DECIMALS,
            Arithmetic.DIVIDE_DECIMALS),
        average(
            new AggregateFunction(
                "avg",
                Signature.of(Type.DOUBLE, DOUBLE),
                () -> new DoubleTotal((sum, count) -> sum / count),
                ORDER_SENSITIVE),
            SUM_DOUBLES,
            Arithmetic.DIVIDE_DOUBLES),
        average(
            new AggregateFunction("avg", SUM_INTERVALS.signature(), () -> new IntervalTotal(true)),
            SUM_INTERVALS,
            DateFunctions.DIVIDE_INTERVALS));
  }

  private static AggregateFunction sumOfIntegers() {
    AggregateFunction sum =
        new AggregateFunction(
            "sum",
            Signature.of(Type.BIGINT, Signature.Parameter.SMALL_INTEGER),
            IntegerTotal::new,
            ADDS_UP);
    return sum.decomposedBy(
        (arguments, parts) -> new Cast(parts.merged(sum, arguments, SUM_DECIMALS), Type.BIGINT));
  }

  /** Added up as doubles and rounded once, so that the order of rows hardly shows. */
  private static AggregateFunction sumOfReals() {
    return new AggregateFunction(
            "sum",
            Signature.of(Type.REAL, Signature.Parameter.REAL),
            () -> new DoubleTotal((total, count) -> total.floatValue()),
            ORDER_SENSITIVE)
        .mergedByItself();
  }

  private static AggregateFunction count(Signature signature) {
    AggregateFunction count = new AggregateFunction("count", signature, () -> new Counter(false));
    return count.decomposedBy((arguments, parts) -> parts.merged(count, arguments, SUM_COUNTS));
  }

  /** With no rows the sum is NULL, so the division never sees a count of zero. */
  private static AggregateFunction average(
      AggregateFunction average, AggregateFunction sum, ScalarFunction divide) {
    return average.decomposedBy(
        (arguments, parts) -> {
          AggregateFunction partial =
              sum == SUM_DECIMALS && arguments.get(0).type().fitsIn(Type.INTEGER)
                  ? SUM_INTEGERS
                  : sum;
          // A plan names a function by its arguments' types, and the sum of reals is a real.
          List<Expression> summed =
              arguments.get(0).type().equals(Type.REAL)
                  ? List.of(new Cast(arguments.get(0), Type.DOUBLE))
                  : arguments;
          return new Call(
              divide,
              List.of(
                  parts.merged(partial, summed, sum),
                  parts.merged(COUNT_VALUES, arguments, SUM_COUNTS)));
        });
  }

  private static AggregateFunction extreme(String name, Signature signature, int sign) {
    return new AggregateFunction(
            name,
            signature,
            () -> new Extreme(sign > 0 ? Values.ORDER : Values.ORDER.reversed()),
            IGNORES_DUPLICATES,
            PICKS_A_VALUE)
        .mergedByItself();
  }

  private static final class Counter implements Accumulator {
    private final boolean addsCounts;
    private long count;

    Counter(boolean addsCounts) {
      this.addsCounts = addsCounts;
    }

    @Override
    public void add(Arguments in) {
      count += addsCounts ? in.integer(0) : 1;
    }

    @Override
    public Object result() {
      return count;
    }
  }

  private static final class IntegerTotal implements Accumulator {
    private long sum;
    private boolean seen;

    @Override
    public void add(Arguments in) {
      sum = Math.addExact(sum, in.integer(0));
      seen = true;
    }

    @Override
    public @Nullable Object result() {
      return seen ? sum : null;
    }
  }

  private static final class DecimalTotal implements Accumulator {
    private final BiFunction<BigDecimal, Long, BigDecimal> finish;
    private BigDecimal sum = BigDecimal.ZERO;

    /**
     * Whole numbers not yet in the sum. They are added here, without allocating, until they would
     * overflow.
     */
    private long pending;

    private long count;

    DecimalTotal(BiFunction<BigDecimal, Long, BigDecimal> finish) {
      this.finish = finish;
    }

    @Override
    public void add(Arguments in) {
      if (in.value(0) instanceof Long whole
          && ((whole ^ pending) < 0 || (whole ^ (whole + pending)) >= 0)) {
        pending += whole;
      } else {
        sum = sum.add(in.decimal(0));
      }
      count++;
    }

    @Override
    public @Nullable Object result() {
      return count == 0 ? null : finish.apply(sum.add(BigDecimal.valueOf(pending)), count);
    }
  }

  private static final class DoubleTotal implements Accumulator {
    private final BiFunction<Double, Long, Number> finish;

    /** Negative zero, the only start that changes no sum. */
    private double sum = -0.0;

    private long count;

    DoubleTotal(BiFunction<Double, Long, Number> finish) {
      this.finish = finish;
    }

    @Override
    public void add(Arguments in) {
      sum += in.real(0);
      count++;
    }

    @Override
    public @Nullable Object result() {
      return count == 0 ? null : finish.apply(sum, count);
    }
  }

  private static final class IntervalTotal implements Accumulator {
    private final boolean averages;
    private @Nullable Interval sum;
    private long count;

    IntervalTotal(boolean averages) {
      this.averages = averages;
    }

    @Override
    public void add(Arguments in) {
      sum = sum == null ? in.interval(0) : sum.plus(in.interval(0));
      count++;
    }

    @Override
    public @Nullable Object result() {
      return averages && sum != null ? sum.dividedBy((double) count) : sum;
    }
  }

  private static final class Extreme implements Accumulator {
    private final Comparator<Object> order;
    private @Nullable Object best;

    Extreme(Comparator<Object> order) {
      this.order = order;
    }

    @Override
    public void add(Arguments in) {
      if (best == null || order.compare(in.value(0), best) > 0) {
        best = in.value(0);
      }
    }

    @Override
    public @Nullable Object result() {
      return best;
    }
  }
}
