package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.expression.Signature.Parameter.DOUBLE;
import static dev.shardplan.algebra.expression.Signature.Parameter.INTEGER;
import static dev.shardplan.algebra.expression.Signature.Parameter.TEXT;
import static dev.shardplan.algebra.function.Definitions.require;

import com.google.common.base.Splitter;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.expression.Signature.Instance;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.type.Interval;
import dev.shardplan.algebra.type.TimeZones;
import dev.shardplan.algebra.type.Type;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** {@code AT TIME ZONE}, with the names that PostgreSQL gives to zones. */
final class ZoneFunctions {
  private static final Pattern POSIX =
      Pattern.compile("(?:[a-z]{3,})?([+-]?)(\\d\\d?)(?::([0-5]\\d))?");

  /**
   * Minutes east of UTC. An abbreviation never follows daylight saving, though a zone of its name
   * may.
   */
  private static final Map<String, String> ABBREVIATIONS =
      Splitter.on(' ')
          .withKeyValueSeparator('=')
          .split(
              "z=0 wet=0 bst=60 cet=60 met=60 cest=120 mest=120 eet=120 ist=120 sast=120 eest=180 hkt=480 awst=480 jst=540 kst=540"
                  + " acst=570 aest=600 acdt=630 aedt=660 nzst=720 nzdt=780 brt=-180 adt=-180 ast=-240 edt=-240 est=-300 cdt=-300"
                  + " cst=-360 mdt=-360 mst=-420 pdt=-420 pst=-480 akdt=-480 akst=-540 hst=-600");

  private ZoneFunctions() {}

  static List<ScalarFunction> all() {
    List<ScalarFunction> all = new ArrayList<>();
    for (Type zone : List.of(Type.VARCHAR, Type.INTERVAL)) {
      all.add(
          timezone(
              zone,
              Type.TIMESTAMPTZ,
              Type.TIMESTAMP,
              in -> LocalDateTime.ofInstant((Instant) in.value(1), zone(in.value(0)))));
      all.add(
          timezone(
              zone,
              Type.TIMESTAMP,
              Type.TIMESTAMPTZ,
              in -> TimeZones.toInstant(in.timestamp(1), zone(in.value(0)))));
    }
    all.add(
        new ScalarFunction(
            "make_timestamptz",
            Signature.of(
                Type.TIMESTAMPTZ, INTEGER, INTEGER, INTEGER, INTEGER, INTEGER, DOUBLE, TEXT),
            // Here alone a bare offset counts east, as in ISO 8601.
            in ->
                TimeZones.toInstant(
                    DateFunctions.makeTimestamp(in),
                    in.text(6).matches("[+-].*") ? ZoneOffset.of(in.text(6)) : zone(in.text(6)))));
    return all;
  }

  /**
   * A date is not taken: it first becomes an instant in the query's zone, which only a cast knows.
   */
  private static ScalarFunction timezone(Type zone, Type from, Type to, ScalarFunction.Body body) {
    Signature signature =
        Signature.byRule(
            zone + ", " + from,
            arguments ->
                arguments.size() == 2
                        && arguments.get(1).type().kind() == from.kind()
                        && (Typing.isUntyped(arguments.get(0))
                            || arguments.get(0).type().fitsIn(zone))
                    ? new Instance(List.of(zone, arguments.get(1).type()), to)
                    : null);
    return Definitions.safeIf(
        new ScalarFunction("timezone", signature, body)
            .monotonic(Monotonies.acrossZone(ZoneFunctions::zone)),
        0,
        Object.class,
        name -> zone(name) != null);
  }

  private static ZoneId zone(Object written) {
    if (written instanceof Interval east) {
      require(
          east.months() == 0 && east.days() == 0,
          "the interval of a time zone has no months or days");
      return offset(east.micros() / Interval.MICROS_PER_SECOND);
    }
    String name = Names.fold(written.toString());
    String minutes = ABBREVIATIONS.get(name);
    if (minutes != null) {
      return offset(Long.parseLong(minutes) * 60);
    }
    Matcher posix = POSIX.matcher(name);
    if (!posix.matches()) {
      return ClockFunctions.zone(written.toString());
    }
    // POSIX counts to the west.
    long west =
        Long.parseLong(posix.group(2)) * 3600
            + (posix.group(3) == null ? 0 : Long.parseLong(posix.group(3)) * 60);
    return offset(posix.group(1).equals("-") ? west : -west);
  }

  private static ZoneOffset offset(long seconds) {
    require(
        Math.abs(seconds) <= ZoneOffset.MAX.getTotalSeconds(),
        "a time zone is at most 18 hours from UTC");
    return ZoneOffset.ofTotalSeconds((int) seconds);
  }
}
