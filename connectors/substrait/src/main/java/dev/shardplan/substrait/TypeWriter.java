package dev.shardplan.substrait;

import com.google.protobuf.ByteString;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.type.Interval;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import io.substrait.proto.Expression;
import io.substrait.proto.Type.Nullability;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Writes types and literals. In a written plan all text is a string, since ours has no padding, and
 * each decimal has a precision and a scale.
 */
final class TypeWriter {
  /** The type of a quotient. Substrait's own rule would often leave it only six places. */
  static final Type QUOTIENT = Type.decimal(TypeReader.MOST_DIGITS, 18);

  private TypeWriter() {}

  /** The type under which a stored column is written, if there is one. */
  static Optional<Type> stored(Type type) {
    return switch (type.kind()) {
      case CHAR, VARCHAR -> Optional.of(Type.VARCHAR);
      case DECIMAL ->
          Optional.of(type)
              .filter(unused -> type.precision() > 0 && type.precision() <= TypeReader.MOST_DIGITS);
      case INTERVAL,
          OPAQUE,
          REAL,
          CITEXT,
          TIME,
          TIMESTAMPTZ,
          UUID,
          BYTEA,
          INET,
          ENUM,
          JSONB,
          ARRAY,
          STRUCT,
          MAP ->
          Optional.empty();
      default -> Optional.of(type);
    };
  }

  /** A decimal with every one of these places, and as many of the whole digits as then fit. */
  static Type decimal(int wholeDigits, int scale) {
    if (scale > TypeReader.MOST_DIGITS) {
      throw refusal("a decimal of " + scale + " places");
    }
    return Type.decimal(Math.max(1, Math.min(wholeDigits + scale, TypeReader.MOST_DIGITS)), scale);
  }

  static UnsupportedQueryException refusal(String what) {
    return new UnsupportedQueryException("in Substrait, " + what);
  }

  /** The type as it stands in a function's signature. */
  static String code(Type type) {
    return switch (type.kind()) {
      case BOOLEAN -> "bool";
      case SMALLINT -> "i16";
      case INTEGER -> "i32";
      case BIGINT -> "i64";
      case DECIMAL -> "dec";
      case DOUBLE -> "fp64";
      case CHAR, VARCHAR, NULL -> "str";
      case DATE -> "date";
      case TIMESTAMP -> "pts";
      case INTERVAL -> "iday";
      default -> throw refusal("an opaque value");
    };
  }

  static io.substrait.proto.Type type(Type type, boolean nullable) {
    Nullability nullability =
        nullable ? Nullability.NULLABILITY_NULLABLE : Nullability.NULLABILITY_REQUIRED;
    io.substrait.proto.Type.Builder written = io.substrait.proto.Type.newBuilder();
    switch (type.kind()) {
      case BOOLEAN -> written.getBoolBuilder().setNullability(nullability);
      case SMALLINT -> written.getI16Builder().setNullability(nullability);
      case INTEGER -> written.getI32Builder().setNullability(nullability);
      case BIGINT -> written.getI64Builder().setNullability(nullability);
      case DECIMAL ->
          written
              .getDecimalBuilder()
              .setPrecision(type.precision())
              .setScale(type.scale())
              .setNullability(nullability);
      case DOUBLE -> written.getFp64Builder().setNullability(nullability);
      case CHAR, VARCHAR, NULL -> written.getStringBuilder().setNullability(nullability);
      case DATE -> written.getDateBuilder().setNullability(nullability);
      case TIMESTAMP ->
          written
              .getPrecisionTimestampBuilder()
              .setPrecision(TypeReader.MICROSECOND_DIGITS)
              .setNullability(nullability);
      case INTERVAL ->
          written
              .getIntervalDayBuilder()
              .setPrecision(TypeReader.MICROSECOND_DIGITS)
              .setNullability(nullability);
      default -> throw refusal("an opaque value");
    }
    return written.build();
  }

  /** The narrowest written type of a constant. */
  static Type typeOf(Literal literal) {
    if (literal.value() instanceof BigDecimal number) {
      return exactly(number);
    }
    return literal.type().kind() == Type.Kind.DECIMAL ? decimal(1, 0) : literal.type().unlimited();
  }

  static Type exactly(BigDecimal number) {
    int scale = Math.max(0, number.scale());
    int wholeDigits = Math.max(0, number.precision() - number.scale());
    if (wholeDigits + scale > TypeReader.MOST_DIGITS) {
      throw refusal("a decimal of more than " + TypeReader.MOST_DIGITS + " digits");
    }
    return decimal(wholeDigits, scale);
  }

  /** A value, which must be of the class of the type's kind. */
  static Expression.Literal.Builder literal(@Nullable Object value, Type type) {
    Expression.Literal.Builder literal = Expression.Literal.newBuilder();
    if (value == null) {
      return literal.setNull(type(type, true));
    }
    try {
      return switch (type.kind()) {
        case BOOLEAN -> literal.setBoolean((Boolean) value);
        case SMALLINT -> literal.setI16(Math.toIntExact((Long) value));
        case INTEGER -> literal.setI32(Math.toIntExact((Long) value));
        case BIGINT -> literal.setI64((Long) value);
        case DECIMAL -> literal.setDecimal(decimal((BigDecimal) value, type));
        case DOUBLE -> literal.setFp64((Double) value);
        case CHAR, VARCHAR -> literal.setString((String) value);
        case DATE -> literal.setDate(Math.toIntExact(((LocalDate) value).toEpochDay()));
        case TIMESTAMP ->
            literal.setPrecisionTimestamp(
                Expression.Literal.PrecisionTimestamp.newBuilder()
                    .setPrecision(TypeReader.MICROSECOND_DIGITS)
                    .setValue(
                        ChronoUnit.MICROS.between(
                            LocalDate.EPOCH.atStartOfDay(), (LocalDateTime) value)));
        case INTERVAL -> literal.setIntervalDayToSecond(days((Interval) value));
        default -> throw refusal("an opaque value");
      };
    } catch (ArithmeticException e) {
      throw refusal("the " + type + " " + Values.toText(value));
    }
  }

  private static Expression.Literal.Decimal.Builder decimal(BigDecimal number, Type type) {
    BigInteger digits = number.setScale(type.scale(), RoundingMode.UNNECESSARY).unscaledValue();
    byte[] bytes = new byte[TypeReader.DECIMAL_BYTES];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = digits.shiftRight(Byte.SIZE * i).byteValue();
    }
    return Expression.Literal.Decimal.newBuilder()
        .setValue(ByteString.copyFrom(bytes))
        .setPrecision(type.precision())
        .setScale(type.scale());
  }

  private static Expression.Literal.IntervalDayToSecond.Builder days(Interval interval) {
    if (interval.months() != 0) {
      throw refusal("an interval of months that is not added to a date");
    }
    return Expression.Literal.IntervalDayToSecond.newBuilder()
        .setDays(interval.days())
        .setSeconds(Math.toIntExact(interval.micros() / Interval.MICROS_PER_SECOND))
        .setPrecision(TypeReader.MICROSECOND_DIGITS)
        .setSubseconds(interval.micros() % Interval.MICROS_PER_SECOND);
  }
}
