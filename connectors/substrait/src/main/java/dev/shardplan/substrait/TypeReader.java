package dev.shardplan.substrait;

import com.google.common.primitives.Bytes;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.type.Casts;
import dev.shardplan.algebra.type.Interval;
import dev.shardplan.algebra.type.Type;
import io.substrait.proto.Expression;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reads Substrait's types and literals. */
@SuppressWarnings("deprecation") // Producers still write the older timestamps and intervals.
final class TypeReader {
  static final int MICROSECOND_DIGITS = 6;
  static final int DECIMAL_BYTES = 16;
  static final int MOST_DIGITS = 38;
  private static final int FINEST_DIGITS = 12;

  private TypeReader() {}

  static Type type(io.substrait.proto.Type type) {
    return switch (type.getKindCase()) {
      case BOOL -> Type.BOOLEAN;
      case I8, I16 -> Type.SMALLINT;
      case I32 -> Type.INTEGER;
      case I64 -> Type.BIGINT;
      case FP64 -> Type.DOUBLE;
      case DECIMAL -> decimal(type.getDecimal().getPrecision(), type.getDecimal().getScale());
      case STRING -> Type.VARCHAR;
      case VARCHAR -> Type.varchar(Math.max(0, type.getVarchar().getLength()));
      case FIXED_CHAR -> fixedText(type.getFixedChar().getLength());
      case DATE -> Type.DATE;
      case TIMESTAMP, PRECISION_TIMESTAMP -> Type.TIMESTAMP;
      case INTERVAL_YEAR, INTERVAL_DAY, INTERVAL_COMPOUND -> Type.INTERVAL;
      default -> throw PlanReader.refusal("type", type.getKindCase());
    };
  }

  /** The type of a function's result, which some producers leave out. */
  static Type result(io.substrait.proto.Type type) {
    return type.getKindCase() == io.substrait.proto.Type.KindCase.KIND_NOT_SET
        ? Type.NULL
        : type(type);
  }

  /** The type of a stored column, which can be carried even if nothing can be computed from it. */
  static Type stored(io.substrait.proto.Type type) {
    return switch (type.getKindCase()) {
      case FP32 -> Type.DOUBLE;
      case BINARY,
          FIXED_BINARY,
          UUID,
          TIME,
          PRECISION_TIME,
          TIMESTAMP_TZ,
          PRECISION_TIMESTAMP_TZ,
          USER_DEFINED ->
          Type.OPAQUE;
      default -> type(type);
    };
  }

  private static Type decimal(int precision, int scale) {
    if (precision < 1 || scale < 0 || scale > precision || precision > Type.MOST_DIGITS) {
      throw new InvalidQueryException("there is no type decimal<" + precision + "," + scale + ">");
    }
    return Type.decimal(precision, scale);
  }

  private static Type fixedText(int length) {
    return new Type(Type.Kind.CHAR, Math.max(0, length), 0);
  }

  static Value literal(Expression.Literal literal) {
    try {
      return switch (literal.getLiteralTypeCase()) {
        case NULL -> constant(null, type(literal.getNull()));
        case BOOLEAN -> constant(literal.getBoolean(), Type.BOOLEAN);
        case I8 -> constant(Casts.checkRange(literal.getI8(), Type.SMALLINT), Type.SMALLINT);
        case I16 -> constant(Casts.checkRange(literal.getI16(), Type.SMALLINT), Type.SMALLINT);
        case I32 -> constant((long) literal.getI32(), Type.INTEGER);
        case I64 -> constant(literal.getI64(), Type.BIGINT);
        case FP32 -> constant((double) literal.getFp32(), Type.DOUBLE);
        case FP64 -> constant(literal.getFp64(), Type.DOUBLE);
        case DECIMAL -> decimal(literal.getDecimal());
        case STRING -> text(literal.getString(), Type.VARCHAR);
        case VAR_CHAR -> text(literal.getVarChar().getValue(), Type.VARCHAR);
        case FIXED_CHAR -> text(literal.getFixedChar(), fixedText(literal.getFixedChar().length()));
        case DATE -> constant(LocalDate.ofEpochDay(literal.getDate()), Type.DATE);
        case TIMESTAMP -> timestamp(literal.getTimestamp());
        case PRECISION_TIMESTAMP ->
            timestamp(
                micros(
                    literal.getPrecisionTimestamp().getValue(),
                    literal.getPrecisionTimestamp().getPrecision()));
        case INTERVAL_YEAR_TO_MONTH ->
            constant(interval(literal.getIntervalYearToMonth()), Type.INTERVAL);
        case INTERVAL_DAY_TO_SECOND ->
            constant(interval(literal.getIntervalDayToSecond()), Type.INTERVAL);
        case INTERVAL_COMPOUND ->
            constant(
                interval(literal.getIntervalCompound().getIntervalYearToMonth())
                    .plus(interval(literal.getIntervalCompound().getIntervalDayToSecond())),
                Type.INTERVAL);
        default -> throw PlanReader.refusal("literal", literal.getLiteralTypeCase());
      };
    } catch (ArithmeticException | EvaluationException e) {
      throw new InvalidQueryException(
          "the literal \""
              + Names.fold(literal.getLiteralTypeCase().name())
              + "\" is out of range, or finer than a microsecond");
    }
  }

  private static Value constant(@Nullable Object value, Type type) {
    Term term = Terms.of(new Literal(value, type));
    return new Value(term, type, term, false);
  }

  private static Value text(String text, Type type) {
    Term term = Terms.of(text);
    return new Value(term, type, term, text.endsWith(" "));
  }

  private static Value decimal(Expression.Literal.Decimal decimal) {
    byte[] bytes = decimal.getValue().toByteArray();
    Type type = decimal(decimal.getPrecision(), decimal.getScale());
    if (bytes.length != DECIMAL_BYTES) {
      throw new InvalidQueryException("a decimal literal has 16 bytes, not " + bytes.length);
    }
    Bytes.reverse(bytes);
    Term term = Terms.of(new BigDecimal(new BigInteger(bytes), type.scale()));
    return new Value(term, type);
  }

  private static Value timestamp(long micros) {
    return constant(LocalDate.EPOCH.atStartOfDay().plus(micros, ChronoUnit.MICROS), Type.TIMESTAMP);
  }

  private static long micros(long units, int precision) {
    if (precision < 0 || precision > FINEST_DIGITS) {
      throw new InvalidQueryException("a time cannot have the precision " + precision);
    }
    return BigDecimal.valueOf(units, precision).movePointRight(MICROSECOND_DIGITS).longValueExact();
  }

  private static Interval interval(Expression.Literal.IntervalYearToMonth interval) {
    return new Interval(Math.toIntExact(12L * interval.getYears() + interval.getMonths()), 0, 0);
  }

  private static Interval interval(Expression.Literal.IntervalDayToSecond interval) {
    long fraction =
        interval.hasPrecision()
            ? micros(interval.getSubseconds(), interval.getPrecision())
            : interval.getMicroseconds();
    return new Interval(
        0,
        interval.getDays(),
        Math.addExact(interval.getSeconds() * Interval.MICROS_PER_SECOND, fraction));
  }
}
