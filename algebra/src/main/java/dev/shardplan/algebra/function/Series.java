package dev.shardplan.algebra.function;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.AbstractSequentialIterator;
import com.google.common.math.LongMath;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.expression.TableFunction;
import dev.shardplan.algebra.type.Interval;
import dev.shardplan.algebra.type.Type;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** {@code generate_series}: the values from a first one in steps, as far as a last one. */
final class Series {
  /** Of a series whose ends are not known while planning. */
  private static final double USUAL_LENGTH = 100;

  private Series() {}

  static List<TableFunction> all() {
    List<TableFunction> all = new ArrayList<>();
    for (Type type : List.of(Type.INTEGER, Type.BIGINT, Type.DECIMAL)) {
      all.add(define(Signature.ofTypes(type, type, type), Series::numbers));
      all.add(define(Signature.ofTypes(type, type, type, type), Series::numbers));
    }
    // As in PostgreSQL, dates give instants, so that overload is the first.
    for (Type type : List.of(Type.TIMESTAMPTZ, Type.TIMESTAMP)) {
      all.add(
          define(
              Signature.byRule(
                  "%1$s, %1$s, interval".formatted(type), arguments -> ofTimes(type, arguments)),
              Series::times));
    }
    return all;
  }

  private static Signature.@Nullable Instance ofTimes(
      Type type, List<? extends Expression> arguments) {
    Signature.Instance instance =
        requireNonNull(Signature.ofTypes(type, type, type, Type.INTERVAL).rule())
            .instance()
            .apply(arguments);
    Type own =
        arguments.stream()
            .map(Expression::type)
            .filter(given -> given.kind() == type.kind())
            .findFirst()
            .orElse(type);
    return instance == null ? null : new Signature.Instance(List.of(own, own, Type.INTERVAL), own);
  }

  private static TableFunction define(Signature signature, TableFunction.Body values) {
    return new TableFunction(
        "generate_series",
        signature,
        in ->
            Definitions.values(in, 0).contains(null)
                ? Collections.emptyIterator()
                : values.apply(in),
        Series::expectedLength);
  }

  private static Iterator<? extends Object> numbers(Arguments in) {
    BigDecimal step = in.count() == 2 ? BigDecimal.ONE : in.decimal(2);
    if (in.type(0).isInteger()
        && in.type(1).isInteger()
        && (in.count() == 2 || in.type(2).isInteger())) {
      long whole = step.longValueExact();
      return series(
          in.integer(0),
          in.integer(1),
          step.signum(),
          value -> LongMath.saturatedAdd(value, whole) - whole == value ? value + whole : null);
    }
    return series(in.decimal(0), in.decimal(1), step.signum(), step::add);
  }

  private static Iterator<? extends Object> times(Arguments in) {
    Interval step = in.interval(2);
    int direction = step.totalMicros().signum();
    return in.value(0) instanceof Instant first
        ? series(
            first,
            (Instant) in.value(1),
            direction,
            value -> step.addTo(value.atZone(in.type(0).zone())))
        : Series.<LocalDateTime>series(in.timestamp(0), in.timestamp(1), direction, step::addTo);
  }

  /** The next value is null where it would overflow. */
  private static <T extends Comparable<? super T>> Iterator<T> series(
      T first, T last, int direction, Function<T, @Nullable T> next) {
    Definitions.require(direction != 0, "the step of generate_series cannot be zero");
    Predicate<T> isWithin = value -> Integer.signum(value.compareTo(last)) != direction;
    return new AbstractSequentialIterator<>(isWithin.test(first) ? first : null) {
      @Override
      protected @Nullable T computeNext(T previous) {
        T value = next.apply(previous);
        Definitions.require(
            !previous.equals(value), "the step of generate_series makes no progress");
        return value != null && isWithin.test(value) ? value : null;
      }
    };
  }

  private static double expectedLength(List<Expression> arguments) {
    List<Object> values =
        arguments.stream()
            .flatMap(argument -> Evaluator.constant(argument).map(Literal::value).stream())
            .toList();
    if (values.size() < arguments.size()) {
      return USUAL_LENGTH;
    }
    double length =
        (position(values.get(1)) - position(values.get(0)))
            / (values.size() == 2 ? 1 : position(values.get(2)));
    return Double.isFinite(length) ? Math.max(0, Math.floor(length) + 1) : USUAL_LENGTH;
  }

  /** A number as it is, and a time or an interval in seconds. */
  private static double position(Object value) {
    if (value instanceof Interval span) {
      return span.totalMicros().doubleValue() / Interval.MICROS_PER_SECOND;
    }
    if (value instanceof LocalDateTime time) {
      return (double) time.toEpochSecond(ZoneOffset.UTC);
    }
    return value instanceof Instant instant
        ? (double) instant.getEpochSecond()
        : ((Number) value).doubleValue();
  }
}
