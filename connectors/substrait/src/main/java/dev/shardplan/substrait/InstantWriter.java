package dev.shardplan.substrait;

import dev.shardplan.algebra.type.Interval;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.substrait.Extensions.Family;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;

/**
 * Writes what is computed from instants. Substrait's type has no zone, so each function that needs
 * one is told it.
 */
final class InstantWriter {
  private static final int WESTMOST_HOURS = -12;
  private static final int EASTMOST_HOURS = 14;

  private final Extensions extensions;
  private final ZoneId zone;

  /** In the zone of this type of ours. */
  InstantWriter(Extensions extensions, Type timestamptz) {
    this.extensions = extensions;
    this.zone = timestamptz.zone();
  }

  Written toLocal(Written instant) {
    return extensions
        .call(Family.DATETIME, "local_timestamp", instant, zoneName())
        .giving(Type.TIMESTAMP);
  }

  Written fromLocal(Written time) {
    return extensions
        .call(Family.DATETIME, "assume_timezone", time.as(Type.TIMESTAMP), zoneName())
        .giving(Type.TIMESTAMPTZ);
  }

  Written field(Written instant, List<String> words) {
    return extensions
        .call(Family.DATETIME, "extract", instant, zoneName())
        .after(words)
        .giving(Type.BIGINT);
  }

  /** Our days are the zone's, of 23 to 25 hours, and those of Substrait's {@code add} are not. */
  Written shift(String function, Written instant, Interval interval) {
    Written result = instant;
    if (interval.months() != 0) {
      result =
          extensions
              .call(
                  Family.DATETIME,
                  function + ":ptstz_iyear_str",
                  result,
                  Written.months(interval.months()),
                  zoneName())
              .giving(Type.TIMESTAMPTZ);
    }
    if (interval.days() != 0) {
      result = fromLocal(shifted(function, toLocal(result), new Interval(0, interval.days(), 0)));
    }
    return interval.micros() == 0
        ? result
        : shifted(function, result, new Interval(0, 0, interval.micros()));
  }

  private Written shifted(String function, Written time, Interval interval) {
    return extensions
        .call(Family.DATETIME, function, time, Written.of(interval))
        .giving(time.type());
  }

  /** Only IANA's names will do. Those of fixed offsets count whole hours, westwards. */
  private Written zoneName() {
    if (!(zone instanceof ZoneOffset offset)) {
      return Written.of(zone.getId());
    }
    Duration ahead = Duration.ofSeconds(offset.getTotalSeconds());
    long hours = ahead.toHours();
    if (!ahead.minusHours(hours).isZero() || hours < WESTMOST_HOURS || hours > EASTMOST_HOURS) {
      throw TypeWriter.refusal("the time zone " + zone + ", which has no IANA name,");
    }
    return Written.of(hours == 0 ? "UTC" : "Etc/GMT" + (hours > 0 ? "-" : "+") + Math.abs(hours));
  }
}
