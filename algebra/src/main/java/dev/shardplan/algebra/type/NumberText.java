package dev.shardplan.algebra.type;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.Limits;
import dev.shardplan.algebra.Names;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.regex.Pattern;

/** Reads and prints numbers as PostgreSQL does. */
final class NumberText {
  /** The decimal digits that a real and a double keep for certain. */
  static final int REAL_DIGITS = 6;

  static final int DOUBLE_DIGITS = 15;

  private static final Pattern NUMBER =
      Pattern.compile("[+-]?(?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][+-]?\\d{1,4})?");

  private NumberText() {}

  static BigDecimal parseDecimal(String text) {
    if (text.length() > Limits.DIGITS.most()) {
      throw new EvaluationException("a number has at most " + Limits.DIGITS.most() + " digits");
    }
    if (!NUMBER.matcher(text.strip()).matches()) {
      throw new NumberFormatException();
    }
    return withWholeDigits(new BigDecimal(text.strip()));
  }

  static BigDecimal withWholeDigits(BigDecimal decimal) {
    return decimal.setScale(Math.max(0, decimal.scale()), RoundingMode.UNNECESSARY);
  }

  static Number parseFloatingPoint(String text, Type type) {
    String digits = Names.fold(text.strip());
    Number special =
        switch (digits) {
          case "nan" -> Double.NaN;
          case "infinity", "+infinity", "inf", "+inf" -> Double.POSITIVE_INFINITY;
          case "-infinity", "-inf" -> Double.NEGATIVE_INFINITY;
          default -> null;
        };
    if (special != null) {
      return toFloatingPoint(special, type);
    }
    BigDecimal exact = parseDecimal(digits);
    // A decimal has no negative zero.
    return toFloatingPoint(exact.signum() == 0 ? (Number) Double.valueOf(digits) : exact, type);
  }

  /** The nearest real or double, which is neither infinite nor zero unless the number is. */
  static Number toFloatingPoint(Number number, Type type) {
    // Before Java 21, a decimal's own conversions may round twice.
    boolean isReal = type.kind() == Type.Kind.REAL;
    Number nearest =
        isReal
            ? (Number)
                (number instanceof BigDecimal
                    ? Float.parseFloat(number.toString())
                    : number.floatValue())
            : (Number) number.doubleValue();
    if ((nearest.doubleValue() == 0 || Double.isInfinite(nearest.doubleValue()))
        && !Values.equal(nearest, number)) {
      throw new EvaluationException(
          Values.shortened(number.toString()) + " is out of range for " + type);
    }
    return nearest;
  }

  /** The fewest digits that read back as the finite real or double. Java 17's own are not. */
  static BigDecimal shortestDigits(Number number) {
    return new BigDecimal(
            number instanceof Float real
                ? NumberOutput.toString(real.floatValue(), true)
                : NumberOutput.toString(number.doubleValue(), true))
        .stripTrailingZeros();
  }

  /** PostgreSQL takes no digits that lie halfway to the next value, as those of large ones can. */
  private static BigDecimal offTheTie(BigDecimal shortest, Number number) {
    double gap = number instanceof Float real ? Math.ulp(real) : Math.ulp(number.doubleValue());
    if (gap <= 1) {
      return shortest;
    }
    BigDecimal exact = new BigDecimal(number.doubleValue());
    BigDecimal halfGap = new BigDecimal(gap / 2);
    BigDecimal digits = shortest;
    for (int count = shortest.precision() + 1;
        digits.subtract(exact).abs().compareTo(halfGap) >= 0;
        count++) {
      digits = exact.round(new MathContext(count, RoundingMode.HALF_EVEN));
    }
    return digits.stripTrailingZeros();
  }

  static String printFloatingPoint(Number number) {
    double value = number.doubleValue();
    if (!Double.isFinite(value)) {
      return Double.toString(value);
    }
    if (value == 0) {
      return 1 / value < 0 ? "-0" : "0";
    }
    BigDecimal digits = offTheTie(shortestDigits(number), number);
    int exponent = digits.precision() - digits.scale() - 1;
    if (exponent >= -4 && exponent < (number instanceof Float ? REAL_DIGITS : DOUBLE_DIGITS)) {
      return digits.toPlainString();
    }
    return String.format(
        Locale.ROOT,
        "%se%+03d",
        digits.movePointLeft(exponent).stripTrailingZeros().toPlainString(),
        exponent);
  }
}
