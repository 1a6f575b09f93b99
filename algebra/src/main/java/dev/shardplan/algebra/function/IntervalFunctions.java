package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.expression.Signature.Parameter.DOUBLE;
import static dev.shardplan.algebra.expression.Signature.Parameter.INTEGER;
import static dev.shardplan.algebra.expression.Signature.Parameter.INTERVAL;
import static dev.shardplan.algebra.expression.Signature.Parameter.TEXT;
import static dev.shardplan.algebra.expression.Signature.Parameter.TIME;
import static dev.shardplan.algebra.expression.Signature.Parameter.TIMESTAMP;
import static dev.shardplan.algebra.expression.Signature.Parameter.TIMESTAMPTZ;
import static dev.shardplan.algebra.function.Definitions.require;
import static dev.shardplan.algebra.function.Definitions.total;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.math.DoubleMath;
import com.google.common.math.LongMath;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.expression.Signature.Instance;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.type.Interval;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes, rounds and compares spans of time. */
final class IntervalFunctions {
  /** PostgreSQL counts from here, and rounds a half away from it. */
  private static final LocalDateTime ORIGIN = LocalDateTime.of(2000, 1, 1, 0, 0);

  private static final int FRACTION_DIGITS = 6;

  private IntervalFunctions() {}

  static List<ScalarFunction> all() {
    List<ScalarFunction> all = new ArrayList<>();
    all.add(
        new ScalarFunction(
                "interval_of",
                Signature.of(Type.INTERVAL, TEXT, TEXT),
                in -> Interval.parse(in.text(0), in.text(1)))
            .failingOnly(
                arguments ->
                    !Definitions.isConstant(
                        arguments.get(0),
                        String.class,
                        text ->
                            Definitions.isConstant(
                                arguments.get(1),
                                String.class,
                                fields -> Interval.parse(text, fields) != null))));
    all.add(
        Definitions.safeIf(
            new ScalarFunction(
                "interval_of",
                Signature.of(Type.INTERVAL, INTERVAL, TEXT),
                in -> in.interval(0).truncatedTo(in.text(1))),
            1,
            String.class,
            fields -> new Interval(0, 0, 0).truncatedTo(fields) != null));
    List<Signature.Parameter> parts =
        List.of(INTEGER, INTEGER, INTEGER, INTEGER, INTEGER, INTEGER, DOUBLE);
    for (int count = 0; count <= parts.size(); count++) {
      all.add(
          new ScalarFunction(
              "make_interval",
              new Signature(
                  ImmutableList.copyOf(parts.subList(0, count)), false, types -> Type.INTERVAL),
              IntervalFunctions::make));
    }
    all.add(
        new ScalarFunction(
            "make_time",
            Signature.of(Type.TIME, INTEGER, INTEGER, DOUBLE),
            IntervalFunctions::makeTime));
    for (Signature.Parameter point : List.of(TIMESTAMP, TIMESTAMPTZ)) {
      all.add(
          total(
              "round_seconds",
              Signature.likeFirst(point, INTEGER),
              in -> atMicros(rounded(micros(in, 0), in), in)));
      all.add(
          Definitions.safeIf(
              new ScalarFunction(
                  "date_bin",
                  Signature.of(types -> types.get(1), INTERVAL, point, point),
                  IntervalFunctions::bin),
              0,
              Interval.class,
              stride -> stride(stride) > 0));
    }
    all.add(
        new ScalarFunction(
            "round_seconds",
            Signature.likeFirst(TIME, INTEGER),
            in -> timeOf(rounded(in.time(0).getLong(ChronoField.MICRO_OF_DAY), in))));
    all.add(
        new ScalarFunction(
            "round_seconds",
            Signature.likeFirst(INTERVAL, INTEGER),
            in ->
                new Interval(
                    in.interval(0).months(),
                    in.interval(0).days(),
                    rounded(in.interval(0).micros(), in))));
    all.add(
        new ScalarFunction(
            "justify_hours", Signature.likeFirst(INTERVAL), in -> justifyHours(in.interval(0))));
    all.add(
        new ScalarFunction(
            "justify_days", Signature.likeFirst(INTERVAL), in -> justifyDays(in.interval(0))));
    all.add(
        new ScalarFunction(
            "justify_interval", Signature.likeFirst(INTERVAL), in -> justify(in.interval(0))));
    all.add(
        new ScalarFunction(
                "overlaps",
                Signature.byRule(
                    "start, end or length, start, end or length", IntervalFunctions::periods),
                IntervalFunctions::overlaps)
            .acceptingNulls()
            .failingOnly(
                arguments ->
                    Iterables.any(
                        arguments,
                        argument ->
                            argument.type().equals(Type.INTERVAL)
                                && !(argument instanceof Literal))));
    return all;
  }

  /**
   * From years, months, weeks, days, hours, minutes and seconds, of which the last may be left out.
   */
  private static Interval make(Arguments in) {
    IntToLongFunction part = i -> i < in.count() ? Math.toIntExact(in.integer(i)) : 0;
    return new Interval(
        Math.toIntExact(part.applyAsLong(0) * 12 + part.applyAsLong(1)),
        Math.toIntExact(part.applyAsLong(2) * 7 + part.applyAsLong(3)),
        Math.addExact(
            TimeUnit.MINUTES.toMicros(part.applyAsLong(4) * 60 + part.applyAsLong(5)),
            in.count() > 6 ? toMicros(in.real(6)) : 0));
  }

