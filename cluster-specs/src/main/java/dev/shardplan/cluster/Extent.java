package dev.shardplan.cluster;

import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The values that one column can have in a shard or a partition. */
sealed interface Extent {
  Range ALL = new Range(null, null, false, true);

  /** Just these, among which NULL may be. */
  record Listed(List<@Nullable Object> values) implements Extent {}

  /** From the low end, which is included, to the high one. A missing end is no limit. */
  record Range(@Nullable Object low, @Nullable Object high, boolean excludesHigh, boolean hasNull)
      implements Extent {
    /** Up to a bound that is left out. Where the type has a value just before it, up to that. */
    static Range below(@Nullable Object low, @Nullable Object high, Type type, boolean hasNull) {
      Object last = high == null ? null : before(high, type);
      return new Range(low, last == null ? high : last, last == null, hasNull);
    }

    private static @Nullable Object before(Object value, Type type) {
      try {
        return switch (type.kind()) {
          case SMALLINT, INTEGER, BIGINT -> Math.decrementExact((Long) value);
          case DECIMAL ->
              type.precision() > 0
                  ? ((BigDecimal) value).subtract(BigDecimal.valueOf(1, type.scale()))
                  : null;
          case DATE -> ((LocalDate) value).minusDays(1);
          case TIMESTAMP, TIMESTAMPTZ -> ((Temporal) value).minus(1, ChronoUnit.MICROS);
          default -> null;
        };
      } catch (ArithmeticException | DateTimeException e) {
        return null;
      }
    }

    /** Whether one of its values compares so with a constant. */
    boolean mayPass(Comparison.Comparator comparator, Object constant) {
      return switch (comparator) {
        case LT -> low == null || Values.compare(low, constant) < 0;
        case LTE -> low == null || Values.compare(low, constant) <= 0;
        case GT -> high == null || Values.compare(high, constant) > 0;
        case GTE -> high == null || Values.compare(high, constant) >= (excludesHigh ? 1 : 0);
        case EQ, NOT_DISTINCT ->
            mayPass(Comparison.Comparator.LTE, constant)
                && mayPass(Comparison.Comparator.GTE, constant);
        case NEQ, DISTINCT -> true;
      };
    }
  }
}
