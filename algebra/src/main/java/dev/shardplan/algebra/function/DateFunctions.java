package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.expression.Signature.Parameter.DATE;
import static dev.shardplan.algebra.expression.Signature.Parameter.DOUBLE;
import static dev.shardplan.algebra.expression.Signature.Parameter.INTEGER;
import static dev.shardplan.algebra.expression.Signature.Parameter.INTERVAL;
import static dev.shardplan.algebra.expression.Signature.Parameter.TEXT;
import static dev.shardplan.algebra.expression.Signature.Parameter.TIMESTAMP;

import com.google.common.collect.ImmutableMap;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.type.Interval;
import dev.shardplan.algebra.type.Type;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalField;
import java.util.List;

/** Arithmetic on dates, timestamps and intervals, and their fields. */
final class DateFunctions {
  private static final ImmutableMap<String, TemporalField> FIELDS =
      ImmutableMap.of(
          "year",
          ChronoField.YEAR,
          "quarter",
          IsoFields.QUARTER_OF_YEAR,
          "month",
          ChronoField.MONTH_OF_YEAR,
          "week",
          IsoFields.WEEK_OF_WEEK_BASED_YEAR,
          "day",
          ChronoField.DAY_OF_MONTH,
          "doy",
          ChronoField.DAY_OF_YEAR,
          "isodow",
          ChronoField.DAY_OF_WEEK,
          "hour",
          ChronoField.HOUR_OF_DAY,
          "minute",
          ChronoField.MINUTE_OF_HOUR);

  private DateFunctions() {}

  static List<ScalarFunction> all() {
    return List.of(
        shift(
            "+", Signature.of(Type.DATE, DATE, INTEGER), in -> in.date(0).plusDays(in.integer(1))),
        shift(
            "+", Signature.of(Type.DATE, INTEGER, DATE), in -> in.date(1).plusDays(in.integer(0))),
        shift(
            "-", Signature.of(Type.DATE, DATE, INTEGER), in -> in.date(0).minusDays(in.integer(1))),
        shift(
            "+",
            Signature.of(Type.TIMESTAMP, TIMESTAMP, INTERVAL),
            in -> in.interval(1).addTo(in.timestamp(0))),
        shift(
            "+",
            Signature.of(Type.TIMESTAMP, INTERVAL, TIMESTAMP),
            in -> in.interval(0).addTo(in.timestamp(1))),
        shift(
            "-",
            Signature.of(Type.TIMESTAMP, TIMESTAMP, INTERVAL),
            in -> in.interval(1).times(-1).addTo(in.timestamp(0))),
        new ScalarFunction(
                "-",
                Signature.of(Type.INTEGER, DATE, DATE),
                in -> ChronoUnit.DAYS.between(in.date(1), in.date(0)))
            .neverFailing(),
        new ScalarFunction(
                "-",
                Signature.of(Type.INTERVAL, TIMESTAMP, TIMESTAMP),
                in -> between(in.timestamp(1), in.timestamp(0)))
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
        new ScalarFunction(
                "extract",
                Signature.of(Type.DECIMAL, TEXT, TIMESTAMP),
                in -> extract(in.text(0), in.timestamp(1)))
            .failingOnly(
                arguments ->
                    !(arguments.get(0) instanceof Literal field
                        && field.value() instanceof String name
                        && FIELDS.containsKey(Names.fold(name)))));
  }

  /** A constant distance cannot carry a real date off the calendar; one from a column can. */
  private static ScalarFunction shift(String name, Signature signature, ScalarFunction.Body body) {
    return new ScalarFunction(name, signature, body)
        .failingOnly(
            arguments ->
                arguments.stream()
                    .anyMatch(
                        argument ->
                            !argument.type().isDateOrTimestamp()
                                && !(argument instanceof Literal)));
  }

  private static Interval between(LocalDateTime from, LocalDateTime to) {
    long days = ChronoUnit.DAYS.between(from, to);
    return new Interval(
        0, Math.toIntExact(days), ChronoUnit.MICROS.between(from.plusDays(days), to));
  }

  private static BigDecimal extract(String name, LocalDateTime time) {
    TemporalField field = FIELDS.get(Names.fold(name));
    if (field == null) {
      throw new EvaluationException(Names.unknown("date field", name, FIELDS.keySet()));
    }
    return BigDecimal.valueOf(time.getLong(field));
  }
}
