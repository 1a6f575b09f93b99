package dev.shardplan.substrait;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.type.Type;
import io.substrait.proto.Type.Nullability;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * Writes types. In a written plan all text is a string, since ours has no padding, each decimal has
 * a precision and a scale, and an instant has no zone.
 */
@SuppressWarnings("deprecation") // Only the older type of times has functions.
final class TypeWriter {
  /** The type of a quotient. Substrait's own rule would often leave it only six places. */
  static final Type QUOTIENT = Type.decimal(TypeReader.MOST_DIGITS, 18);

  private TypeWriter() {}

  /** The type under which a stored column is written, if there is one. */
  static Optional<Type> stored(Type type) {
    return type.contains(TypeWriter::hasNoCounterpart)
        ? Optional.empty()
        : Optional.of(common(List.of(type), type));
  }

  private static boolean hasNoCounterpart(Type type) {
    return switch (type.kind()) {
      case DECIMAL -> type.precision() == 0 || type.precision() > TypeReader.MOST_DIGITS;
      case INTERVAL, OPAQUE -> true;
      default -> false;
    };
  }

  /** The written type that values of these written types take where ours is the given one. */
  static Type common(List<Type> types, Type ours) {
    List<Type> known = keepIf(types, type -> !type.equals(Type.NULL));
    return switch (ours.kind()) {
      case DECIMAL ->
          decimal(
              known.stream().mapToInt(Type::wholeDigits).max().orElse(1),
              known.stream().mapToInt(Type::scale).max().orElse(0));
      case TIMESTAMPTZ -> Type.TIMESTAMPTZ;
      case ARRAY, STRUCT, MAP ->
          NestedTypes.withParts(
              ours,
              i ->
                  common(
                      mapAll(known, type -> NestedTypes.part(type, i)), NestedTypes.part(ours, i)));
      default -> ours.unlimited();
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
      case REAL -> "fp32";
      case DOUBLE -> "fp64";
      case CHAR, VARCHAR, NULL -> "str";
      case DATE -> "date";
      case TIMESTAMP -> "pts";
      case TIMESTAMPTZ -> "ptstz";
      case TIME -> "time";
      case INTERVAL -> "iday";
      case UUID -> "uuid";
      case BYTEA -> "vbin";
      case ARRAY -> "list";
      case STRUCT -> "struct";
      case MAP -> "map";
      case INET, CITEXT, JSONB, ENUM -> "u!" + Names.of(type.kind());
      case OPAQUE -> throw refusal("an opaque value");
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
      case REAL -> written.getFp32Builder().setNullability(nullability);
      case DOUBLE -> written.getFp64Builder().setNullability(nullability);
      case CHAR, VARCHAR, NULL -> written.getStringBuilder().setNullability(nullability);
      case DATE -> written.getDateBuilder().setNullability(nullability);
      case TIMESTAMP ->
          written
              .getPrecisionTimestampBuilder()
              .setPrecision(TypeReader.MICROSECOND_DIGITS)
              .setNullability(nullability);
      case TIMESTAMPTZ ->
          written
              .getPrecisionTimestampTzBuilder()
              .setPrecision(TypeReader.MICROSECOND_DIGITS)
              .setNullability(nullability);
      case TIME -> written.getTimeBuilder().setNullability(nullability);
      case UUID -> written.getUuidBuilder().setNullability(nullability);
      case BYTEA -> written.getBinaryBuilder().setNullability(nullability);
      case ARRAY ->
          written.getListBuilder().setType(type(type.element(), true)).setNullability(nullability);
      case STRUCT ->
          written
              .getStructBuilder()
              .addAllTypes(mapAll(type.fields(), field -> type(field.type(), true)))
              .setNullability(nullability);
      case MAP ->
          written
              .getMapBuilder()
              .setKey(type(type.keyType(), false))
              .setValue(type(type.valueType(), true))
              .setNullability(nullability);
      case INET, CITEXT, JSONB, ENUM ->
          written
              .getUserDefinedBuilder()
              .setTypeReference(OwnTypes.anchor(type.kind()))
              .addAllTypeParameters(OwnTypes.parameters(type))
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

  static Type exactly(BigDecimal number) {
    int scale = Math.max(0, number.scale());
    int wholeDigits = Math.max(0, number.precision() - number.scale());
    if (wholeDigits + scale > TypeReader.MOST_DIGITS) {
      throw refusal("a decimal of more than " + TypeReader.MOST_DIGITS + " digits");
    }
    return decimal(wholeDigits, scale);
  }
}
