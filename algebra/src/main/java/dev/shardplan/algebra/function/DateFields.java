package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.expression.Signature.Parameter.DATE;
import static dev.shardplan.algebra.expression.Signature.Parameter.INTERVAL;
import static dev.shardplan.algebra.expression.Signature.Parameter.TEXT;
import static dev.shardplan.algebra.expression.Signature.Parameter.TIMESTAMP;
import static dev.shardplan.algebra.function.Definitions.lookUp;
import static dev.shardplan.algebra.function.Definitions.safeIf;

import com.google.common.collect.ImmutableMap;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.type.Interval;
import dev.shardplan.algebra.type.TimeZones;
import dev.shardplan.algebra.type.Type;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalField;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** Reads and truncates the fields of timestamps and intervals. */
final class DateFields {
  private static final long MINUTE = 60 * Interval.MICROS_PER_SECOND;
  private static final long HOUR = 60 * MINUTE;

  /** The units from a month up, in months. */
  private static final ImmutableMap<String, Integer> MONTHS =
      ImmutableMap.of(
          "month",
          1,
          "quarter",
          3,
          "year",
          12,
          "decade",
          120,
          "century",
          1200,
          "millennium",
          12_000);

  /** The units below a day, in microseconds. */
  private static final ImmutableMap<String, Long> MICROS =
      ImmutableMap.of(
          "microsecond",
          1L,
          "millisecond",
          1000L,
          "second",
          Interval.MICROS_PER_SECOND,
          "minute",
          MINUTE,
          "hour",
          HOUR);

  private DateFields() {}

  static List<ScalarFunction> all() {
    List<ScalarFunction> all = new ArrayList<>();
    all.addAll(readers(TIMESTAMP, in -> in.timestamp(1), timestampFields()));
    all.addAll(readers(DATE, in -> in.date(1), dateFields()));
    all.addAll(readers(INTERVAL, in -> in.interval(1), intervalFields()));
    all.add(
        byName(
                "date_trunc",
                Signature.of(Type.TIMESTAMP, TEXT, TIMESTAMP),
                in -> in.timestamp(1),
                timestampUnits(),
                value -> value)
            .monotonic(Monotonies::truncation));
    all.add(
        byName(
            "date_trunc",
            Signature.of(Type.INTERVAL, TEXT, INTERVAL),
            in -> in.interval(1),
            intervalUnits(),
            value -> value));
    all.addAll(readers(Signature.Parameter.TIME, in -> in.time(1), timeFields()));
    all.addAll(readers(Signature.Parameter.TIMESTAMPTZ, in -> in.zoned(1), instantFields()));
    all.add(
        byName(
                "date_trunc",
                Signature.of(types -> types.get(1), TEXT, Signature.Parameter.TIMESTAMPTZ),
                in -> in.zoned(1),
                instantUnits(),
                value -> value)
            .monotonic(Monotonies::truncation));
    return all;
  }

  private static <T> List<ScalarFunction> readers(
      Signature.Parameter parameter,
      Function<Arguments, T> operand,
      Map<String, Function<T, BigDecimal>> fields) {
    return List.of(
        byName(
                "extract",
                Signature.of(Type.DECIMAL, TEXT, parameter),
                operand,
                fields,
                value -> value)
            .monotonic(Monotonies::field),
        byName(
                "date_part",
                Signature.of(Type.DOUBLE, TEXT, parameter),
                operand,
                fields,
                BigDecimal::doubleValue)
            .monotonic(Monotonies::field));
  }

  /** A function whose first argument names, in the singular or plural, what to do to the second. */
  private static <T, R> ScalarFunction byName(
      String name,
      Signature signature,
      Function<Arguments, T> operand,
      Map<String, Function<T, R>> singulars,
      Function<R, Object> finish) {
    Map<String, Function<T, R>> table = new LinkedHashMap<>(singulars);
    singulars.forEach((singular, entry) -> table.put(singular + "s", entry));
    return safeIf(
        new ScalarFunction(
            name,
            signature,
            in -> finish.apply(lookUp(table, "date field", in.text(0)).apply(operand.apply(in)))),
        0,
        String.class,
        field -> table.containsKey(Names.fold(field)));
  }

  private static Map<String, Function<LocalDateTime, BigDecimal>> timestampFields() {
    Map<String, Function<LocalDateTime, BigDecimal>> fields =
        clockFields(time -> time.getLong(ChronoField.MICRO_OF_DAY));
    fields.put("millennium", whole(time -> Math.floorDiv(time.getYear() + 999, 1000)));
    fields.put("century", whole(time -> Math.floorDiv(time.getYear() + 99, 100)));
    fields.put("decade", whole(time -> Math.floorDiv(time.getYear(), 10)));
    fields.put("year", field(ChronoField.YEAR));
    fields.put("isoyear", field(IsoFields.WEEK_BASED_YEAR));
    fields.put("quarter", field(IsoFields.QUARTER_OF_YEAR));
    fields.put("month", field(ChronoField.MONTH_OF_YEAR));
    fields.put("week", field(IsoFields.WEEK_OF_WEEK_BASED_YEAR));
    fields.put("day", field(ChronoField.DAY_OF_MONTH));
    fields.put("doy", field(ChronoField.DAY_OF_YEAR));
    fields.put("isodow", field(ChronoField.DAY_OF_WEEK));
    fields.put("dow", whole(time -> time.getDayOfWeek().getValue() % 7));
    fields.put(
        "epoch",
        time ->
            BigDecimal.valueOf(time.toEpochSecond(ZoneOffset.UTC))
                .add(BigDecimal.valueOf(time.getLong(ChronoField.MICRO_OF_SECOND), 6)));
    return fields;
  }

