package dev.shardplan.algebra.function;

import com.google.common.primitives.Ints;
import dev.shardplan.algebra.type.Values;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;

/** Roots, powers and logarithms of decimals, to 16 significant digits or the argument's scale. */
final class DecimalMath {
  private static final int DIGITS = 16;
  private static final int GUARD_DIGITS = 12;
  private static final int MOST_DIGITS = 3000;
  private static final int LARGEST_SCALE = 1000;
  private static final BigDecimal TWO = BigDecimal.valueOf(2);
  private static final BigDecimal SMALL = new BigDecimal("0.01");
  private static final BigDecimal NEAR = new BigDecimal("0.1");

  private DecimalMath() {}

  static BigDecimal sqrt(BigDecimal number) {
    return sqrt(number, scale(2 * Arithmetic.leadingGroup(number) + 1, number.scale()));
  }

  static BigDecimal sqrt(BigDecimal number, int scale) {
    return round(number.sqrt(context(weight(number) / 2, scale)), scale);
  }

  static BigDecimal exp(BigDecimal exponent) {
    int weight = weightOfExp(exponent);
    int scale = scale(weight, exponent.scale());
    return round(exp(exponent, context(weight, scale)), scale);
  }

  static BigDecimal ln(BigDecimal number) {
    int scale = scale(weightOfLn(number), number.scale());
    return round(ln(number, context(weightOfLn(number), scale)), scale);
  }

  static BigDecimal log(BigDecimal base, BigDecimal number) {
    Definitions.require(base.compareTo(BigDecimal.ONE) != 0, "division by zero");
    int weight = weightOfLn(number) - weightOfLn(base);
    int scale = scale(weight, Math.max(base.scale(), number.scale()));
    MathContext context = context(weight, scale);
    return ln(number, context).divide(ln(base, context), scale, RoundingMode.HALF_UP);
  }

  /** The caller has ruled out a power that is undefined or complex. */
  static BigDecimal power(BigDecimal base, BigDecimal exponent) {
    int leastScale = Math.max(base.scale(), exponent.scale());
    if (base.signum() == 0) {
      return round(exponent.signum() == 0 ? BigDecimal.ONE : BigDecimal.ZERO, DIGITS);
    }
    int weight = weightOfExp(ln(base.abs(), MathContext.DECIMAL64).multiply(exponent));
    if (Values.key(exponent) instanceof Long whole && whole == whole.shortValue()) {
      int scale = scale(0, base.scale());
      return round(base.pow(whole.intValue(), context(weight, scale)), scale);
    }
    int scale = scale(weight, leastScale);
    MathContext context = context(weight, scale);
    BigDecimal size = round(exp(ln(base.abs(), context).multiply(exponent), context), scale);
    return base.signum() < 0 && exponent.toBigInteger().testBit(0) ? size.negate() : size;
  }

  /** Halves the exponent until Taylor's series is quick, and squares the sum as often. */
  private static BigDecimal exp(BigDecimal exponent, MathContext context) {
    if (exponent.doubleValue() < -2.0 * MOST_DIGITS) {
      return BigDecimal.ZERO;
    }
    if (exponent.abs().compareTo(SMALL) > 0) {
      return exp(exponent.divide(TWO, context), context).pow(2, context);
    }
    BigDecimal sum = BigDecimal.ONE;
    BigDecimal term = BigDecimal.ONE;
    for (int i = 1; matters(term, sum, context); i++) {
      term = term.multiply(exponent).divide(BigDecimal.valueOf(i), context);
      sum = sum.add(term, context);
    }
    return sum;
  }

  /** Takes roots until the number is near 1, then sums the series of 2 artanh((x-1)/(x+1)). */
  private static BigDecimal ln(BigDecimal number, MathContext context) {
    BigDecimal excess = number.subtract(BigDecimal.ONE);
    if (excess.abs().compareTo(NEAR) > 0) {
      return ln(number.sqrt(context), context).multiply(TWO);
    }
    BigDecimal ratio = excess.divide(number.add(BigDecimal.ONE), context);
    BigDecimal power = ratio;
    BigDecimal sum = ratio;
    for (int i = 3; matters(power, sum, context); i += 2) {
      power = power.multiply(ratio.pow(2), context);
      sum = sum.add(power.divide(BigDecimal.valueOf(i), context), context);
    }
    return sum.multiply(TWO);
  }

  private static boolean matters(BigDecimal term, BigDecimal sum, MathContext context) {
    return term.signum() != 0 && weight(sum) - weight(term) <= context.getPrecision();
  }

  /** The power of ten of the leading digit. */
  private static int weight(BigDecimal number) {
    return number.signum() == 0 ? 0 : number.precision() - number.scale() - 1;
  }

  private static int weightOfExp(BigDecimal exponent) {
    double weight = exponent.doubleValue() / Math.log(10);
    Definitions.require(weight < MOST_DIGITS, "the result has too many digits for a decimal");
    return (int) Math.max(weight, -MOST_DIGITS);
  }

  private static int weightOfLn(BigDecimal number) {
    BigDecimal excess = number.subtract(BigDecimal.ONE);
    if (excess.abs().compareTo(NEAR) <= 0) {
      return weight(excess);
    }
    double digits = number.movePointLeft(weight(number)).doubleValue();
    return (int) Math.log10(Math.abs(Math.log(digits) + weight(number) * Math.log(10)));
  }

  private static int scale(int weight, int leastScale) {
    return Math.min(Ints.max(DIGITS - weight, leastScale, 0), LARGEST_SCALE);
  }

  private static MathContext context(int weight, int scale) {
    return new MathContext(Math.max(weight + scale, 0) + GUARD_DIGITS);
  }

  private static BigDecimal round(BigDecimal number, int scale) {
    return weight(number) < -scale - 1
        ? BigDecimal.valueOf(0, scale)
        : number.setScale(scale, RoundingMode.HALF_UP);
  }
}
