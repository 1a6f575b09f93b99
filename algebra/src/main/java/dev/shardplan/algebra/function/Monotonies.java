package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.expression.Monotony.FALLING;
import static dev.shardplan.algebra.expression.Monotony.RISING;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.Monotony;
import dev.shardplan.algebra.type.Casts;
import dev.shardplan.algebra.type.Interval;
import dev.shardplan.algebra.type.TimeZones;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.IsoFields;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The ways in which the standard functions keep order. Each is a {@link Monotony.Rule}. */
final class Monotonies {
  /** From this day on, two days of one month can fall on the same day of another. */
  private static final int SHORTEST_MONTH = 28;

  /** Far more than the rounding of a quotient of decimals, relative to its size. */
  private static final int CERTAIN_DIGITS = 12;

  private static final ImmutableSet<String> EVER_RISING_FIELDS =
      ImmutableSet.of("epoch", "year", "isoyear", "decade", "century", "millennium");

  /** For each other field that rises, the period in which it does. */
  private static final ImmutableMap<String, Function<LocalDateTime, Object>> PERIODS =
      ImmutableMap.of(
          "quarter", LocalDateTime::getYear,
          "month", LocalDateTime::getYear,
          "doy", LocalDateTime::getYear,
          "week", time -> time.get(IsoFields.WEEK_BASED_YEAR),
          "day", time -> time.toLocalDate().withDayOfMonth(1),
          "hour", LocalDateTime::toLocalDate);

  private Monotonies() {}

  static @Nullable Monotony first(int varying, Arguments in) {
    return varying == 0 ? RISING : null;
  }

  static @Nullable Monotony negation(int varying, Arguments in) {
    return FALLING;
  }

  static @Nullable Monotony sum(int varying, Arguments in) {
    return isFinite(in.value(1 - varying)) ? RISING : null;
  }

  static @Nullable Monotony difference(int varying, Arguments in) {
    return !isFinite(in.value(1 - varying)) ? null : varying == 0 ? RISING : FALLING;
  }

  static @Nullable Monotony product(int varying, Arguments in) {
    Object factor = in.value(1 - varying);
    // The factor may be rounded to a double, and zero times infinity is NaN.
    double rounded = ((Number) factor).doubleValue();
    return !isFinite(factor) || rounded == 0 ? null : rounded > 0 ? RISING : FALLING;
  }

  static @Nullable Monotony quotient(int varying, Arguments in) {
    return varying == 0 ? product(varying, in) : null;
  }

  /** Its scale depends on the dividend, so two close quotients may be rounded past each other. */
  static @Nullable Monotony decimalQuotient(int varying, Arguments in) {
    Monotony exact = quotient(varying, in);
    return exact == null
        ? null
        : new Monotony(
            exact.rises(),
            (bound, isUpper) -> {
              BigDecimal number = Values.toDecimal((Number) bound);
              BigDecimal slack = number.abs().movePointLeft(CERTAIN_DIGITS);
              return isUpper ? number.add(slack) : number.subtract(slack);
            },
            null);
  }

  private static boolean isFinite(Object value) {
    return !(value instanceof Number number) || Double.isFinite(number.doubleValue());
  }

  /** A point in time plus an interval or, with a sign of -1, minus one. */
  static Monotony.Rule shift(int sign) {
    return (varying, in) -> {
      if (!(in.value(1 - varying) instanceof Interval span)) {
        return null;
      }
      if (span.months() == 0 && span.days() == 0) {
        return RISING;
      }
      ZoneId zone = zoneOf(in.type(varying));
      return Monotony.risingAround(
          time -> {
            LocalDateTime start = local(time, zone);
            LocalDateTime middle = start.plusMonths((long) sign * span.months());
            return (span.months() == 0 || start.getDayOfMonth() < SHORTEST_MONTH)
                && TimeZones.isSteady(time, zone)
                && TimeZones.isSteady(middle, zone)
                && TimeZones.isSteady(middle.plusDays((long) sign * span.days()), zone);
          });
    };
  }

  /** What cuts off the small units of a point in time, by the clocks of its type's zone. */
  static @Nullable Monotony truncation(int varying, Arguments in) {
    return in.type(varying).isPointInTime() ? Monotony.risingIn(zoneOf(in.type(varying))) : null;
  }

  /** A field of a point in time, which the first argument names. */
  static @Nullable Monotony field(int varying, Arguments in) {
    Monotony byClocks = truncation(varying, in);
    if (byClocks == null) {
      return null;
    }
    String name = Names.fold(in.text(0)).replaceFirst("s$", "");
    Function<LocalDateTime, Object> period = PERIODS.get(name);
    if (period == null) {
      return EVER_RISING_FIELDS.contains(name) ? byClocks : null;
    }
    ZoneId zone = zoneOf(in.type(varying));
    return byClocks.onlyWithin(
        (low, high) -> period.apply(local(low, zone)).equals(period.apply(local(high, zone))));
  }

  /** A step to or from the local time of a zone, which the other argument names. */
  static Monotony.Rule acrossZone(Function<Object, ZoneId> zones) {
    return (varying, in) -> {
      try {
        return in.type(varying).isPointInTime()
            ? Monotony.risingIn(zones.apply(in.value(1 - varying)))
            : null;
      } catch (EvaluationException e) {
        return null;
      }
    };
  }

  private static ZoneId zoneOf(Type type) {
    return type.kind() == Type.Kind.TIMESTAMPTZ ? type.zone() : ZoneOffset.UTC;
  }

  private static LocalDateTime local(Object time, ZoneId zone) {
    return time instanceof Instant instant
        ? LocalDateTime.ofInstant(instant, zone)
        : (LocalDateTime) Casts.cast(time, Type.TIMESTAMP);
  }
}
