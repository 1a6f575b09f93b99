package dev.shardplan.algebra.type;

import dev.shardplan.algebra.UnknownNameException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Names of time zones, and the step from a local time to an instant. */
public final class TimeZones {
  /** Some zones have skipped a whole day. */
  private static final Duration LONGEST_CHANGE = Duration.ofHours(25);

  private TimeZones() {}

  /**
   * The zone of a name such as {@code UTC} or {@code Europe/Berlin}, in any case, or of an ISO
   * offset such as {@code +05:30}.
   */
  public static ZoneId parse(String name) {
    if (name.matches("Z|[+-](0\\d|1[0-7])(:[0-5]\\d){0,2}")) {
      return ZoneOffset.of(name);
    }
    Set<String> known = ZoneId.getAvailableZoneIds();
    return ZoneId.of(
        known.stream()
            .filter(name::equalsIgnoreCase)
            .findFirst()
            .orElseThrow(() -> new UnknownNameException("time zone", name, new TreeSet<>(known))));
  }

  /**
   * The instant's local time, unless the clocks change so near it that the two could sort apart.
   */
  public static Optional<LocalDateTime> unambiguousLocalTime(Instant instant, ZoneId zone) {
    ZoneOffsetTransition change = zone.getRules().nextTransition(instant.minus(LONGEST_CHANGE));
    return change == null || change.getInstant().isAfter(instant.plus(LONGEST_CHANGE))
        ? Optional.of(LocalDateTime.ofInstant(instant, zone))
        : Optional.empty();
  }

  /** As in PostgreSQL, an hour that the clocks skip or repeat is taken as standard time. */
  public static Instant toInstant(LocalDateTime time, ZoneId zone) {
    return time.atZone(zone).withLaterOffsetAtOverlap().toInstant();
  }

  /** Whether the zone's clocks do not change near a date, a local time or an instant. */
  public static boolean isSteady(Object time, ZoneId zone) {
    Instant instant =
        time instanceof Instant given
            ? given
            : toInstant(
                time instanceof LocalDate date ? date.atStartOfDay() : (LocalDateTime) time, zone);
    return unambiguousLocalTime(instant, zone).isPresent();
  }
}
