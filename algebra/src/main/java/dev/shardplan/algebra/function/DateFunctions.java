package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.expression.Signature.Parameter.DATE;
import static dev.shardplan.algebra.expression.Signature.Parameter.DOUBLE;
import static dev.shardplan.algebra.expression.Signature.Parameter.INTEGER;
import static dev.shardplan.algebra.expression.Signature.Parameter.INTERVAL;
import static dev.shardplan.algebra.expression.Signature.Parameter.TIMESTAMP;

import com.google.common.math.DoubleMath;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.type.Interval;
import dev.shardplan.algebra.type.Type;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** Arithmetic on dates, timestamps and intervals. */
final class DateFunctions {

  static final ScalarFunction DIVIDE_INTERVALS =
      Definitions.safeIf(
          Arithmetic.division(
              "/",
              Signature.of(Type.INTERVAL, INTERVAL, DOUBLE),
              in -> in.interval(0).dividedBy(in.real(1))),
          1,
          Number.class,
          divisor -> divisor.doubleValue() >= 1);

  private DateFunctions() {}

  static List<ScalarFunction> all() {
    return List.of(
        shift("+", Signature.of(Type.DATE, DATE, INTEGER), in -> in.date(0).plusDays(in.integer(1)))
            .monotonic(Monotonies::sum),
        shift("+", Signature.of(Type.DATE, INTEGER, DATE), in -> in.date(1).plusDays(in.integer(0)))
            .monotonic(Monotonies::sum),
        shift(
                "-",
                Signature.of(Type.DATE, DATE, INTEGER),
                in -> in.date(0).minusDays(in.integer(1)))
            .monotonic(Monotonies::difference),
        shift(
                "+",
                Signature.of(Type.TIMESTAMP, TIMESTAMP, INTERVAL),
                in -> in.interval(1).addTo(in.timestamp(0)))
            .monotonic(Monotonies.shift(1)),
        shift(
                "+",
                Signature.of(Type.TIMESTAMP, INTERVAL, TIMESTAMP),
                in -> in.interval(0).addTo(in.timestamp(1)))
            .monotonic(Monotonies.shift(1)),
        shift(
                "-",
                Signature.of(Type.TIMESTAMP, TIMESTAMP, INTERVAL),
                in -> in.interval(1).times(-1).addTo(in.timestamp(0)))
            .monotonic(Monotonies.shift(-1)),
        new ScalarFunction(
                "-",
                Signature.of(Type.INTEGER, DATE, DATE),
                in -> ChronoUnit.DAYS.between(in.date(1), in.date(0)))
            .monotonic(Monotonies::difference)
            .neverFailing(),
        new ScalarFunction(
                "-",
                Signature.of(Type.INTERVAL, TIMESTAMP, TIMESTAMP),
                in -> between(in.timestamp(1), in.timestamp(0)))
            .monotonic(Monotonies::difference)
            .neverFailing(),
        new ScalarFunction(
            "+",
            Signature.of(Type.INTERVAL, INTERVAL, INTERVAL),
            in -> in.interval(0).plus(in.interval(1))),
        new ScalarFunction(
            "-",
            Signature.of(Type.INTERVAL, INTERVAL, INTERVAL),
            in -> in.interval(0).plus(in.interval(1).times(-1))),
        new ScalarFunction(
            "-", Signature.of(Type.INTERVAL, INTERVAL), in -> in.interval(0).times(-1)),
        new ScalarFunction(
            "*",
            Signature.of(Type.INTERVAL, INTERVAL, DOUBLE),
            in -> in.interval(0).times(in.real(1))),
        new ScalarFunction(
            "*",
            Signature.of(Type.INTERVAL, DOUBLE, INTERVAL),
            in -> in.interval(1).times(in.real(0))),
        DIVIDE_INTERVALS,
        Definitions.total(
            "age",
            Signature.of(Type.INTERVAL, TIMESTAMP, TIMESTAMP),
            in -> age(in.timestamp(0), in.timestamp(1), in.timestamp(0).isBefore(in.timestamp(1)))),
        Definitions.total(
                "date", Signature.of(Type.DATE, TIMESTAMP), in -> in.timestamp(0).toLocalDate())
            .monotonic(Monotonies::first),
        new ScalarFunction(
            "make_date",
            Signature.of(Type.DATE, INTEGER, INTEGER, INTEGER),
            DateFunctions::makeDate),
        new ScalarFunction(
            "make_timestamp",
            Signature.of(Type.TIMESTAMP, INTEGER, INTEGER, INTEGER, INTEGER, INTEGER, DOUBLE),
            DateFunctions::makeTimestamp),
        new ScalarFunction(
                "to_timestamp",
                Signature.of(Type.TIMESTAMP, DOUBLE),
                in -> plusSeconds(LocalDate.EPOCH.atStartOfDay(), in.real(0)))
            .monotonic(Monotonies::first),
        new ScalarFunction(
                "instant_of_epoch",
                Signature.of(Type.TIMESTAMPTZ, DOUBLE),
                in ->
                    plusSeconds(LocalDate.EPOCH.atStartOfDay(), in.real(0))
                        .toInstant(ZoneOffset.UTC))
            .monotonic(Monotonies::first));
  }

