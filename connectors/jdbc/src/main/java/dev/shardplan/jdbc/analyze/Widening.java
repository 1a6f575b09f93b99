package dev.shardplan.jdbc.analyze;

import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The type that holds a column's values in two files. SQL's common type will not always do: it
 * drops a decimal's limits, rounds an integer to a real, and pairs a struct's fields by position.
 */
final class Widening {
  private Widening() {}

  static Optional<Type> of(Type one, Type other) {
    if (one.equals(other)) {
      return Optional.of(one);
    }
    if (one.isNested() && one.kind() == other.kind()) {
      return ofNested(one, other);
    }
    if (one.isNumber() && other.isNumber()) {
      return Optional.of(ofNumbers(one, other));
    }
    // Times are opaque in the files where they have nanoseconds.
    if (one.kind() == Type.Kind.OPAQUE && other.isPointInTime()) {
      return Optional.of(one);
    }
    return other.kind() == Type.Kind.OPAQUE && one.isPointInTime()
        ? Optional.of(other)
        : one.commonWith(other);
  }

  static boolean isExact(Type type) {
    return type.isNumber() && !type.isFloatingPoint();
  }

  private static Type ofNumbers(Type one, Type other) {
    if (one.isFloatingPoint() || other.isFloatingPoint()) {
      return Type.DOUBLE;
    }
    if (one.isInteger() && other.isInteger()) {
      return one.fitsIn(other) ? other : one;
    }
    int scale = Math.max(one.scale(), other.scale());
    int digits = Math.max(one.wholeDigits(), other.wholeDigits()) + scale;
    return digits <= CsvTypes.MOST_DIGITS ? Type.decimal(digits, scale) : Type.DECIMAL;
  }

  private static Optional<Type> ofNested(Type one, Type other) {
    if (one.kind() == Type.Kind.ARRAY) {
      return of(one.element(), other.element()).map(Type::arrayOf);
    }
    if (one.kind() == Type.Kind.MAP) {
      return of(one.keyType(), other.keyType())
          .flatMap(
              key -> of(one.valueType(), other.valueType()).map(value -> Type.mapOf(key, value)));
    }
    Map<String, Type.Field> fields = new LinkedHashMap<>();
    one.fields().forEach(field -> fields.put(Names.fold(field.name()), field));
    for (Type.Field field : other.fields()) {
      Type.Field first = fields.getOrDefault(Names.fold(field.name()), field);
      Optional<Type> type = of(first.type(), field.type());
      if (type.isEmpty()) {
        return Optional.empty();
      }
      fields.put(Names.fold(field.name()), new Type.Field(first.name(), type.get()));
    }
    return Optional.of(Type.structOf(new ArrayList<>(fields.values())));
  }
}