  private static long toMicros(double seconds) {
    return DoubleMath.roundToLong(seconds * Interval.MICROS_PER_SECOND, RoundingMode.HALF_EVEN);
  }

  private static LocalTime makeTime(Arguments in) {
    require(in.real(2) >= 0 && in.real(2) <= 60, "seconds lie between 0 and 60");
    LocalTime minute = LocalTime.of(Math.toIntExact(in.integer(0)), Math.toIntExact(in.integer(1)));
    return timeOf(minute.getLong(ChronoField.MICRO_OF_DAY) + toMicros(in.real(2)));
  }

  private static LocalTime timeOf(long micros) {
    return LocalTime.MIDNIGHT.with(ChronoField.MICRO_OF_DAY, micros);
  }

  private static long micros(Arguments in, int index) {
    LocalDateTime time =
        in.value(index) instanceof Instant instant
            ? LocalDateTime.ofInstant(instant, ZoneOffset.UTC)
            : in.timestamp(index);
    return ChronoUnit.MICROS.between(ORIGIN, time);
  }

  /** An instant if there is one among the arguments, and else a timestamp. */
  private static Object atMicros(long micros, Arguments in) {
    LocalDateTime time = ORIGIN.plus(micros, ChronoUnit.MICROS);
    return in.value(0) instanceof Instant || in.value(1) instanceof Instant
        ? time.toInstant(ZoneOffset.UTC)
        : time;
  }

  private static long rounded(long micros, Arguments in) {
    long step =
        LongMath.pow(
            10, FRACTION_DIGITS - (int) Math.max(0, Math.min(in.integer(1), FRACTION_DIGITS)));
    return Math.multiplyExact(LongMath.divide(micros, step, RoundingMode.HALF_UP), step);
  }

  private static long stride(Interval stride) {
    require(stride.months() == 0, "date_bin takes no stride of months or years");
    BigInteger micros = stride.totalMicros();
    require(
        micros.signum() > 0 && micros.bitLength() < Long.SIZE,
        "the stride of date_bin must be above zero, and in range");
    return micros.longValue();
  }

  private static Object bin(Arguments in) {
    long time = micros(in, 1);
    return atMicros(
        time - Math.floorMod(Math.subtractExact(time, micros(in, 2)), stride(in.interval(0))), in);
  }

  private static Interval justifyHours(Interval span) {
    BigInteger[] parts =
        new Interval(0, span.days(), span.micros())
            .totalMicros()
            .divideAndRemainder(BigInteger.valueOf(Interval.MICROS_PER_DAY));
    return new Interval(span.months(), parts[0].intValueExact(), parts[1].longValue());
  }

  private static Interval justifyDays(Interval span) {
    long days = (long) span.months() * Interval.DAYS_PER_MONTH + span.days();
    return new Interval(
        Math.toIntExact(days / Interval.DAYS_PER_MONTH),
        (int) (days % Interval.DAYS_PER_MONTH),
        span.micros());
  }

  private static Interval justify(Interval span) {
    int days =
        Math.addExact(Math.multiplyExact(span.months(), Interval.DAYS_PER_MONTH), span.days());
    return justifyDays(justifyHours(new Interval(0, days, span.micros())));
  }

  private static @Nullable Instance periods(List<? extends Expression> arguments) {
    if (arguments.size() != 4) {
      return null;
    }
    IntPredicate isLength = i -> i % 2 == 1 && arguments.get(i).type().equals(Type.INTERVAL);
    Type common =
        Typing.commonType(
            IntStream.range(0, 4).filter(isLength.negate()).mapToObj(arguments::get).toList(),
            "compare in OVERLAPS");
    Type point = common.equals(Type.DATE) ? Type.TIMESTAMP : common;
    return point.isPointInTime() || point.equals(Type.TIME)
        ? new Instance(
            IntStream.range(0, 4).mapToObj(i -> isLength.test(i) ? Type.INTERVAL : point).toList(),
            Type.BOOLEAN)
        : null;
  }

  /** A period with its ends in order. If only one is known, that is the start. */
  private record Period(Object start, @Nullable Object end) {
    static @Nullable Period of(Arguments in, int index) {
      Object start = in.orNull(index);
      Object end = in.orNull(index + 1);
      if (end instanceof Interval length) {
        end = start == null ? null : after(in, index, length);
      }
      if (start == null) {
        return end == null ? null : new Period(end, null);
      }
      return end != null && Values.compare(start, end) > 0
          ? new Period(end, start)
          : new Period(start, end);
    }

    private static Object after(Arguments in, int index, Interval length) {
      if (in.value(index) instanceof LocalTime time) {
        return time.plus(length.micros() % Interval.MICROS_PER_DAY, ChronoUnit.MICROS);
      }
      return in.value(index) instanceof Instant
          ? length.addTo(in.zoned(index))
          : length.addTo(in.timestamp(index));
    }
  }

  private static @Nullable Boolean overlaps(Arguments in) {
    Period first = Period.of(in, 0);
    Period second = Period.of(in, 2);
    if (first == null || second == null) {
      return null;
    }
    int order = Values.compare(first.start, second.start);
    Object earlierEnd = (order < 0 ? first : second).end;
    if (order != 0
        && earlierEnd != null
        && Values.compare((order < 0 ? second : first).start, earlierEnd) < 0) {
      return true;
    }
    return (first.end == null || second.end == null) ? null : order == 0;
  }
}
