package dev.shardplan.jdbc.analyze;

import dev.shardplan.algebra.type.Type;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/** A range of numbers or times, widened to round ends that tell nothing of the rows at them. */
record RoundedRange(Object min, Object max) {
  /** A range spans at least so many of the steps that it is rounded to. */
  private static final BigDecimal STEPS = BigDecimal.valueOf(5);

  /** None for a type whose values cannot be rounded, such as text. */
  static Optional<RoundedRange> of(Type type, Object min, Object max) {
    return Optional.ofNullable(
        switch (type.kind()) {
          case SMALLINT, INTEGER, BIGINT, DECIMAL, REAL, DOUBLE ->
              ofNumbers(type, new BigDecimal(min.toString()), new BigDecimal(max.toString()));
          case DATE -> ofDays((LocalDate) min, (LocalDate) max, true);
          case TIMESTAMP -> ofMoments((LocalDateTime) min, (LocalDateTime) max);
          case TIMESTAMPTZ -> {
            RoundedRange utc = ofMoments(inUtc(min), inUtc(max));
            yield new RoundedRange(
                ((LocalDateTime) utc.min).toInstant(ZoneOffset.UTC),
                ((LocalDateTime) utc.max).toInstant(ZoneOffset.UTC));
          }
          case TIME ->
              new RoundedRange(
                  ((LocalTime) min).truncatedTo(ChronoUnit.HOURS),
                  LocalTime.MAX
                      .truncatedTo(ChronoUnit.MICROS)
                      .withHour(((LocalTime) max).getHour()));
          default -> null;
        });
  }

  private static RoundedRange ofNumbers(Type type, BigDecimal min, BigDecimal max) {
    BigDecimal span = min.compareTo(max) == 0 ? max.abs() : max.subtract(min);
    BigDecimal step =
        roundStep(span.divide(STEPS).max(new BigDecimal(type.isInteger() ? "1" : "1e-300")));
    return new RoundedRange(
        number(type, min.divide(step, 0, RoundingMode.FLOOR).multiply(step)),
        number(type, max.divide(step, 0, RoundingMode.CEILING).multiply(step)));
  }

  /** The greatest of 1, 2 and 5 times a power of ten that is at most the limit. */
  private static BigDecimal roundStep(BigDecimal limit) {
    int exponent = limit.precision() - limit.scale() - 1;
    int first = limit.scaleByPowerOfTen(-exponent).intValue();
    return BigDecimal.valueOf(first >= 5 ? 5 : Math.min(first, 2)).scaleByPowerOfTen(exponent);
  }

  private static Object number(Type type, BigDecimal value) {
    return switch (type.kind()) {
      case DECIMAL ->
          value.setScale(Math.max(0, value.stripTrailingZeros().scale()), RoundingMode.UNNECESSARY);
      case REAL -> Math.max(-Float.MAX_VALUE, Math.min(Float.MAX_VALUE, value.floatValue()));
      case DOUBLE -> Math.max(-Double.MAX_VALUE, Math.min(Double.MAX_VALUE, value.doubleValue()));
      default ->
          value
              .max(BigDecimal.valueOf(Long.MIN_VALUE))
              .min(BigDecimal.valueOf(Long.MAX_VALUE))
              .longValue();
    };
  }

  /** Whole years, whole months or, if the values are finer than that and span few, whole days. */
  private static RoundedRange ofDays(LocalDate min, LocalDate max, boolean areDates) {
    if (ChronoUnit.YEARS.between(min, max) >= STEPS.intValue()) {
      return new RoundedRange(min.withDayOfYear(1), max.withDayOfYear(max.lengthOfYear()));
    }
    return areDates || ChronoUnit.MONTHS.between(min, max) > 0
        ? new RoundedRange(min.withDayOfMonth(1), max.withDayOfMonth(max.lengthOfMonth()))
        : new RoundedRange(min, max);
  }

  private static RoundedRange ofMoments(LocalDateTime min, LocalDateTime max) {
    RoundedRange days = ofDays(min.toLocalDate(), max.toLocalDate(), false);
    return new RoundedRange(
        ((LocalDate) days.min).atStartOfDay(),
        ((LocalDate) days.max).atTime(LocalTime.MAX.truncatedTo(ChronoUnit.MICROS)));
  }

  private static LocalDateTime inUtc(Object instant) {
    return LocalDateTime.ofInstant((Instant) instant, ZoneOffset.UTC);
  }
}
