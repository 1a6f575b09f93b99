package dev.shardplan.algebra.type;

import com.google.common.hash.Hasher;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that depends on how one family of types holds its values. A new family adds a {@link
 * Type.Kind}, a subclass, and a line to the table here.
 *
 * <p>No two families share a value class, so order, equality and hash need no type. The text form
 * does, for a time zone or the types of parts; where none is known it gets {@link Type#OPAQUE}.
 */
abstract class TypeOperators {
  private static final ClassValue<TypeOperators> BY_VALUE_CLASS =
      new ClassValue<>() {
        @Override
        protected TypeOperators computeValue(Class<?> valueClass) {
          return Stream.of(Type.Kind.values())
              .map(TypeOperators::of)
              .filter(family -> family.valueClass.isAssignableFrom(valueClass))
              .filter(family -> family != OpaqueOperators.INSTANCE)
              .findFirst()
              .orElse(JavaObjectOperators.INSTANCE);
        }
      };

  private final Class<?> valueClass;
  private final int fixedBytes;

  /** A family whose values vary in width has no fixed bytes. */
  TypeOperators(Class<?> valueClass, int fixedBytes) {
    this.valueClass = valueClass;
    this.fixedBytes = fixedBytes;
  }

  static TypeOperators of(Type.Kind kind) {
    return switch (kind) {
      case BOOLEAN -> BooleanOperators.INSTANCE;
      case SMALLINT, INTEGER, BIGINT, DECIMAL, REAL, DOUBLE -> NumberOperators.INSTANCE;
      case CHAR, VARCHAR -> TextOperators.INSTANCE;
      case CITEXT -> Citext.Operators.INSTANCE;
      case DATE -> TemporalOperators.DATE;
      case TIMESTAMP -> TemporalOperators.TIMESTAMP;
      case TIMESTAMPTZ -> TemporalOperators.TIMESTAMPTZ;
      case TIME -> TemporalOperators.TIME;
      case INTERVAL -> IntervalOperators.INSTANCE;
      case UUID -> UuidOperators.INSTANCE;
      case BYTEA -> ByteaOperators.INSTANCE;
      case INET -> Inet.Operators.INSTANCE;
      case ENUM -> EnumValue.Operators.INSTANCE;
      case JSONB -> Jsonb.Operators.INSTANCE;
      case ARRAY -> NestedOperators.ARRAY;
      case STRUCT -> NestedOperators.STRUCT;
      case MAP -> NestedOperators.MAP;
      case OPAQUE, NULL -> OpaqueOperators.INSTANCE;
    };
  }

  static TypeOperators ofValue(Object value) {
    // The commonest are spared the look-up.
    if (value instanceof Number) {
      return NumberOperators.INSTANCE;
    }
    return value instanceof String ? TextOperators.INSTANCE : BY_VALUE_CLASS.get(value.getClass());
  }

  abstract int compare(Object left, Object right);

  boolean equal(Object left, Object right) {
    return key(left).equals(ofValue(right).key(right));
  }

  Object key(Object value) {
    return value;
  }

  /** Adds the value's tag and bytes to a {@link RowHash}. Equal values add the same. */
  abstract void hash(Object value, Hasher hasher);

  boolean equalValuesAreSame(Type type) {
    return true;
  }

  String toText(Object value, Type type) {
    return value.toString();
  }

  /** Bad text may raise any of Java's exceptions for it. */
  abstract Object fromText(String text, Type type);

  /** Null if the object equals no value of the type. */
  @Nullable Object fromJava(Object object, Type type) {
    return valueClass.isInstance(object) ? object : null;
  }

  int fixedBytes(Type type) {
    return fixedBytes;
  }

  long bytes(Object value, Type type) {
    return fixedBytes(type);
  }

  OptionalDouble position(Object value) {
    return OptionalDouble.empty();
  }

  /** How far along the way from one bound to the next a value lies; anything where not known. */
  double share(Object low, Object value, Object high) {
    double start = position(low).orElse(0);
    return (position(value).orElse(0) - start) / (position(high).orElse(0) - start);
  }

  /** The value at a position, in the form of a given one; null if none can be made. */
  @Nullable Object valueAt(double position, Object like) {
    return null;
  }

  /** What the distance between two positions says of the values between them. */
  NumberLine.Spacing spacing(Object value) {
    return NumberLine.Spacing.UNKNOWN;
  }
}
