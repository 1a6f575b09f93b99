package dev.shardplan.substrait;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.primitives.Bytes;
import com.google.common.primitives.Longs;
import com.google.protobuf.ByteString;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.type.Interval;
import dev.shardplan.algebra.type.Struct;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import io.substrait.proto.Expression;
import io.substrait.proto.Type.Nullability;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes constants. */
@SuppressWarnings("deprecation") // Only the older type of times has functions.
final class LiteralWriter {
  private LiteralWriter() {}

  /** The narrowest written type of a constant. */
  static Type typeOf(Literal literal) {
    return typeOf(Stream.ofNullable(literal.value()).toList(), literal.type());
  }

  /** The narrowest written type of all these values, none of which is NULL. */
  private static Type typeOf(List<?> values, Type type) {
    if (type.isNested()) {
      return NestedTypes.withParts(
          type,
          i ->
              typeOf(
                  values.stream()
                      .<Object>flatMap(value -> parts(value, type, i).stream())
                      .filter(Objects::nonNull)
                      .toList(),
                  NestedTypes.part(type, i)));
    }
    return TypeWriter.common(
        type.kind() == Type.Kind.DECIMAL
            ? mapAll(values, number -> TypeWriter.exactly(Values.toDecimal((Number) number)))
            : List.of(),
        type);
  }

  /** The values that are of one of a nested type's parts. */
  private static Collection<? extends @Nullable Object> parts(Object value, Type type, int part) {
    return switch (type.kind()) {
      case ARRAY -> (List<?>) value;
      case MAP -> part == 0 ? ((Map<?, ?>) value).keySet() : ((Map<?, ?>) value).values();
      default -> ((Struct) value).values().subList(part, part + 1);
    };
  }

  /** A value, which must be of the class of the type's kind. */
  static Expression.Literal.Builder literal(@Nullable Object value, Type type) {
    Expression.Literal.Builder literal = Expression.Literal.newBuilder();
    if (value == null) {
      return literal.setNull(TypeWriter.type(type, true));
    }
    try {
      return switch (type.kind()) {
        case BOOLEAN -> literal.setBoolean((Boolean) value);
        case SMALLINT -> literal.setI16(Math.toIntExact((Long) value));
        case INTEGER -> literal.setI32(Math.toIntExact((Long) value));
        case BIGINT -> literal.setI64((Long) value);
        case DECIMAL -> literal.setDecimal(decimal((BigDecimal) value, type));
        case REAL -> literal.setFp32((Float) value);
        case DOUBLE -> literal.setFp64((Double) value);
        case CHAR, VARCHAR -> literal.setString((String) value);
        case DATE -> literal.setDate(Math.toIntExact(((LocalDate) value).toEpochDay()));
        case TIMESTAMP -> literal.setPrecisionTimestamp(timestamp((LocalDateTime) value));
        case TIMESTAMPTZ ->
            literal.setPrecisionTimestampTz(
                timestamp(LocalDateTime.ofInstant((Instant) type.fromJava(value), ZoneOffset.UTC)));
        case TIME ->
            literal.setTime(((LocalTime) type.fromJava(value)).getLong(ChronoField.MICRO_OF_DAY));
        case INTERVAL -> literal.setIntervalDayToSecond(days((Interval) value));
        case UUID -> literal.setUuid(bytes((UUID) value));
        case BYTEA -> literal.setBinary(ByteString.copyFrom((byte[]) value));
        case INET, CITEXT, JSONB, ENUM -> literal.setUserDefined(own(value, type));
        case ARRAY, STRUCT, MAP -> nested(value, type);
        case OPAQUE, NULL -> throw TypeWriter.refusal("an opaque value");
      };
    } catch (ArithmeticException e) {
      throw TypeWriter.refusal("the " + type + " " + type.toText(value));
    }
  }

  private static Expression.Literal.Builder nested(Object value, Type type) {
    Expression.Literal.Builder literal = Expression.Literal.newBuilder();
    if (value instanceof Struct struct) {
      for (int i = 0; i < struct.values().size(); i++) {
        literal.getStructBuilder().addFields(part(struct.values().get(i), type, i));
      }
    } else if (value instanceof Map<?, ?> map) {
      literal.setEmptyMap(TypeWriter.type(type, false).getMap());
      map.forEach(
          (key, item) ->
              literal
                  .getMapBuilder()
                  .addKeyValuesBuilder()
                  .setKey(literal(key, type.keyType()))
                  .setValue(part(item, type, 1)));
    } else {
      literal.setEmptyList(TypeWriter.type(type, false).getList());
      ((List<?>) value).forEach(item -> literal.getListBuilder().addValues(part(item, type, 0)));
    }
    return literal;
  }

  private static Expression.Literal part(@Nullable Object value, Type owner, int index) {
    return asNullable(literal(value, NestedTypes.part(owner, index)).build());
  }

  /** The same value, as one of a nullable type. */
  static Expression.Literal asNullable(Expression.Literal literal) {
    Expression.Literal.Builder nullable = literal.toBuilder();
    switch (literal.getLiteralTypeCase()) {
      case EMPTY_LIST ->
          nullable.getEmptyListBuilder().setNullability(Nullability.NULLABILITY_NULLABLE);
      case EMPTY_MAP ->
          nullable.getEmptyMapBuilder().setNullability(Nullability.NULLABILITY_NULLABLE);
      default -> nullable.setNullable(true);
    }
    return nullable.build();
  }

  private static Expression.Literal.UserDefined.Builder own(Object value, Type type) {
    return Expression.Literal.UserDefined.newBuilder()
        .setTypeReference(OwnTypes.anchor(type.kind()))
        .addAllTypeParameters(OwnTypes.parameters(type))
        .setStruct(
            Expression.Literal.Struct.newBuilder()
                .addFields(literal(type.toText(value), Type.VARCHAR)));
  }

  private static ByteString bytes(UUID uuid) {
    return ByteString.copyFrom(
        Bytes.concat(
            Longs.toByteArray(uuid.getMostSignificantBits()),
            Longs.toByteArray(uuid.getLeastSignificantBits())));
  }

  private static Expression.Literal.PrecisionTimestamp.Builder timestamp(LocalDateTime time) {
    return Expression.Literal.PrecisionTimestamp.newBuilder()
        .setPrecision(TypeReader.MICROSECOND_DIGITS)
        .setValue(ChronoUnit.MICROS.between(LocalDate.EPOCH.atStartOfDay(), time));
  }

  private static Expression.Literal.Decimal.Builder decimal(BigDecimal number, Type type) {
    BigInteger digits = number.setScale(type.scale(), RoundingMode.UNNECESSARY).unscaledValue();
    byte[] bytes = new byte[LiteralReader.DECIMAL_BYTES];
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
      throw TypeWriter.refusal("an interval of months that is not added to a date");
    }
    return Expression.Literal.IntervalDayToSecond.newBuilder()
        .setDays(interval.days())
        .setSeconds(Math.toIntExact(interval.micros() / Interval.MICROS_PER_SECOND))
        .setPrecision(TypeReader.MICROSECOND_DIGITS)
        .setSubseconds(interval.micros() % Interval.MICROS_PER_SECOND);
  }
}
