package dev.shardplan.algebra.type;

import static dev.shardplan.algebra.type.Coercion.isTextOrCitext;

import com.google.common.math.DoubleMath;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.type.Type.Kind;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.temporal.ChronoField;
import java.util.UUID;

/** Which casts exist, which of them can fail, and what they give. */
public final class Casts {
  /** A real reaches from about 1e-37 to 1e37. */
  private static final int REAL_MAGNITUDE = 37;

  private Casts() {}

  public static boolean exists(Type from, Type to) {
    if (!from.hasEquality() || !to.hasEquality()) {
      return from.fitsIn(to)
          || from.isText()
          || (from.equals(Type.JSON) && (to.isText() || to.equals(Type.JSONB)))
          || (from.equals(Type.JSONB) && to.equals(Type.JSON));
    }
    if (to.equals(Type.OPAQUE)) {
      return from.fitsIn(to) || from.isText() || Coercion.isReadFromOpaque(from);
    }
    return from.commonWith(to).isPresent()
        || Coercion.allParts(from, to, Casts::exists)
        || isTextOrCitext(from)
        || isTextOrCitext(to)
        || (from.equals(Type.JSONB) && (to.isNumber() || to.equals(Type.BOOLEAN)))
        || switch (to.kind()) {
          case BOOLEAN -> from.isInteger();
          case SMALLINT, INTEGER, BIGINT -> from.kind() == Kind.BOOLEAN;
          case TIME -> from.kind() == Kind.TIMESTAMP || from.kind() == Kind.TIMESTAMPTZ;
          case INTERVAL -> from.kind() == Kind.TIME;
          case ENUM -> from.kind() == Kind.ENUM;
          default -> false;
        };
  }

  public static boolean canFail(Type from, Type to) {
    if (from.fitsIn(to) || isTextOrCitext(to)) {
      return false;
    }
    if (isTextOrCitext(from)
        || from.kind() == Kind.OPAQUE
        || (from.equals(Type.JSONB) && !to.equals(Type.JSON))) {
      return true;
    }
    return switch (to.kind()) {
      case SMALLINT, INTEGER, BIGINT -> from.isNumber();
      case DECIMAL ->
          from.isFloatingPoint()
              || (to.precision() > 0
                  && to.wholeDigits() < from.wholeDigits() + (to.scale() < from.scale() ? 1 : 0));
      case REAL ->
          from.kind() == Kind.DOUBLE
              || from.wholeDigits() > REAL_MAGNITUDE
              || from.scale() > REAL_MAGNITUDE;
      case ARRAY, STRUCT -> !Coercion.allParts(from, to, (part, target) -> !canFail(part, target));
      // Two keys of a map may become one.
      case ENUM, MAP -> true;
      default -> false;
    };
  }

  /** As {@link #cast(Object, Type, Type)}, for a value whose type is not at hand. */
  public static Object cast(Object value, Type to) {
    return cast(value, Type.NULL, to);
  }

  /**
   * Converts as SQL's CAST does: numbers are rounded and text is cut to length. An instant meets a
   * local time in the zone of its own type.
   *
   * @throws EvaluationException if the value has no counterpart in the type
   */
  public static Object cast(Object value, Type from, Type to) {
    try {
      if (to.equals(Type.JSON)) {
        return JsonText.checked(value.toString());
      }
      if (from.equals(Type.JSON)) {
        return cast(value.toString(), to);
      }
      if (value instanceof Jsonb json && (to.isNumber() || to.equals(Type.BOOLEAN))) {
        return convert(json.scalar(to), Type.NULL, to);
      }
      if (from.isText() && (to.isDateOrTimestamp() || to.equals(Type.TIME))) {
        // Only a query's text loses its offset: in stored text one shows a wrongly declared column.
        return cast(DateTimeText.withoutZone(value.toString(), to), to);
      }
      if (from.kind() == Kind.OPAQUE && Coercion.isReadFromOpaque(to)) {
        return to.fromJava(value);
      }
      boolean isWritten = value instanceof String || value instanceof Citext;
      return convert(isWritten ? to.fromText(value.toString()) : value, isWritten ? to : from, to);
    } catch (ArithmeticException | DateTimeException e) {
      throw invalid(from.toText(value), to);
    }
  }

