package dev.shardplan.algebra.type;

import com.google.common.math.DoubleMath;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.Names;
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
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A span of time. Months and days stand apart because their lengths depend on the calendar. */
public record Interval(int months, int days, long micros) implements Comparable<Interval> {
  public static final long MICROS_PER_SECOND = 1_000_000;
  public static final long MICROS_PER_DAY = 86_400 * MICROS_PER_SECOND;
  public static final int DAYS_PER_MONTH = 30;

  private static final String AGO = " ago";
  private static final Interval ZERO = new Interval(0, 0, 0);
  private static final Pattern PART =
      Pattern.compile(
          "\\s*(?:([+-]?)(\\d{1,10}):(\\d\\d)(?::(\\d\\d(?:\\.\\d+)?))?|([+-]?\\d+(?:\\.\\d+)?)\\s*([a-z]+))\\s*");

  /** Reads PostgreSQL's form, such as {@code 1 year 2 months} or {@code 3 days 04:05:06}. */
  public static Interval parse(String text) {
    String folded = Names.fold(text).strip();
    boolean isAgo = folded.endsWith(AGO);
    Matcher part = PART.matcher(folded).region(0, folded.length() - (isAgo ? AGO.length() : 0));
    Interval sum = ZERO;
    do {
      if (!part.lookingAt()) {
        throw new EvaluationException("\"" + text + "\" is not an interval such as '3 days'");
      }
      sum =
          sum.plus(
              part.group(6) != null
                  ? amount(Double.parseDouble(part.group(5)), unit(part.group(6)))
                  : clock(part));
      part.region(part.end(), part.regionEnd());
    } while (part.regionStart() < part.regionEnd());
    return isAgo ? sum.times(-1) : sum;
  }

  /** A fraction of a year is rounded to months. */
  private static Interval amount(double count, Interval unit) {
    return unit.months > 1
        ? unit("month").times(Math.rint(count * unit.months))
        : unit.times(count);
  }

  private static Interval clock(Matcher part) {
    long minutes = Long.parseLong(part.group(2)) * 60 + Integer.parseInt(part.group(3));
    double seconds = part.group(4) == null ? 0 : Double.parseDouble(part.group(4));
    long micros =
        Math.addExact(
            Math.multiplyExact(minutes, 60 * MICROS_PER_SECOND),
            (long) Math.rint(seconds * MICROS_PER_SECOND));
    return new Interval(0, 0, part.group(1).equals("-") ? -micros : micros);
  }

  private static Interval unit(String name) {
    return switch (name) {
      case "year", "years", "y" -> new Interval(12, 0, 0);
      case "quarter", "quarters" -> new Interval(3, 0, 0);
      case "month", "months", "mon", "mons" -> new Interval(1, 0, 0);
      case "week", "weeks", "w" -> new Interval(0, 7, 0);
      case "day", "days", "d" -> new Interval(0, 1, 0);
      case "hour", "hours", "h" -> new Interval(0, 0, 3600 * MICROS_PER_SECOND);
      case "minute", "minutes", "min", "mins", "m" -> new Interval(0, 0, 60 * MICROS_PER_SECOND);
      case "second", "seconds", "sec", "secs", "s" -> new Interval(0, 0, MICROS_PER_SECOND);
      case "millisecond", "milliseconds", "ms" -> new Interval(0, 0, 1000);
      case "microsecond", "microseconds", "us" -> new Interval(0, 0, 1);
      default -> throw new EvaluationException("\"" + name + "\" is not a unit of time");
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
