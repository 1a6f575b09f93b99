package dev.shardplan.algebra.type;

import dev.shardplan.algebra.EvaluationException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.Locale;

/** Order, equality and text form of values, in the classes that {@link Type.Kind} names. */
public final class Values {
  /** Orders values of one family. Numbers compare exactly across their types. */
  public static final Comparator<Object> ORDER = Values::compare;

  private static final double LONG_LIMIT = 0x1p63;
  private static final int DIGITS_OF_ANY_LONG = 19;

  private Values() {}

  /** Numbers by value with NaN above all, text by code point, the rest in its natural order. */
  public static int compare(Object left, Object right) {
    if (left instanceof Long a && right instanceof Long b) {
      return Long.compare(a, b);
    }
    if (left instanceof String a) {
      return compareText(a, (String) right);
    }
    if (left instanceof Number a) {
      return compareNumbers(a, (Number) right);
    }
    if (left instanceof LocalDate a) {
      return a.compareTo((LocalDate) right);
    }
    if (left instanceof LocalDateTime a) {
      return a.compareTo((LocalDateTime) right);
    }
    if (left instanceof Boolean a) {
      return a.compareTo((Boolean) right);
    }
    if (left instanceof Interval a) {
      return a.compareTo((Interval) right);
    }
    throw new EvaluationException("opaque values have no order");
  }

  /** SQL equality of two values, neither of them NULL. */
  public static boolean equal(Object left, Object right) {
    if (left instanceof String) {
      return left.equals(right);
    }
    if (left instanceof Number a && right instanceof Number b) {
      return compareNumbers(a, b) == 0;
    }
    return key(left).equals(key(right));
  }

  /**
   * A stand-in whose {@code equals} and {@code hashCode} follow SQL equality, for hash tables. A
   * fractional double and a decimal differ here; a plan casts one of them before they meet.
   */
  public static Object key(Object value) {
    if (value instanceof BigDecimal decimal) {
      BigDecimal shortest = decimal.stripTrailingZeros();
      boolean isLong =
          shortest.scale() <= 0
              && shortest.precision() - shortest.scale() <= DIGITS_OF_ANY_LONG
              && shortest.toBigInteger().bitLength() < Long.SIZE;
      return isLong ? (Object) shortest.longValue() : shortest;
    }
    if (value instanceof Double number
        && number == Math.rint(number)
        && number >= -LONG_LIMIT
        && number < LONG_LIMIT) {
      return number.longValue();
    }
    if (value instanceof Interval interval) {
      return interval.totalMicros();
    }
    return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
  }

  /** The value as PostgreSQL casts it to text. */
  public static String toText(Object value) {
    if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    }
    if (value instanceof Double number) {
      return doubleText(number);
    }
    if (value instanceof LocalDateTime time) {
      return time.toLocalDate() + " " + DateTimeFormatter.ISO_LOCAL_TIME.format(time);
    }
    return value instanceof byte[] bytes
        ? "\\x" + HexFormat.of().formatHex(bytes)
        : value.toString();
  }

  /** A number's value as a decimal; a double gives the digits that it prints with. */
  public static BigDecimal toDecimal(Number number) {
    if (number instanceof BigDecimal decimal) {
      return decimal;
    }
    if (number instanceof Double real) {
      if (!Double.isFinite(real)) {
        throw new EvaluationException(real + " is not a decimal");
      }
      BigDecimal shortest = BigDecimal.valueOf(real).stripTrailingZeros();
      return shortest.setScale(Math.max(0, shortest.scale()), RoundingMode.UNNECESSARY);
    }
    return BigDecimal.valueOf(number.longValue());
  }

  private static String doubleText(double number) {
    if (!Double.isFinite(number)) {
      return Double.toString(number);
    }
    BigDecimal digits = BigDecimal.valueOf(number).stripTrailingZeros();
    int exponent = digits.precision() - digits.scale() - 1;
    if (number == 0 || (exponent >= -4 && exponent < 15)) {
      return digits.toPlainString();
    }
    return String.format(
        Locale.ROOT, "%se%+03d", digits.movePointLeft(exponent).toPlainString(), exponent);
  }

  private static int compareNumbers(Number left, Number right) {
    if (left instanceof Long a && right instanceof Long b) {
      return Long.compare(a, b);
    }
    if (left instanceof Double a && right instanceof Double b) {
      // Adding zero turns -0.0 into 0.0, which SQL holds equal.
      return Double.compare(a + 0.0, b + 0.0);
    }
    if (left instanceof Double a && !Double.isFinite(a)) {
      return a < 0 ? -1 : 1;
    }
    if (right instanceof Double b && !Double.isFinite(b)) {
      return b < 0 ? 1 : -1;
    }
    return exactly(left).compareTo(exactly(right));
  }

  private static BigDecimal exactly(Number number) {
    return number instanceof Double real ? new BigDecimal(real) : toDecimal(number);
  }

  private static int compareText(String left, String right) {
    int shared = Math.min(left.length(), right.length());
    for (int i = 0; i < shared; i++) {
      if (left.charAt(i) != right.charAt(i)) {
        return left.codePointAt(i) - right.codePointAt(i);
      }
    }
    return left.length() - right.length();
  }
}
