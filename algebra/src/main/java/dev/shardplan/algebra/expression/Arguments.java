package dev.shardplan.algebra.expression;

import static java.util.Objects.requireNonNull;

import dev.shardplan.algebra.type.Interval;
import dev.shardplan.algebra.type.Jsonb;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZonedDateTime;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The values that a function is called with. The typed readers are for values known not NULL. */
public final class Arguments {
  private final @Nullable Object[] values;
  private final List<Expression> operands;

  /** A view of the array, not a copy. */
  public Arguments(@Nullable Object[] values) {
    this(values, List.of());
  }

  /** Likewise, with the expressions that gave the values, for their types. */
  public Arguments(@Nullable Object[] values, List<Expression> operands) {
    this.values = values;
    this.operands = operands;
  }

  /** The type of an argument; opaque if the caller did not say. */
  public Type type(int index) {
    return operands.isEmpty() ? Type.OPAQUE : operands.get(index).type();
  }

  public int count() {
    return values.length;
  }

  public @Nullable Object orNull(int index) {
    return values[index];
  }

  public Object value(int index) {
    return requireNonNull(values[index]);
  }

  public boolean truth(int index) {
    return (Boolean) value(index);
  }

  public long integer(int index) {
    return (Long) value(index);
  }

  public BigDecimal decimal(int index) {
    return Values.toDecimal((Number) value(index));
  }

  public double real(int index) {
    return ((Number) value(index)).doubleValue();
  }

  public String text(int index) {
    return (String) value(index);
  }

  public LocalDate date(int index) {
    return (LocalDate) value(index);
  }

  public LocalDateTime timestamp(int index) {
    return (LocalDateTime) value(index);
  }

  public LocalTime time(int index) {
    return (LocalTime) value(index);
  }

  /** A timestamptz, in its type's zone. */
  public ZonedDateTime zoned(int index) {
    return ((Instant) value(index)).atZone(type(index).zone());
  }

  public List<? extends @Nullable Object> array(int index) {
    return (List<?>) value(index);
  }

  public byte[] bytes(int index) {
    return (byte[]) value(index);
  }

  public Jsonb jsonb(int index) {
    return (Jsonb) value(index);
  }

  public Interval interval(int index) {
    return (Interval) value(index);
  }
}