  /** Whether the cast leaves every value as it is. */
  public static boolean changesNothing(Type from, Type to) {
    return from.fitsIn(to) && !(from.kind() == Kind.VARCHAR && to.kind() == Kind.CHAR);
  }

  private static Object convert(Object value, Type from, Type to) {
    return switch (to.kind()) {
      case BOOLEAN -> value instanceof Long number ? number != 0 : (Boolean) value;
      case SMALLINT, INTEGER, BIGINT -> checkRange(toLong(value), to);
      case DECIMAL -> limit(toDecimal((Number) value), to);
      case REAL, DOUBLE -> NumberText.toFloatingPoint((Number) value, to);
      case CHAR, VARCHAR -> TextOperators.unpadded(cut(toText(value, from), to.precision()), to);
      case CITEXT -> new Citext(toText(value, from));
      case DATE -> value instanceof LocalDate ? value : toLocal(value, from).toLocalDate();
      case TIMESTAMP -> toLocal(value, from);
      case TIMESTAMPTZ ->
          value instanceof Instant ? value : TimeZones.toInstant(toLocal(value, from), to.zone());
      case TIME -> value instanceof LocalTime ? value : toLocal(value, from).toLocalTime();
      case INTERVAL ->
          value instanceof LocalTime time
              ? new Interval(0, 0, time.getLong(ChronoField.MICRO_OF_DAY))
              : (Interval) value;
      case UUID, BYTEA, INET, ENUM, JSONB -> to.fromJava(value);
      case ARRAY, STRUCT, MAP -> {
        NestedOperators nested = NestedOperators.of(to);
        yield nested.<Object>convert(
            nested.parts(value),
            (part, i) ->
                cast(
                    part,
                    from.isNested() ? NestedOperators.partType(from, i) : Type.NULL,
                    NestedOperators.partType(to, i)));
      }
      case OPAQUE, NULL -> value;
    };
  }

  static EvaluationException invalid(String text, Type type) {
    return new EvaluationException("\"" + Values.shortened(text) + "\" is not a valid " + type);
  }

  /** The number itself, if the integer type has room for it. */
  public static long checkRange(long value, Type type) {
    if ((type.kind() == Kind.INTEGER && value != (int) value)
        || (type.kind() == Kind.SMALLINT && value != (short) value)) {
      throw new EvaluationException(value + " is out of range for " + type);
    }
    return value;
  }

  private static String toText(Object value, Type from) {
    return value instanceof Inet inet ? inet.withPrefixLength() : from.toText(value);
  }

  private static long toLong(Object value) {
    if (value instanceof BigDecimal decimal) {
      return decimal.setScale(0, RoundingMode.HALF_UP).longValueExact();
    }
    if (NumberOperators.isFloatingPoint(value)) {
      return DoubleMath.roundToLong(((Number) value).doubleValue(), RoundingMode.HALF_EVEN);
    }
    return value instanceof Boolean truth ? (truth ? 1 : 0) : (Long) value;
  }

  /** A real or a double keeps the digits that are certain, so that 0.1 + 0.2 becomes 0.3. */
  private static BigDecimal toDecimal(Number number) {
    if (!NumberOperators.isFloatingPoint(number) || !Double.isFinite(number.doubleValue())) {
      return Values.toDecimal(number);
    }
    int digits = number instanceof Float ? NumberText.REAL_DIGITS : NumberText.DOUBLE_DIGITS;
    return NumberText.withWholeDigits(
        new BigDecimal(number.doubleValue(), new MathContext(digits, RoundingMode.HALF_EVEN))
            .stripTrailingZeros());
  }

  private static BigDecimal limit(BigDecimal value, Type type) {
    if (type.precision() == 0) {
      return value;
    }
    BigDecimal rounded = value.setScale(type.scale(), RoundingMode.HALF_UP);
    if (rounded.precision() > type.precision()) {
      throw new EvaluationException(value.toPlainString() + " is out of range for " + type);
    }
    return rounded;
  }

  private static String cut(String text, int length) {
    return TextOperators.fits(text, length)
        ? text
        : text.substring(0, text.offsetByCodePoints(0, length));
  }

  private static LocalDateTime toLocal(Object value, Type from) {
    if (value instanceof Instant instant) {
      return LocalDateTime.ofInstant(instant, from.zone());
    }
    return value instanceof LocalDate date ? date.atStartOfDay() : (LocalDateTime) value;
  }
}
