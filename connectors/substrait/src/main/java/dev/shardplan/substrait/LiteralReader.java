package dev.shardplan.substrait;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.primitives.Bytes;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.type.Casts;
import dev.shardplan.algebra.type.Interval;
import dev.shardplan.algebra.type.Struct;
import dev.shardplan.algebra.type.Type;
import io.substrait.proto.Expression;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reads the constants of one plan. */
@SuppressWarnings("deprecation") // Producers still write the older times and intervals.
final class LiteralReader {
  static final int DECIMAL_BYTES = 16;
  private static final int UUID_BYTES = 16;
  private static final int FINEST_DIGITS = 12;
  private static final long NANOS_PER_MICRO = 1000;

  private final TypeReader types;

  LiteralReader(TypeReader types) {
    this.types = types;
  }

  Value read(Expression.Literal literal) {
    try {
      return switch (literal.getLiteralTypeCase()) {
        case NULL -> constant(null, types.type(literal.getNull()));
        case BOOLEAN -> constant(literal.getBoolean(), Type.BOOLEAN);
        case I8 -> constant(Casts.checkRange(literal.getI8(), Type.SMALLINT), Type.SMALLINT);
        case I16 -> constant(Casts.checkRange(literal.getI16(), Type.SMALLINT), Type.SMALLINT);
        case I32 -> constant((long) literal.getI32(), Type.INTEGER);
        case I64 -> constant(literal.getI64(), Type.BIGINT);
        case FP32 -> constant(literal.getFp32(), Type.REAL);
        case FP64 -> constant(literal.getFp64(), Type.DOUBLE);
        case DECIMAL -> decimal(literal.getDecimal());
        case STRING -> text(literal.getString(), Type.VARCHAR);
        case VAR_CHAR -> text(literal.getVarChar().getValue(), Type.VARCHAR);
        case FIXED_CHAR ->
            text(literal.getFixedChar(), TypeReader.fixedText(literal.getFixedChar().length()));
        case DATE -> constant(LocalDate.ofEpochDay(literal.getDate()), Type.DATE);
        case TIMESTAMP -> timestamp(literal.getTimestamp());
        case PRECISION_TIMESTAMP ->
            timestamp(
                micros(
                    literal.getPrecisionTimestamp().getValue(),
                    literal.getPrecisionTimestamp().getPrecision()));
        case TIMESTAMP_TZ -> instant(literal.getTimestampTz());
        case PRECISION_TIMESTAMP_TZ ->
            instant(
                micros(
                    literal.getPrecisionTimestampTz().getValue(),
                    literal.getPrecisionTimestampTz().getPrecision()));
        case TIME -> time(literal.getTime());
        case PRECISION_TIME ->
            time(
                micros(
                    literal.getPrecisionTime().getValue(),
                    literal.getPrecisionTime().getPrecision()));
        case UUID -> uuid(literal.getUuid().asReadOnlyByteBuffer());
        case BINARY -> constant(literal.getBinary().toByteArray(), Type.BYTEA);
        case FIXED_BINARY -> constant(literal.getFixedBinary().toByteArray(), Type.BYTEA);
        case USER_DEFINED -> own(literal.getUserDefined());
        case LIST -> list(literal.getList());
        case EMPTY_LIST ->
            nested(
                List.of(),
                types.type(
                    io.substrait.proto.Type.newBuilder().setList(literal.getEmptyList()).build()));
        case MAP -> map(literal.getMap());
        case EMPTY_MAP ->
            nested(
                Map.of(),
                types.type(
                    io.substrait.proto.Type.newBuilder().setMap(literal.getEmptyMap()).build()));
        case STRUCT -> struct(literal.getStruct());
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
    } catch (ArithmeticException | DateTimeException | EvaluationException e) {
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
    Type type = TypeReader.decimal(decimal.getPrecision(), decimal.getScale());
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

  private static Value instant(long micros) {
    return constant(Instant.EPOCH.plus(micros, ChronoUnit.MICROS), Type.TIMESTAMPTZ);
  }

  private static Value time(long micros) {
    return constant(LocalTime.ofNanoOfDay(Math.multiplyExact(micros, NANOS_PER_MICRO)), Type.TIME);
  }

  private static Value uuid(ByteBuffer bytes) {
    if (bytes.remaining() != UUID_BYTES) {
      throw new InvalidQueryException("a uuid literal has 16 bytes, not " + bytes.remaining());
    }
    return constant(new UUID(bytes.getLong(), bytes.getLong()), Type.UUID);
  }

  private Value own(Expression.Literal.UserDefined literal) {
    Type type = types.own(literal.getTypeReference(), literal.getTypeParametersList());
    List<Expression.Literal> fields = literal.getStruct().getFieldsList();
    if (fields.size() != 1 || !fields.get(0).hasString()) {
      throw new InvalidQueryException("a literal of type " + type + " is a struct of one string");
    }
    try {
      return constant(type.fromText(fields.get(0).getString()), type);
    } catch (EvaluationException e) {
      throw new InvalidQueryException(String.valueOf(e.getMessage()));
    }
  }

  private Value list(Expression.Literal.List list) {
    List<Value> items = mapAll(list.getValuesList(), this::read);
    return nested(contents(items), Type.arrayOf(sharedType(items)));
  }

  private Value struct(Expression.Literal.Struct struct) {
    List<Value> fields = mapAll(struct.getFieldsList(), this::read);
    return nested(new Struct(contents(fields)), NestedTypes.anonymous(mapAll(fields, Value::type)));
  }

  private Value map(Expression.Literal.Map map) {
    List<Value> keys = mapAll(map.getKeyValuesList(), entry -> read(entry.getKey()));
    List<Value> values = mapAll(map.getKeyValuesList(), entry -> read(entry.getValue()));
    Type type = Type.mapOf(sharedType(keys), sharedType(values));
    Map<Object, @Nullable Object> entries = new TreeMap<>(type.keyType()::compare);
    for (int i = 0; i < keys.size(); i++) {
      Object key = content(keys.get(i));
      if (key == null || entries.containsKey(key)) {
        throw new UnsupportedQueryException("a map with a NULL key, or with one key twice,");
      }
      entries.put(key, content(values.get(i)));
    }
    return nested(entries, type);
  }

  private static Value nested(Object parts, Type type) {
    return constant(type.unlimited().fromJava(parts), type);
  }

  private static Type sharedType(List<Value> values) {
    if (values.isEmpty()
        || values.stream().map(value -> value.type().unlimited()).distinct().count() > 1) {
      throw new InvalidQueryException("a list or a map literal needs items, all of one type");
    }
    Type first = values.get(0).type();
    return values.stream().allMatch(value -> value.type().equals(first))
        ? first
        : first.unlimited();
  }

  private static List<@Nullable Object> contents(List<Value> constants) {
    List<@Nullable Object> contents = new ArrayList<>();
    constants.forEach(constant -> contents.add(content(constant)));
    return contents;
  }

  private static @Nullable Object content(Value constant) {
    return constant.term().constant().orElseThrow().value();
  }

  private static long micros(long units, int precision) {
    if (precision < 0 || precision > FINEST_DIGITS) {
      throw new InvalidQueryException("a time cannot have the precision " + precision);
    }
    return BigDecimal.valueOf(units, precision)
        .movePointRight(TypeReader.MICROSECOND_DIGITS)
        .longValueExact();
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
