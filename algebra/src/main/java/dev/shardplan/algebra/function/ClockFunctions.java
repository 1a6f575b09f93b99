package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.expression.Signature.Parameter.DATE;
import static dev.shardplan.algebra.expression.Signature.Parameter.INTERVAL;
import static dev.shardplan.algebra.expression.Signature.Parameter.TEXT;
import static dev.shardplan.algebra.expression.Signature.Parameter.TIME;
import static dev.shardplan.algebra.expression.Signature.Parameter.TIMESTAMP;
import static dev.shardplan.algebra.expression.Signature.Parameter.TIMESTAMPTZ;
import static dev.shardplan.algebra.function.DateFunctions.shift;
import static dev.shardplan.algebra.function.Definitions.total;

import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.type.Interval;
import dev.shardplan.algebra.type.TimeZones;
import dev.shardplan.algebra.type.Type;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Arithmetic on instants, in the zone of their type, and on times of day. */
final class ClockFunctions {
  /** Looking a name up among all zones is too slow to do for each row. */
  private static final Map<String, ZoneId> ZONES = new ConcurrentHashMap<>();

  private ClockFunctions() {}

  static List<ScalarFunction> all() {
    return List.of(
        shift(
                "+",
                Signature.likeFirst(TIMESTAMPTZ, INTERVAL),
                in -> in.interval(1).addTo(in.zoned(0)))
            .monotonic(Monotonies.shift(1)),
        shift(
                "+",
                Signature.of(types -> types.get(1), INTERVAL, TIMESTAMPTZ),
                in -> in.interval(0).addTo(in.zoned(1)))
            .monotonic(Monotonies.shift(1)),
        total(
                "-",
                Signature.of(Type.INTERVAL, TIMESTAMPTZ, TIMESTAMPTZ),
                in -> DateFunctions.between(inUtc(in, 1), inUtc(in, 0)))
            .monotonic(Monotonies::difference),
        shift(
                "-",
                Signature.likeFirst(TIMESTAMPTZ, INTERVAL),
                in -> in.interval(1).times(-1).addTo(in.zoned(0)))
            .monotonic(Monotonies.shift(-1)),
        total(
            "age",
            Signature.of(Type.INTERVAL, TIMESTAMPTZ, TIMESTAMPTZ),
            in ->
                DateFunctions.age(
                    in.zoned(0).toLocalDateTime(),
                    in.zoned(1).toLocalDateTime(),
                    in.zoned(0).isBefore(in.zoned(1)))),
        inNamedZone(
            "local_timestamp",
            Signature.of(Type.TIMESTAMP, TIMESTAMPTZ, TEXT),
            in -> in.zoned(0).withZoneSameInstant(zone(in.text(1))).toLocalDateTime()),
        inNamedZone(
            "assume_timezone",
            Signature.of(Type.TIMESTAMPTZ, TIMESTAMP, TEXT),
            in -> TimeZones.toInstant(in.timestamp(0), zone(in.text(1)))),
        total("date", Signature.of(Type.DATE, TIMESTAMPTZ), in -> in.zoned(0).toLocalDate())
            .monotonic(Monotonies::truncation),
        total(
            "+",
            Signature.of(Type.TIME, TIME, INTERVAL),
            in -> in.time(0).plus(clockPart(in.interval(1)))),
        total(
            "+",
            Signature.of(Type.TIME, INTERVAL, TIME),
            in -> in.time(1).plus(clockPart(in.interval(0)))),
        total(
            "-",
            Signature.of(Type.INTERVAL, TIME, TIME),
            in -> new Interval(0, 0, ChronoUnit.MICROS.between(in.time(1), in.time(0)))),
        total(
            "-",
            Signature.of(Type.TIME, TIME, INTERVAL),
            in -> in.time(0).minus(clockPart(in.interval(1)))),
        total("+", Signature.of(Type.TIMESTAMP, DATE, TIME), in -> in.date(0).atTime(in.time(1))),
        total("+", Signature.of(Type.TIMESTAMP, TIME, DATE), in -> in.date(1).atTime(in.time(0))));
  }

  private static ScalarFunction inNamedZone(
      String name, Signature signature, ScalarFunction.Body body) {
    return Definitions.safeIf(
        new ScalarFunction(name, signature, body)
            .monotonic(Monotonies.acrossZone(text -> zone(text.toString()))),
        1,
        String.class,
        text -> zone(text) != null);
  }

  static ZoneId zone(String name) {
    try {
      return ZONES.computeIfAbsent(name, TimeZones::parse);
    } catch (InvalidInputException e) {
      throw new EvaluationException(e.problem());
    }
  }

  private static LocalDateTime inUtc(Arguments in, int index) {
    return in.zoned(index).withZoneSameInstant(ZoneOffset.UTC).toLocalDateTime();
  }

  private static Duration clockPart(Interval interval) {
    return Duration.of(interval.micros() % Interval.MICROS_PER_DAY, ChronoUnit.MICROS);
  }
}