  /** A constant distance cannot carry a real date off the calendar; one from a column can. */
  static ScalarFunction shift(String name, Signature signature, ScalarFunction.Body body) {
    return new ScalarFunction(name, signature, body)
        .failingOnly(
            arguments ->
                arguments.stream()
                    .anyMatch(
                        argument ->
                            !argument.type().isPointInTime() && !(argument instanceof Literal)));
  }

  static Interval between(LocalDateTime from, LocalDateTime to) {
    long days = ChronoUnit.DAYS.between(from, to);
    return new Interval(
        0, Math.toIntExact(days), ChronoUnit.MICROS.between(from.plusDays(days), to));
  }

  /** Subtracts field by field, borrowing days from the month of the earlier time. */
  static Interval age(LocalDateTime first, LocalDateTime second, boolean isFirstEarlier) {
    return isFirstEarlier ? age(second, first).times(-1) : age(first, second);
  }

  private static Interval age(LocalDateTime later, LocalDateTime earlier) {
    long micros = ChronoUnit.MICROS.between(earlier.toLocalTime(), later.toLocalTime());
    int days = later.getDayOfMonth() - earlier.getDayOfMonth() - (micros < 0 ? 1 : 0);
    long months =
        later.getLong(ChronoField.PROLEPTIC_MONTH) - earlier.getLong(ChronoField.PROLEPTIC_MONTH);
    return new Interval(
        Math.toIntExact(days < 0 ? months - 1 : months),
        days < 0 ? days + earlier.toLocalDate().lengthOfMonth() : days,
        Math.floorMod(micros, Interval.MICROS_PER_DAY));
  }

  private static LocalDate makeDate(Arguments in) {
    Definitions.require(in.integer(0) > 0, "years count from 1");
    return LocalDate.of(
        Math.toIntExact(in.integer(0)),
        Math.toIntExact(in.integer(1)),
        Math.toIntExact(in.integer(2)));
  }

  static LocalDateTime makeTimestamp(Arguments in) {
    Definitions.require(in.real(5) >= 0 && in.real(5) <= 60, "seconds lie between 0 and 60");
    return plusSeconds(
        makeDate(in).atTime(Math.toIntExact(in.integer(3)), Math.toIntExact(in.integer(4))),
        in.real(5));
  }

  private static LocalDateTime plusSeconds(LocalDateTime time, double seconds) {
    return time.plus(
        DoubleMath.roundToLong(seconds * Interval.MICROS_PER_SECOND, RoundingMode.HALF_EVEN),
        ChronoUnit.MICROS);
  }
}
