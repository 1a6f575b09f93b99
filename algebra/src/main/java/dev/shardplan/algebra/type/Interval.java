package dev.shardplan.algebra.type;

import com.google.common.math.DoubleMath;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.StringJoiner;

/** A span of time. Months and days stand apart because their lengths depend on the calendar. */
public record Interval(int months, int days, long micros) implements Comparable<Interval> {
  public static final long MICROS_PER_SECOND = 1_000_000;
  public static final long MICROS_PER_DAY = 86_400 * MICROS_PER_SECOND;
  public static final int DAYS_PER_MONTH = 30;

  /**
   * Reads PostgreSQL's forms, such as {@code 1 year 2 months}, {@code 3 04:05:06} or {@code P3D}.
   */
  public static Interval parse(String text) {
    return IntervalText.parse(text, "second");
  }

  /**
   * Reads a literal with fields, such as {@code day to minute}, which say what a bare number
   * counts.
   */
  public static Interval parse(String text, String fields) {
    return IntervalText.parse(text, fields).truncatedTo(fields);
  }

  /** Without all that is finer than the last of the fields. */
  public Interval truncatedTo(String fields) {
    return switch (IntervalText.lastOf(fields)) {
      case "year" -> new Interval(months - months % 12, 0, 0);
      case "month" -> new Interval(months, 0, 0);
      case "day" -> new Interval(months, days, 0);
      case "hour" -> new Interval(months, days, micros - micros % (3600 * MICROS_PER_SECOND));
      case "minute" -> new Interval(months, days, micros - micros % (60 * MICROS_PER_SECOND));
      default -> this;
    };
  }

  public Interval plus(Interval other) {
    return new Interval(
        Math.addExact(months, other.months),
        Math.addExact(days, other.days),
        Math.addExact(micros, other.micros));
  }

  /** Scales the span; a fraction of a month spills into days, and of a day into the time. */
  public Interval times(double factor) {
    if (Math.abs(factor) == 1) {
      // Exact, where a double would round a long time.
      int sign = (int) factor;
      return new Interval(
          Math.multiplyExact(months, sign),
          Math.multiplyExact(days, sign),
          Math.multiplyExact(micros, sign));
    }
    return spilling(months * factor, days * factor, micros * factor);
  }

  public Interval dividedBy(double divisor) {
    return spilling(months / divisor, days / divisor, micros / divisor);
  }

  private static Interval spilling(double months, double days, double micros) {
    int wholeMonths = DoubleMath.roundToInt(months, RoundingMode.DOWN);
    int wholeDays = DoubleMath.roundToInt(days, RoundingMode.DOWN);
    double spiltDays = Math.rint((months - wholeMonths) * DAYS_PER_MONTH * 1e6) / 1e6;
    long spiltMicros = (long) Math.rint((days - wholeDays + spiltDays % 1) * MICROS_PER_DAY);
    return new Interval(
        wholeMonths,
        Math.addExact(wholeDays, (int) spiltDays + (int) (spiltMicros / MICROS_PER_DAY)),
        DoubleMath.roundToLong(
            micros + (double) (spiltMicros % MICROS_PER_DAY), RoundingMode.HALF_EVEN));
  }

  public LocalDateTime addTo(LocalDateTime time) {
    return time.plusMonths(months).plusDays(days).plus(micros, ChronoUnit.MICROS);
  }

  /**
   * Months and days go by the zone's calendar, each in a step of its own; the time is elapsed time.
   */
  public Instant addTo(ZonedDateTime start) {
    Instant time = start.toInstant();
    ZoneId zone = start.getZone();
    if (months != 0) {
      time = TimeZones.toInstant(LocalDateTime.ofInstant(time, zone).plusMonths(months), zone);
    }
    if (days != 0) {
      time = TimeZones.toInstant(LocalDateTime.ofInstant(time, zone).plusDays(days), zone);
    }
    return time.plus(micros, ChronoUnit.MICROS);
  }

  /** The length when a month has 30 days, by which intervals compare. */
  public BigInteger totalMicros() {
    return BigInteger.valueOf((long) months * DAYS_PER_MONTH + days)
        .multiply(BigInteger.valueOf(MICROS_PER_DAY))
        .add(BigInteger.valueOf(micros));
  }

  @Override
  public int compareTo(Interval other) {
    return totalMicros().compareTo(other.totalMicros());
  }

  @Override
  public String toString() {
    StringJoiner text = new StringJoiner(" ");
    // A positive field after a negative one shows its sign.
    append(text, "", months / 12, "year");
    append(text, "", months % 12, "mon");
    append(text, months < 0 && days > 0 ? "+" : "", days, "day");
    if (micros != 0 || text.length() == 0) {
      Duration time = Duration.of(micros, ChronoUnit.MICROS).abs();
      String fraction =
          BigDecimal.valueOf(time.toNanosPart(), 9)
              .stripTrailingZeros()
              .toPlainString()
              .substring(1);
      text.add(
          String.format(
              Locale.ROOT,
              "%s%02d:%02d:%02d%s",
              micros < 0 ? "-" : (days == 0 ? months : days) < 0 ? "+" : "",
              time.toHours(),
              time.toMinutesPart(),
              time.toSecondsPart(),
              fraction));
    }
    return text.toString();
  }

  private static void append(StringJoiner text, String sign, int count, String unit) {
    if (count != 0) {
      text.add(sign + count + " " + unit + (count == 1 ? "" : "s"));
    }
  }
}
