package dev.shardplan.algebra.type;

import com.google.common.hash.Hasher;
import com.google.common.primitives.Primitives;
import dev.shardplan.algebra.EvaluationException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** All numbers. They compare exactly across their types; NaN equals itself and is above all. */
final class NumberOperators extends TypeOperators {
  static final TypeOperators INSTANCE = new NumberOperators();

  private static final double LONG_LIMIT = 0x1p63;
  private static final int DIGITS_OF_ANY_LONG = 19;

  private NumberOperators() {
    super(Number.class, Long.BYTES);
  }

  static boolean isFloatingPoint(Object number) {
    return number instanceof Double || number instanceof Float;
  }

  @Override
  int compare(Object left, Object right) {
    if (left instanceof Long a && right instanceof Long b) {
      return Long.compare(a, b);
    }
    Number a = (Number) left;
    Number b = (Number) right;
    if (isFloatingPoint(a) && isFloatingPoint(b)) {
      // Adding zero turns -0.0 into 0.0, which SQL holds equal.
      return Double.compare(a.doubleValue() + 0.0, b.doubleValue() + 0.0);
    }
    if (!isFinite(a)) {
      return a.doubleValue() < 0 ? -1 : 1;
    }
    if (!isFinite(b)) {
      return b.doubleValue() < 0 ? 1 : -1;
    }
    return exactly(a).compareTo(exactly(b));
  }

  private static boolean isFinite(Number number) {
    return !isFloatingPoint(number) || Double.isFinite(number.doubleValue());
  }

  private static BigDecimal exactly(Number number) {
    return isFloatingPoint(number) ? new BigDecimal(number.doubleValue()) : toDecimal(number);
  }

  static BigDecimal toDecimal(Number number) {
    if (number instanceof BigDecimal decimal) {
      return decimal;
    }
    if (!isFinite(number)) {
      throw new EvaluationException(number + " is not a decimal");
    }
    if (isFloatingPoint(number)) {
      return NumberText.withWholeDigits(NumberText.shortestDigits(number));
    }
    return number instanceof BigInteger whole
        ? new BigDecimal(whole)
        : BigDecimal.valueOf(number.longValue());
  }

  @Override
  boolean equal(Object left, Object right) {
    return right instanceof Number && compare(left, right) == 0;
  }

  @Override
  Object key(Object value) {
    if (value instanceof Long) {
      return value;
    }
    if (value instanceof BigDecimal decimal) {
      BigDecimal shortest = decimal.stripTrailingZeros();
      boolean isLong =
          shortest.scale() <= 0
              && shortest.precision() - shortest.scale() <= DIGITS_OF_ANY_LONG
              && shortest.toBigInteger().bitLength() < Long.SIZE;
      return isLong ? (Object) shortest.longValue() : shortest;
    }
    if (!isFloatingPoint(value)) {
      return value;
    }
    double number = ((Number) value).doubleValue();
    boolean isLong = number == Math.rint(number) && number >= -LONG_LIMIT && number < LONG_LIMIT;
    return isLong ? (Object) (long) number : (Object) number;
  }

  @Override
  void hash(Object value, Hasher hasher) {
    if (key(value) instanceof Long whole) {
      hasher.putByte(RowHash.WHOLE_NUMBER).putLong(whole);
    } else {
      hasher
          .putByte(RowHash.OTHER_NUMBER)
          .putLong(Double.doubleToLongBits(((Number) value).doubleValue()));
    }
  }

  /** A decimal with a limit has one scale. */
  @Override
  boolean equalValuesAreSame(Type type) {
    return type.isInteger() || type.precision() > 0;
  }

  @Override
  String toText(Object value, Type type) {
    if (isFloatingPoint(value)) {
      return NumberText.printFloatingPoint((Number) value);
    }
    return value instanceof BigDecimal decimal ? decimal.toPlainString() : value.toString();
  }

  @Override
  Object fromText(String text, Type type) {
    if (type.isInteger()) {
      return Casts.checkRange(Long.parseLong(text.strip()), type);
    }
    return type.isFloatingPoint()
        ? NumberText.parseFloatingPoint(text, type)
        : NumberText.parseDecimal(text);
  }

  @Override
  @Nullable Object fromJava(Object object, Type type) {
    // Nearly every value is one of the first two, which spares it the cast.
    if (type.isInteger() && (object instanceof Long || object instanceof Integer)) {
      long whole = Casts.checkRange(((Number) object).longValue(), type);
      return object instanceof Long ? object : (Object) whole;
    }
    if (type.kind() == Type.Kind.DECIMAL
        && object instanceof BigDecimal decimal
        && decimal.scale() == type.scale()
        && decimal.precision() <= type.precision()) {
      return decimal;
    }
    if (!(object instanceof Number number)) {
      return null;
    }
    if (type.kind() == Type.Kind.DOUBLE) {
      return number instanceof Double ? number : (Object) number.doubleValue();
    }
    if (type.kind() == Type.Kind.REAL) {
      Float nearest = number.floatValue();
      // A double such as 0.1 stands for the real that prints as it does.
      return equal(nearest, number)
              || (isFinite(nearest)
                  && isFinite(number)
                  && equal(toDecimal(nearest), toDecimal(number)))
          ? nearest
          : null;
    }
    if (!isStandard(number)) {
      return null;
    }
    BigDecimal exact = toDecimal(number);
    Object cast = Casts.cast(exact, type);
    return equal(cast, exact) ? cast : null;
  }

  private static boolean isStandard(Number number) {
    return number instanceof BigDecimal
        || number instanceof BigInteger
        || Primitives.isWrapperType(number.getClass());
  }

  @Override
  int fixedBytes(Type type) {
    return switch (type.kind()) {
      case SMALLINT -> Short.BYTES;
      case INTEGER, REAL -> Integer.BYTES;
      case DECIMAL -> type.precision() > 0 && type.precision() < DIGITS_OF_ANY_LONG ? 8 : 16;
      default -> Long.BYTES;
    };
  }

  @Override
  OptionalDouble position(Object value) {
    return OptionalDouble.of(((Number) value).doubleValue());
  }

  @Override
  @Nullable Object valueAt(double position, Object like) {
    if (like instanceof BigDecimal decimal) {
      return Double.isFinite(position)
          ? BigDecimal.valueOf(position).setScale(decimal.scale(), RoundingMode.HALF_UP)
          : null;
    }
    if (like instanceof Long) {
      return Math.round(position);
    }
    return like instanceof Float ? (Object) (float) position : (Object) position;
  }

  @Override
  NumberLine.Spacing spacing(Object value) {
    if (value instanceof Long) {
      return NumberLine.Spacing.DISCRETE;
    }
    return Double.isFinite(((Number) value).doubleValue())
        ? NumberLine.Spacing.CONTINUOUS
        : NumberLine.Spacing.UNKNOWN;
  }
}
