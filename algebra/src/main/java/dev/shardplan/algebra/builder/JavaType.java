package dev.shardplan.algebra.builder;

import com.google.common.primitives.Primitives;
import com.google.common.primitives.Shorts;
import com.google.common.primitives.SignedBytes;
import com.google.common.reflect.TypeToken;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.TypeMismatchException;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.type.Citext;
import dev.shardplan.algebra.type.EnumValue;
import dev.shardplan.algebra.type.JavaClasses;
import dev.shardplan.algebra.type.OpaqueValue;
import dev.shardplan.algebra.type.Struct;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A Java class with the SQL type that its values have in a query.
 *
 * @param items a list's items, if their class has a SQL type
 */
record JavaType<T>(Class<T> javaClass, Type sqlType, @Nullable JavaType<?> items) {
  static <T> JavaType<T> of(Class<T> javaClass) {
    return new JavaType<>(Primitives.wrap(javaClass), JavaClasses.typeOf(javaClass), null);
  }

  /** As {@link #of}, but also knows the items of a type such as {@code List<UUID>}. */
  static JavaType<?> ofGeneric(java.lang.reflect.Type generic) {
    Type sqlType = JavaClasses.typeOf(generic);
    return sqlType.kind() == Type.Kind.ARRAY
        ? new JavaType<>(List.class, sqlType, ofGeneric(JavaClasses.itemsOf(generic)))
        : of(TypeToken.of(generic).getRawType());
  }

  Literal literal(@Nullable T value) {
    if (value == null || sqlType.equals(Type.OPAQUE)) {
      return new Literal(value, sqlType);
    }
    return sqlType.isNested() ? new Literal(sqlType.fromJava(value), sqlType) : Literal.of(value);
  }

  @Nullable Object toSql(@Nullable T value) {
    return value instanceof BigInteger whole && sqlType.isNumber()
        ? new BigDecimal(whole)
        : literal(value).value();
  }

  /** A value of the class that its SQL type names, in this class. No whole number is cut. */
  @Nullable T fromSql(@Nullable Object value) {
    if (value == null) {
      return null;
    }
    Object original = JavaClasses.originalOf(value);
    if (items == null && javaClass.isInstance(original)) {
      return javaClass.cast(original);
    }
    try {
      return javaClass.cast(converted(value));
    } catch (ArithmeticException | IllegalArgumentException | ClassCastException e) {
      throw new EvaluationException(
          "the value " + Values.toText(value) + " is no " + javaClass.getSimpleName());
    }
  }

  private Object converted(Object value) {
    if (items != null) {
      List<@Nullable Object> list = new ArrayList<>();
      for (Object item : (List<?>) value) {
        list.add(items.fromSql(item));
      }
      return Collections.unmodifiableList(list);
    }
    if (javaClass.isEnum()) {
      return javaClass.getEnumConstants()[((EnumValue) sqlType.fromJava(value)).ordinal()];
    }
    if (value instanceof Citext text && sqlType.isText()) {
      return text.text();
    }
    return sqlType.isNumber() ? narrowed((Number) value) : value;
  }

  private Number narrowed(Number number) {
    if (javaClass == Integer.class) {
      return Math.toIntExact(number.longValue());
    }
    if (javaClass == Short.class) {
      return Shorts.checkedCast(number.longValue());
    }
    if (javaClass == Byte.class) {
      return SignedBytes.checkedCast(number.longValue());
    }
    if (javaClass == Float.class) {
      return number.floatValue();
    }
    if (javaClass == Double.class) {
      return number.doubleValue();
    }
    return javaClass == BigInteger.class ? Values.toDecimal(number).toBigIntegerExact() : number;
  }

  /** The expression, if all its values can be read as this class. */
  @CanIgnoreReturnValue
  Expression checked(Expression expression) {
    if (!reads(expression.type())) {
      throw new TypeMismatchException(
          expression
              + " is "
              + expression.type()
              + ", which cannot be read as "
              + javaClass.getSimpleName());
    }
    return expression;
  }

  private boolean reads(Type type) {
    return type.fitsIn(sqlType)
        || switch (type.kind()) {
          case REAL -> sqlType.equals(Type.DOUBLE);
          case CITEXT -> sqlType.isText();
          case TIMESTAMPTZ -> javaClass.isAssignableFrom(Instant.class);
          case TIME -> javaClass.isAssignableFrom(LocalTime.class);
          case UUID -> javaClass.isAssignableFrom(UUID.class);
          case BYTEA -> javaClass.isAssignableFrom(byte[].class);
          case ENUM ->
              javaClass.isEnum()
                  && type.labels().stream()
                      .allMatch(label -> EnumValue.match(label, sqlType.labels()).isPresent());
          case ARRAY ->
              items == null ? javaClass.isAssignableFrom(List.class) : items.reads(type.element());
          case STRUCT -> javaClass == Struct.class;
          case MAP -> javaClass.isAssignableFrom(SortedMap.class);
          // Each value is checked as it is read.
          case OPAQUE -> type.commonWith(sqlType).isPresent() || javaClass == OpaqueValue.class;
          default -> false;
        };
  }
}
