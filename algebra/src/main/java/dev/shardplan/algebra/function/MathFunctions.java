package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.expression.Signature.Parameter.DECIMAL;
import static dev.shardplan.algebra.expression.Signature.Parameter.DOUBLE;
import static dev.shardplan.algebra.expression.Signature.Parameter.INTEGER;
import static dev.shardplan.algebra.function.Definitions.isConstant;
import static dev.shardplan.algebra.function.Definitions.require;
import static dev.shardplan.algebra.function.Definitions.safeIf;
import static dev.shardplan.algebra.function.Definitions.total;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.function.UnaryOperator;

/** Rounding, powers, logarithms and trigonometry. As in PostgreSQL, integers count as doubles. */
final class MathFunctions {
  private static final Signature ON_DOUBLE = Signature.of(Type.DOUBLE, DOUBLE);
  private static final Signature ON_DECIMAL = Signature.of(Type.DECIMAL, DECIMAL);
  private static final Signature ON_DECIMALS = Signature.of(Type.DECIMAL, DECIMAL, DECIMAL);
  private static final int LARGEST_SCALE = 2000;

  private MathFunctions() {}

  static List<ScalarFunction> all() {
    List<ScalarFunction> all = new ArrayList<>();
    addRounding(all);
    addPowers(all);
    addTrigonometry(all);
    all.add(
        Arithmetic.division(
                "div", ON_DECIMALS, in -> in.decimal(0).divide(in.decimal(1), 0, RoundingMode.DOWN))
            .monotonic(Monotonies::quotient));
    all.add(widthBucket(DECIMAL));
    all.add(widthBucket(DOUBLE));
    return all;
  }

  private static void addRounding(List<ScalarFunction> all) {
    all.addAll(rounding("round", Math::rint, RoundingMode.HALF_UP));
    all.addAll(rounding("trunc", x -> x < 0 ? Math.ceil(x) : Math.floor(x), RoundingMode.DOWN));
    all.addAll(rounding("floor", Math::floor, RoundingMode.FLOOR));
    all.addAll(rounding("ceil", Math::ceil, RoundingMode.CEILING));
    all.addAll(rounding("ceiling", Math::ceil, RoundingMode.CEILING));
    all.add(toScale("round", RoundingMode.HALF_UP));
    all.add(toScale("trunc", RoundingMode.DOWN));
    unary("sign", x -> x > 0 ? 1 : x < 0 ? -1 : 0, x -> BigDecimal.valueOf(x.signum()))
        .forEach(function -> all.add(function.neverFailing()));
  }

  private static void addPowers(List<ScalarFunction> all) {
    all.addAll(unary("sqrt", x -> Math.sqrt(radicand(x)), x -> DecimalMath.sqrt(radicand(x))));
    all.addAll(unary("exp", x -> finite(Math.exp(x), x), DecimalMath::exp));
    all.addAll(unary("ln", x -> Math.log(positive(x)), x -> DecimalMath.ln(positive(x))));
    for (String name : List.of("log", "log10")) {
      all.addAll(
          unary(
              name,
              x -> Math.log10(positive(x)),
              x -> DecimalMath.log(BigDecimal.TEN, positive(x))));
    }
    all.add(
        new ScalarFunction(
            "log",
            ON_DECIMALS,
            in -> DecimalMath.log(positive(in.decimal(0)), positive(in.decimal(1)))));
    all.add(real("cbrt", Math::cbrt));
    for (String name : List.of("power", "pow", "^")) {
      all.add(
          safeIf(
              new ScalarFunction(
                  name, Signature.of(Type.DOUBLE, INTEGER, INTEGER), MathFunctions::realPower),
              1,
              Long.class,
              MathFunctions::isSmallPower));
      all.add(
          new ScalarFunction(name, ON_DECIMALS, MathFunctions::decimalPower)
              .failingOnly(
                  arguments ->
                      !(isConstant(arguments.get(1), Long.class, MathFunctions::isSmallPower)
                          && hasFewDigits(arguments.get(0).type()))));
      all.add(
          new ScalarFunction(
              name, Signature.of(Type.DOUBLE, DOUBLE, DOUBLE), MathFunctions::realPower));
    }
  }

  private static void addTrigonometry(List<ScalarFunction> all) {
    all.add(total("pi", Signature.of(Type.DOUBLE), in -> Math.PI));
    all.add(real("degrees", x -> x / (Math.PI / 180)));
    all.add(real("radians", x -> x * (Math.PI / 180)));
    all.add(real("sin", Math::sin));
    all.add(real("cos", Math::cos));
    all.add(real("tan", Math::tan));
    all.add(real("cot", x -> 1 / Math.tan(x)));
    all.add(real("atan", Math::atan));
    all.add(real("sinh", Math::sinh));
    all.add(real("cosh", Math::cosh));
    all.add(real("tanh", Math::tanh));
    all.add(new ScalarFunction("asin", ON_DOUBLE, in -> Math.asin(ratio(in.real(0)))));
    all.add(new ScalarFunction("acos", ON_DOUBLE, in -> Math.acos(ratio(in.real(0)))));
    all.add(
        total(
            "atan2",
            Signature.of(Type.DOUBLE, DOUBLE, DOUBLE),
            in -> Math.atan2(in.real(0), in.real(1))));
  }

