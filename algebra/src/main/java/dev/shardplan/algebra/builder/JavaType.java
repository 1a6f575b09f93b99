package dev.shardplan.algebra.builder;

import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.Primitives;
import com.google.common.primitives.Shorts;
import com.google.common.primitives.SignedBytes;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.TypeMismatchException;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.type.Interval;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalDateTime;
import org.jspecify.annotations.Nullable;

/** A Java class with the SQL type that its values have in a query. */
record JavaType<T>(Class<T> javaClass, Type sqlType) {
  private static final ImmutableMap<Class<?>, Type> SQL_TYPES =
      ImmutableMap.<Class<?>, Type>builder()
          .put(Boolean.class, Type.BOOLEAN)
          .put(Byte.class, Type.SMALLINT)
          .put(Short.class, Type.SMALLINT)
          .put(Integer.class, Type.INTEGER)
          .put(Long.class, Type.BIGINT)
          .put(BigInteger.class, Type.DECIMAL)
          .put(BigDecimal.class, Type.DECIMAL)
          .put(Float.class, Type.DOUBLE)
          .put(Double.class, Type.DOUBLE)
          .put(String.class, Type.VARCHAR)
          .put(LocalDate.class, Type.DATE)
          .put(LocalDateTime.class, Type.TIMESTAMP)
          .put(Interval.class, Type.INTERVAL)
          .buildOrThrow();

  static <T> JavaType<T> of(Class<T> javaClass) {
    Class<T> boxed = Primitives.wrap(javaClass);
    return new JavaType<>(boxed, SQL_TYPES.getOrDefault(boxed, Type.OPAQUE));
  }

  Literal literal(@Nullable T value) {
    return value == null || sqlType.equals(Type.OPAQUE)
        ? new Literal(value, sqlType)
        : Literal.of(value);
  }

  @Nullable Object toSql(@Nullable T value) {
    return value instanceof BigInteger whole && sqlType.isNumber()
        ? new BigDecimal(whole)
        : literal(value).value();
  }

  /** A value of the class that its SQL type names, in this class. No whole number is cut. */
  @Nullable T fromSql(@Nullable Object value) {
    if (value == null || javaClass.isInstance(value)) {
      return javaClass.cast(value);
    }
    try {
      return javaClass.cast(sqlType.isNumber() ? narrowed((Number) value) : value);
    } catch (ArithmeticException | IllegalArgumentException | ClassCastException e) {
      throw new EvaluationException(
          "the value " + Values.toText(value) + " is no " + javaClass.getSimpleName());
    }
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
    return javaClass == BigInteger.class ? Values.toDecimal(number).toBigIntegerExact() : number;
  }

  /** The expression, if all its values are of this class. */
  @CanIgnoreReturnValue
  Expression checked(Expression expression) {
    if (!expression.type().fitsIn(sqlType)) {
      throw new TypeMismatchException(
          expression
              + " is "
              + expression.type()
              + ", which cannot be read as "
              + javaClass.getSimpleName());
    }
    return expression;
  }
}
