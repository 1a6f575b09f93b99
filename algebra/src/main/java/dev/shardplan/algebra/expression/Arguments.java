package dev.shardplan.algebra.expression;

import static java.util.Objects.requireNonNull;

import dev.shardplan.algebra.type.Interval;
import dev.shardplan.algebra.type.Values;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import org.jspecify.annotations.Nullable;

/** The values that a function is called with. The typed readers are for values known not NULL. */
public final class Arguments {
  private final @Nullable Object[] values;

  /** A view of the array, not a copy. */
  public Arguments(@Nullable Object[] values) {
    this.values = values;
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

  public Interval interval(int index) {
    return (Interval) value(index);
  }
}