  private static ScalarFunction real(String name, DoubleUnaryOperator body) {
    return total(name, ON_DOUBLE, in -> body.applyAsDouble(in.real(0)));
  }

  private static List<ScalarFunction> unary(
      String name, DoubleUnaryOperator onDoubles, UnaryOperator<BigDecimal> onDecimals) {
    ScalarFunction.Body real = in -> onDoubles.applyAsDouble(in.real(0));
    return List.of(
        new ScalarFunction(name, ON_DOUBLE, real),
        new ScalarFunction(name, Signature.of(Type.DOUBLE, INTEGER), real),
        new ScalarFunction(name, ON_DECIMAL, in -> onDecimals.apply(in.decimal(0))));
  }

  private static List<ScalarFunction> rounding(
      String name, DoubleUnaryOperator onDoubles, RoundingMode mode) {
    return mapAll(
        unary(name, onDoubles, x -> x.setScale(0, mode)),
        function -> function.neverFailing().monotonic(Monotonies::first));
  }

  private static ScalarFunction toScale(String name, RoundingMode mode) {
    return total(
            name,
            Signature.of(Type.DECIMAL, DECIMAL, INTEGER),
            in -> {
              int scale = (int) Math.max(-LARGEST_SCALE, Math.min(in.integer(1), LARGEST_SCALE));
              return in.decimal(0).setScale(scale, mode).setScale(Math.max(scale, 0), mode);
            })
        .monotonic(Monotonies::first);
  }

  /** No bigint overflows a double when raised to such a power. */
  private static boolean isSmallPower(long exponent) {
    return exponent >= 0 && exponent <= 16;
  }

  private static boolean hasFewDigits(Type type) {
    return type.precision() > 0 && type.precision() <= 100;
  }

  private static double realPower(Arguments in) {
    checkPower(in, Double.isNaN(in.real(1)) || in.real(1) == Math.rint(in.real(1)));
    return in.real(0) == 1 ? 1 : finite(Math.pow(in.real(0), in.real(1)), in.real(0) + in.real(1));
  }

  private static BigDecimal decimalPower(Arguments in) {
    checkPower(in, in.decimal(1).stripTrailingZeros().scale() <= 0);
    return DecimalMath.power(in.decimal(0), in.decimal(1));
  }

  private static void checkPower(Arguments in, boolean isWhole) {
    require(sign(in.value(0)) != 0 || sign(in.value(1)) >= 0, "zero has no negative power");
    require(sign(in.value(0)) >= 0 || isWhole, "a negative number has no fractional power");
  }

  private static int sign(Object number) {
    return Integer.signum(Values.compare(number, 0L));
  }

  private static <T extends Number> T radicand(T number) {
    require(sign(number) >= 0, "a negative number has no square root");
    return number;
  }

  private static <T extends Number> T positive(T number) {
    require(sign(number) > 0, "only a positive number has a logarithm");
    return number;
  }

  private static double ratio(double number) {
    require(
        Double.isNaN(number) || Math.abs(number) <= 1, "a sine or cosine lies between -1 and 1");
    return number;
  }

  private static double finite(double result, double argument) {
    require(
        !Double.isInfinite(result) || Double.isInfinite(argument),
        "the result is out of range for double");
    return result;
  }

  private static ScalarFunction widthBucket(Signature.Parameter number) {
    return new ScalarFunction(
            "width_bucket",
            Signature.of(Type.INTEGER, number, number, number, INTEGER),
            in -> bucket(in, number == DOUBLE))
        .failingOnly(
            arguments ->
                arguments.get(0).type().isFloatingPoint()
                    || !isConstant(
                        arguments.get(3),
                        Long.class,
                        count -> count > 0 && count < Integer.MAX_VALUE)
                    || !isConstant(
                        arguments.get(1),
                        Number.class,
                        low ->
                            isConstant(
                                arguments.get(2),
                                Number.class,
                                high ->
                                    Values.toDecimal(low).compareTo(Values.toDecimal(high)) != 0)));
  }

  private static long bucket(Arguments in, boolean inDoubles) {
    long count = in.integer(3);
    BigDecimal width = in.decimal(2).subtract(in.decimal(1));
    require(count > 0, "width_bucket needs at least one bucket");
    require(width.signum() != 0, "width_bucket needs two different bounds");
    require(!Double.isNaN(in.real(0)), "NaN is in no bucket");
    if (Values.compare(in.value(0), in.value(1)) * width.signum() < 0) {
      return 0;
    }
    if (Values.compare(in.value(0), in.value(2)) * width.signum() >= 0) {
      return count + 1;
    }
    if (inDoubles) {
      return Math.min(
          count, 1 + (long) (count * (in.real(0) - in.real(1)) / (in.real(2) - in.real(1))));
    }
    return 1
        + in.decimal(0)
            .subtract(in.decimal(1))
            .multiply(in.decimal(3))
            .divide(width, 0, RoundingMode.DOWN)
            .longValue();
  }
}