  private static Map<String, Function<ZonedDateTime, BigDecimal>> instantFields() {
    Map<String, Function<ZonedDateTime, BigDecimal>> fields = new LinkedHashMap<>();
    timestampFields()
        .forEach(
            (name, reader) ->
                fields.put(
                    name,
                    time ->
                        reader.apply(
                            name.equals("epoch")
                                ? LocalDateTime.ofInstant(time.toInstant(), ZoneOffset.UTC)
                                : time.toLocalDateTime())));
    fields.put("timezone", whole(time -> time.getOffset().getTotalSeconds()));
    fields.put("timezone_hour", whole(time -> time.getOffset().getTotalSeconds() / 3600));
    fields.put("timezone_minute", whole(time -> time.getOffset().getTotalSeconds() / 60 % 60));
    return fields;
  }

  private static Map<String, Function<LocalTime, BigDecimal>> timeFields() {
    Map<String, Function<LocalTime, BigDecimal>> fields =
        clockFields(time -> time.getLong(ChronoField.MICRO_OF_DAY));
    fields.put("epoch", time -> BigDecimal.valueOf(time.getLong(ChronoField.MICRO_OF_DAY), 6));
    return fields;
  }

  private static Map<String, Function<LocalDate, BigDecimal>> dateFields() {
    Map<String, Function<LocalDate, BigDecimal>> fields = new LinkedHashMap<>();
    timestampFields()
        .forEach(
            (name, reader) ->
                fields.put(
                    name,
                    date ->
                        reader.apply(date.atStartOfDay()).setScale(0, RoundingMode.UNNECESSARY)));
    return fields;
  }

  private static Map<String, Function<Interval, BigDecimal>> intervalFields() {
    Map<String, Function<Interval, BigDecimal>> fields = clockFields(Interval::micros);
    MONTHS.forEach((name, months) -> fields.put(name, whole(span -> span.months() / months)));
    fields.put("quarter", whole(span -> span.months() % 12 / 3 + 1));
    fields.put("month", whole(span -> span.months() % 12));
    fields.put("day", whole(Interval::days));
    // A whole year counts 365.25 days, which is 453,600 seconds more than twelve months.
    fields.put(
        "epoch",
        span ->
            new BigDecimal(span.totalMicros(), 6)
                .add(BigDecimal.valueOf(span.months() / 12 * 453_600L)));
    return fields;
  }

  private static <T> Map<String, Function<T, BigDecimal>> clockFields(ToLongFunction<T> micros) {
    Map<String, Function<T, BigDecimal>> fields = new LinkedHashMap<>();
    fields.put("hour", whole(value -> micros.applyAsLong(value) / HOUR));
    fields.put("minute", whole(value -> micros.applyAsLong(value) % HOUR / MINUTE));
    fields.put("second", value -> BigDecimal.valueOf(micros.applyAsLong(value) % MINUTE, 6));
    fields.put("millisecond", value -> BigDecimal.valueOf(micros.applyAsLong(value) % MINUTE, 3));
    fields.put("microsecond", whole(value -> micros.applyAsLong(value) % MINUTE));
    return fields;
  }

  private static <T> Function<T, BigDecimal> whole(ToLongFunction<T> reader) {
    return value -> BigDecimal.valueOf(reader.applyAsLong(value));
  }

  private static Function<LocalDateTime, BigDecimal> field(TemporalField field) {
    return whole(time -> time.getLong(field));
  }

  private static Map<String, Function<LocalDateTime, LocalDateTime>> timestampUnits() {
    Map<String, Function<LocalDateTime, LocalDateTime>> units = new LinkedHashMap<>();
    MONTHS.forEach(
        (name, months) -> {
          // Centuries and millennia begin with a year that ends in 1.
          int offset = months >= 1200 ? 12 : 0;
          units.put(
              name,
              time ->
                  time.toLocalDate()
                      .withDayOfMonth(1)
                      .minusMonths(
                          Math.floorMod(
                              time.getLong(ChronoField.PROLEPTIC_MONTH) - offset,
                              months.longValue()))
                      .atStartOfDay());
        });
    units.put("week", time -> time.with(ChronoField.DAY_OF_WEEK, 1).truncatedTo(ChronoUnit.DAYS));
    units.put("day", time -> time.truncatedTo(ChronoUnit.DAYS));
    MICROS.forEach(
        (name, micros) ->
            units.put(
                name,
                time ->
                    time.minus(
                        time.getLong(ChronoField.MICRO_OF_DAY) % micros, ChronoUnit.MICROS)));
    return units;
  }

  /** Below a day the offset is kept, so that a repeated hour stays two hours. */
  private static Map<String, Function<ZonedDateTime, Instant>> instantUnits() {
    Map<String, Function<ZonedDateTime, Instant>> units = new LinkedHashMap<>();
    timestampUnits()
        .forEach(
            (name, truncate) ->
                units.put(
                    name,
                    time ->
                        TimeZones.toInstant(
                            truncate.apply(time.toLocalDateTime()),
                            MICROS.containsKey(name) ? time.getOffset() : time.getZone())));
    return units;
  }

  private static Map<String, Function<Interval, Interval>> intervalUnits() {
    Map<String, Function<Interval, Interval>> units = new LinkedHashMap<>();
    MONTHS.forEach(
        (name, months) ->
            units.put(name, span -> new Interval(span.months() / months * months, 0, 0)));
    units.put("day", span -> new Interval(span.months(), span.days(), 0));
    MICROS.forEach(
        (name, micros) ->
            units.put(
                name,
                span -> new Interval(span.months(), span.days(), span.micros() / micros * micros)));
    return units;
  }
}
