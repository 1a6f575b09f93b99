package dev.shardplan.algebra.expression;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.type.JavaClasses;
import dev.shardplan.algebra.type.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.temporal.Temporal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A constant, or NULL. */
public final class Literal extends Expression {
  public static final Literal TRUE = new Literal(true, Type.BOOLEAN);
  public static final Literal FALSE = new Literal(false, Type.BOOLEAN);
  public static final Literal UNKNOWN = new Literal(null, Type.BOOLEAN);

  private final @Nullable Object value;

  /** The value must be of the class that the type's kind names. */
  public Literal(@Nullable Object value, Type type) {
    super(
        type,
        value == null
            ? Type.Kind.NULL
            : value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value,
        ImmutableList.of());
    this.value = value;
  }

  /** The constant for a Java value. Whole numbers are integers if they fit, as in SQL text. */
  public static Literal of(@Nullable Object value) {
    if (value == null) {
      return new Literal(null, Type.NULL);
    }
    if (value instanceof Boolean truth) {
      return truth ? TRUE : FALSE;
    }
    if (value instanceof Long
        || value instanceof Integer
        || value instanceof Short
        || value instanceof Byte) {
      long whole = ((Number) value).longValue();
      return new Literal(whole, whole == (int) whole ? Type.INTEGER : Type.BIGINT);
    }
    if (value instanceof Double || value instanceof Float) {
      return new Literal(((Number) value).doubleValue(), Type.DOUBLE);
    }
    if (value instanceof BigInteger whole) {
      return whole.bitLength() < Long.SIZE
          ? of(whole.longValue())
          : new Literal(new BigDecimal(whole), Type.DECIMAL);
    }
    Type type = JavaClasses.typeOfValue(value);
    // A time with nanoseconds is still compared exactly.
    return new Literal(value instanceof Temporal ? value : type.fromJava(value), type);
  }

  public @Nullable Object value() {
    return value;
  }

  public boolean isNull() {
    return value == null;
  }

  @Override
  Expression withOperands(List<Expression> replacements) {
    return this;
  }

  @Override
  public <R> R accept(Visitor<R> visitor) {
    return visitor.literal(this);
  }
}
