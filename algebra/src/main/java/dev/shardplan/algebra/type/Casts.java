package dev.shardplan.algebra.type;

import com.google.common.math.DoubleMath;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.Limits;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.type.Type.Kind;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Which casts exist, which of them can fail, and what they give. */
public final class Casts {
  private static final Pattern TIMESTAMP =
      Pattern.compile(
          "(\\d{4,6})-(\\d\\d?)-(\\d\\d?)(?:[ T](\\d\\d?):(\\d\\d)(?::(\\d\\d)(\\.\\d+)?)?)?");
  private static final Pattern NUMBER =
      Pattern.compile("[+-]?(?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][+-]?\\d{1,4})?");

  private static final MathContext CERTAIN_DIGITS = new MathContext(15, RoundingMode.HALF_EVEN);

  private Casts() {}

  public static boolean exists(Type from, Type to) {
    return from.commonWith(to).isPresent()
        || to.isText()
        || from.isText()
        || (from.kind() == Kind.BOOLEAN && to.isInteger())
        || (from.isInteger() && to.kind() == Kind.BOOLEAN);
  }

  public static boolean canFail(Type from, Type to) {
    if (from.fitsIn(to) || to.isText()) {
      return false;
    }
    if (from.isText()) {
      return true;
    }
    if (to.kind() == Kind.DECIMAL) {
      int carry = to.scale() < from.scale() ? 1 : 0;
      return from.kind() == Kind.DOUBLE
          || (to.precision() > 0 && to.precision() - to.scale() < from.wholeDigits() + carry);
    }
    return to.isInteger() && from.isNumber();
  }

  /**
   * Converts as SQL's CAST does: numbers are rounded and text is cut to length.
   *
   * @throws EvaluationException if the value has no counterpart in the type
   */
  public static Object cast(Object value, Type to) {
    try {
      return switch (to.kind()) {
        case BOOLEAN -> toBoolean(value);
        case SMALLINT, INTEGER, BIGINT -> checkRange(toLong(value), to);
        case DECIMAL -> limit(toDecimal(value), to);
        case DOUBLE ->
            value instanceof String text ? parseDouble(text) : ((Number) value).doubleValue();
        case CHAR, VARCHAR -> cut(Values.toText(value), to.precision());
        case DATE -> value instanceof LocalDate ? value : toTimestamp(value).toLocalDate();
        case TIMESTAMP -> toTimestamp(value);
        case INTERVAL -> value instanceof String text ? Interval.parse(text) : (Interval) value;
        case OPAQUE, NULL -> value;
      };
    } catch (ArithmeticException | NumberFormatException | DateTimeException e) {
      throw new EvaluationException("\"" + Values.toText(value) + "\" is not a valid " + to);
    }
  }

  /** The number itself, if the integer type has room for it. */
  public static long checkRange(long value, Type type) {
    if ((type.kind() == Kind.INTEGER && value != (int) value)
        || (type.kind() == Kind.SMALLINT && value != (short) value)) {
      throw new EvaluationException(value + " is out of range for " + type);
    }
    return value;
  }

  private static boolean toBoolean(Object value) {
    if (value instanceof String text) {
      return switch (Names.fold(text.strip())) {
        case "true", "t", "yes", "y", "on", "1" -> true;
        case "false", "f", "no", "n", "off", "0" -> false;
        default -> throw new NumberFormatException();
      };
    }
    return value instanceof Long number ? number != 0 : (Boolean) value;
  }

  private static long toLong(Object value) {
    if (value instanceof String text) {
      return Long.parseLong(text.strip());
    }
    if (value instanceof BigDecimal decimal) {
      return decimal.setScale(0, RoundingMode.HALF_UP).longValueExact();
    }
    if (value instanceof Double real) {
      return DoubleMath.roundToLong(real, RoundingMode.HALF_EVEN);
    }
    return value instanceof Boolean truth ? (truth ? 1 : 0) : (Long) value;
  }

  /** A double keeps the 15 digits that are certain, so that 0.1 + 0.2 becomes 0.3. */
  private static BigDecimal toDecimal(Object value) {
    if (value instanceof Double real && Double.isFinite(real)) {
      return withWholeDigits(new BigDecimal(real, CERTAIN_DIGITS).stripTrailingZeros());
    }
    return value instanceof String text ? parseDecimal(text) : Values.toDecimal((Number) value);
  }

  private static BigDecimal parseDecimal(String text) {
    if (text.length() > Limits.DIGITS.most()) {
      throw new EvaluationException("a number has at most " + Limits.DIGITS.most() + " digits");
    }
    if (!NUMBER.matcher(text.strip()).matches()) {
      throw new NumberFormatException();
    }
    return withWholeDigits(new BigDecimal(text.strip()));
  }

  private static BigDecimal withWholeDigits(BigDecimal decimal) {
    return decimal.setScale(Math.max(0, decimal.scale()), RoundingMode.UNNECESSARY);
  }

  private static double parseDouble(String text) {
    return switch (Names.fold(text.strip())) {
      case "nan" -> Double.NaN;
      case "infinity", "+infinity", "inf" -> Double.POSITIVE_INFINITY;
      case "-infinity", "-inf" -> Double.NEGATIVE_INFINITY;
      default -> parseDecimal(text).doubleValue();
    };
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
    boolean fits =
        length == 0 || text.length() <= length || text.codePointCount(0, text.length()) <= length;
    return fits ? text : text.substring(0, text.offsetByCodePoints(0, length));
  }

  private static LocalDateTime toTimestamp(Object value) {
    if (!(value instanceof String text)) {
      return value instanceof LocalDate date ? date.atStartOfDay() : (LocalDateTime) value;
    }
    Matcher parts = TIMESTAMP.matcher(text.strip());
    if (!parts.matches()) {
      throw new DateTimeException(text);
    }
    int[] fields = new int[6];
    Arrays.setAll(
        fields, i -> parts.group(i + 1) == null ? 0 : Integer.parseInt(parts.group(i + 1)));
    long micros =
        parts.group(7) == null
            ? 0
            : Math.round(Double.parseDouble(parts.group(7)) * Interval.MICROS_PER_SECOND);
    return LocalDateTime.of(fields[0], fields[1], fields[2], fields[3], fields[4], fields[5])
        .plus(micros, ChronoUnit.MICROS);
  }
}
