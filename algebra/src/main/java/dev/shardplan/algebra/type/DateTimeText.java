package dev.shardplan.algebra.type;

import dev.shardplan.algebra.EvaluationException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and prints dates and times in the ISO forms of PostgreSQL. */
final class DateTimeText {
  private static final String CLOCK =
      "(?<hour>\\d\\d?):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?<fraction>\\.\\d+)?)?";
  private static final String ZONE = "Z|UTC|GMT|[+-]\\d\\d?(?::?\\d\\d){0,2}|[A-Za-z]+/[\\w/+-]+";
  private static final Pattern TIME = Pattern.compile(CLOCK);
  private static final Pattern ZONED_TIME =
      Pattern.compile(
          "(?:\\d{4}-\\d\\d?-\\d\\d?[ T])?(?<clock>" + CLOCK + ")(?: ?(?:" + ZONE + "))?");
  private static final Pattern INFINITE = Pattern.compile("(?i)\\s*[+-]?infinity\\s*");
  private static final Pattern POINT =
      Pattern.compile(
          "(?<year>[+-]?\\d{4,6})-(?<month>\\d\\d?)-(?<day>\\d\\d?)(?:[ T]"
              + CLOCK
              + "(?: ?(?<zone>"
              + ZONE
              + "))?)?(?<bc> BC)?");

  private DateTimeText() {}

  static LocalTime parseTime(String text) {
    return LocalTime.ofNanoOfDay(sinceMidnight(match(TIME, text)).toNanos());
  }

  /** The text of a value of the type, less the offset that PostgreSQL's cast passes over. */
  static String withoutZone(String text, Type type) {
    String written = text.strip();
    if (type.equals(Type.TIME)) {
      Matcher time = ZONED_TIME.matcher(written);
      return time.matches() ? time.group("clock") : text;
    }
    Matcher point = POINT.matcher(written);
    return point.matches() && point.group("zone") != null
        ? written.substring(0, point.start("zone")).strip() + written.substring(point.end("zone"))
        : text;
  }

  /** An offset is refused, where PostgreSQL would drop it and give another instant. */
  static LocalDateTime parseTimestamp(String text) {
    Matcher parts = match(POINT, text);
    if (parts.group("zone") != null) {
      throw new EvaluationException(
          "\"" + text + "\" has a time zone, which only a timestamptz can hold");
    }
    return local(parts);
  }

  static Instant parseInstant(String text, ZoneId byDefault) {
    Matcher parts = match(POINT, text);
    String zone = parts.group("zone");
    return TimeZones.toInstant(
        local(parts),
        zone == null
            ? byDefault
            : ZoneId.of(zone.replaceFirst("^([+-])(\\d(?::.*|\\d\\d)?)$", "$10$2")));
  }

  private static Matcher match(Pattern form, String text) {
    Matcher parts = form.matcher(text.strip());
    if (!parts.matches()) {
      if (form == POINT && INFINITE.matcher(text).matches()) {
        throw new EvaluationException(
            "\"" + text + "\" is not a valid date or time here, since none is infinite");
      }
      throw new DateTimeException(text);
    }
    return parts;
  }

  private static LocalDateTime local(Matcher parts) {
    int year = number(parts, "year");
    if (parts.group("bc") != null && year < 1) {
      throw new DateTimeException(parts.group());
    }
    return LocalDate.of(
            parts.group("bc") == null ? year : 1 - year,
            number(parts, "month"),
            number(parts, "day"))
        .atStartOfDay()
        .plus(sinceMidnight(parts));
  }

  private static Duration sinceMidnight(Matcher parts) {
    String fraction = parts.group("fraction");
    long micros =
        fraction == null
            ? 0
            : (long) Math.rint(Double.parseDouble(fraction) * Interval.MICROS_PER_SECOND);
    return Duration.ofSeconds(
            LocalTime.of(number(parts, "hour"), number(parts, "minute"), number(parts, "second"))
                .toSecondOfDay())
        .plus(micros, ChronoUnit.MICROS);
  }

  private static int number(Matcher parts, String group) {
    return parts.group(group) == null ? 0 : Integer.parseInt(parts.group(group));
  }

  static String print(LocalTime time) {
    return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
  }

  static String print(LocalDate date) {
    return printOn(date, "");
  }

  static String print(LocalDateTime time) {
    return printOn(time.toLocalDate(), " " + print(time.toLocalTime()));
  }

  static String print(Instant instant, ZoneId zone) {
    ZonedDateTime time = instant.atZone(zone);
    String offset = time.getOffset().getId().replace("Z", "+00").replaceFirst(":00$", "");
    return printOn(time.toLocalDate(), " " + print(time.toLocalTime()) + offset);
  }

  private static String printOn(LocalDate date, String time) {
    int year = date.getYear();
    if (year > 0 && year < 10_000) {
      return date + time;
    }
    return String.format(
        Locale.ROOT,
        "%04d-%02d-%02d%s%s",
        year > 0 ? year : 1 - year,
        date.getMonthValue(),
        date.getDayOfMonth(),
        time,
        year > 0 ? "" : " BC");
  }
}
