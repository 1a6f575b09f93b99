package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.expression.Signature.Parameter.DECIMAL;
import static dev.shardplan.algebra.expression.Signature.Parameter.DOUBLE;
import static dev.shardplan.algebra.expression.Signature.Parameter.INTEGER;
import static dev.shardplan.algebra.expression.Signature.Parameter.REAL;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.primitives.Ints;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Monotony;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.function.LongBinaryOperator;
import java.util.function.UnaryOperator;

/** Operators on numbers. Integers overflow with an error; decimals have no limit. */
public final class Arithmetic {
  static final ScalarFunction DIVIDE_DECIMALS =
      division(
              "/",
              Signature.of(Type.DECIMAL, DECIMAL, DECIMAL),
              in -> divide(in.decimal(0), in.decimal(1)))
          .monotonic(Monotonies::decimalQuotient);
  static final ScalarFunction DIVIDE_DOUBLES =
      division("/", Signature.of(Type.DOUBLE, DOUBLE, DOUBLE), in -> in.real(0) / in.real(1))
          .monotonic(Monotonies::quotient);

  /** A double has the digits to give the same as arithmetic on reals once it is rounded to one. */
  private static final Signature ON_REALS = Signature.of(Type.REAL, REAL, REAL);

  private static final int QUOTIENT_DIGITS = 16;
  private static final int DIGITS_PER_GROUP = 4;

  private Arithmetic() {}

  static List<ScalarFunction> all() {
    List<ScalarFunction> all = new ArrayList<>();
    all.addAll(exact("+", Monotonies::sum, Math::addExact, BigDecimal::add, Double::sum));
    all.addAll(
        exact(
            "-",
            Monotonies::difference,
            Math::subtractExact,
            BigDecimal::subtract,
            (a, b) -> a - b));
    all.addAll(
        exact(
            "*", Monotonies::product, Math::multiplyExact, BigDecimal::multiply, (a, b) -> a * b));
    all.addAll(unary("-", Monotonies::negation, Math::negateExact, BigDecimal::negate, a -> -a));
    all.addAll(
        mapAll(
            unary("+", Monotonies::first, a -> a, a -> a, a -> a), ScalarFunction::neverFailing));
    all.addAll(unary("abs", (varying, in) -> null, Math::absExact, BigDecimal::abs, Math::abs));
    all.add(
        division(
                "/",
                integers(),
                in ->
                    in.integer(1) == -1
                        ? Math.negateExact(in.integer(0))
                        : in.integer(0) / in.integer(1))
            .monotonic(Monotonies::quotient));
    all.add(DIVIDE_DECIMALS);
    all.add(DIVIDE_DOUBLES);
    all.add(
        division("/", ON_REALS, in -> (float) (in.real(0) / in.real(1)))
            .monotonic(Monotonies::quotient));
    for (String name : List.of("%", "mod")) {
      all.add(division(name, integers(), in -> in.integer(0) % in.integer(1)));
      all.add(
          division(
              name,
              Signature.of(Type.DECIMAL, DECIMAL, DECIMAL),
              in -> remainder(in.decimal(0), in.decimal(1))));
    }
    all.add(
        new ScalarFunction(
                "random", Signature.of(Type.DOUBLE), in -> ThreadLocalRandom.current().nextDouble())
            .neverFailing()
            .asVolatile());
    return all;
  }

  private static Signature integers() {
    return Signature.of(
        types -> types.get(0).commonWith(types.get(1)).orElseThrow(), INTEGER, INTEGER);
  }

  private static List<ScalarFunction> exact(
      String name,
      Monotony.Rule order,
      LongBinaryOperator onIntegers,
      BinaryOperator<BigDecimal> onDecimals,
      DoubleBinaryOperator onDoubles) {
    ScalarFunction decimals =
        new ScalarFunction(
                name,
                Signature.of(Type.DECIMAL, DECIMAL, DECIMAL),
                in -> onDecimals.apply(in.decimal(0), in.decimal(1)))
            .neverFailing()
            .monotonic(order);
    return List.of(
        new ScalarFunction(
                name, integers(), in -> onIntegers.applyAsLong(in.integer(0), in.integer(1)))
            .overflowingInto(decimals)
            .monotonic(order),
        decimals,
        new ScalarFunction(
                name,
                Signature.of(Type.DOUBLE, DOUBLE, DOUBLE),
                in -> onDoubles.applyAsDouble(in.real(0), in.real(1)))
            .neverFailing()
            .monotonic(order),
        Definitions.total(
                name, ON_REALS, in -> (float) onDoubles.applyAsDouble(in.real(0), in.real(1)))
            .monotonic(order));
  }

  private static List<ScalarFunction> unary(
      String name,
      Monotony.Rule order,
      UnaryOperator<Long> onIntegers,
      UnaryOperator<BigDecimal> onDecimals,
      UnaryOperator<Double> onDoubles) {
    ScalarFunction decimals =
        new ScalarFunction(
                name, Signature.of(Type.DECIMAL, DECIMAL), in -> onDecimals.apply(in.decimal(0)))
            .neverFailing()
            .monotonic(order);
    return List.of(
        new ScalarFunction(
                name, Signature.likeFirst(INTEGER), in -> onIntegers.apply(in.integer(0)))
            .overflowingInto(decimals)
            .monotonic(order),
        decimals,
        new ScalarFunction(
                name, Signature.of(Type.DOUBLE, DOUBLE), in -> onDoubles.apply(in.real(0)))
            .neverFailing()
            .monotonic(order),
        Definitions.total(
                name, Signature.of(Type.REAL, REAL), in -> onDoubles.apply(in.real(0)).floatValue())
            .monotonic(order));
  }

  /** Only a constant divisor is safe, and not -1, by which the least integer overflows. */
  static ScalarFunction division(String name, Signature signature, ScalarFunction.Body body) {
    return new ScalarFunction(
            name,
            signature,
            in -> {
              if (Values.equal(in.value(1), 0L)) {
                throw new EvaluationException("division by zero");
              }
              return body.apply(in);
            })
        .failingOnly(
            arguments ->
                !(arguments.get(1) instanceof Literal divisor
                    && divisor.value() instanceof Number number
                    && !Values.equal(number, 0L)
                    && !Values.equal(number, -1L)));
  }

  private static BigDecimal remainder(BigDecimal dividend, BigDecimal divisor) {
    return dividend
        .remainder(divisor)
        .setScale(Math.max(dividend.scale(), divisor.scale()), RoundingMode.UNNECESSARY);
  }

  /** A quotient with PostgreSQL's scale: at least 16 significant digits, counted in groups of 4. */
  public static BigDecimal divide(BigDecimal dividend, BigDecimal divisor) {
    int groups = leadingGroup(dividend) - leadingGroup(divisor);
    if (leadingDigits(dividend) <= leadingDigits(divisor)) {
      groups--;
    }
    int scale =
        Ints.max(QUOTIENT_DIGITS - groups * DIGITS_PER_GROUP, dividend.scale(), divisor.scale(), 0);
    return dividend.divide(divisor, scale, RoundingMode.HALF_UP);
  }

  static int leadingGroup(BigDecimal number) {
    return number.signum() == 0
        ? 0
        : Math.floorDiv(number.precision() - number.scale() - 1, DIGITS_PER_GROUP);
  }

  private static int leadingDigits(BigDecimal number) {
    return number.abs().movePointLeft(leadingGroup(number) * DIGITS_PER_GROUP).intValue();
  }
}
