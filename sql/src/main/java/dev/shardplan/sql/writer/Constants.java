package dev.shardplan.sql.writer;

import com.google.common.io.BaseEncoding;
import dev.shardplan.algebra.type.Interval;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;

/** Writes values as parameters, in forms that no setting of a database reads in another way. */
final class Constants {
  private static final int LAST_YEAR = 9999;

  /** PostgreSQL's limit on the digits after the point. */
  private static final int MOST_DIGITS = 16_383;

  private Constants() {}

  static SqlText write(Object value, Type type, Dialect dialect) {
    Declined.unless(!Values.hasNanoseconds(value));
    if (type.equals(Type.BYTEA) && dialect == Dialect.DUCKDB) {
      return SqlText.of("unhex(%s)", text(BaseEncoding.base16().encode((byte[]) value)));
    }
    return dialect.cast(parameter(value, type), type);
  }

  /** PostgreSQL's array of values, none of which is NULL. */
  static SqlText array(List<Object> values, Type element, Dialect dialect) {
    StringJoiner array = new StringJoiner("\",\"", "{\"", "\"}");
    for (Object value : values) {
      Declined.unless(!Values.hasNanoseconds(value));
      String item = parameter(value, element).parameters().get(0).toString();
      array.add(item.replace("\\", "\\\\").replace("\"", "\\\""));
    }
    return dialect.cast(SqlText.parameter(array.toString()), Type.arrayOf(element));
  }

  private static SqlText parameter(Object value, Type type) {
    return switch (type.kind()) {
      case BOOLEAN, SMALLINT, INTEGER, BIGINT, DOUBLE -> SqlText.parameter(value);
      case UUID -> SqlText.parameter(value.toString());
      case DECIMAL -> {
        Declined.unless(Math.abs((long) ((BigDecimal) value).scale()) <= MOST_DIGITS);
        yield text(type.toText(value));
      }
      case DATE, TIMESTAMP -> {
        checkYear((Temporal) value);
        yield text(type.toText(value));
      }
      case TIMESTAMPTZ -> {
        checkYear(((Instant) value).atOffset(ZoneOffset.UTC));
        yield text(Type.TIMESTAMPTZ.toText(value));
      }
      case INTERVAL -> {
        Interval span = (Interval) value;
        yield text(
            String.format(
                Locale.ROOT,
                "%d months %d days %d microseconds",
                span.months(),
                span.days(),
                span.micros()));
      }
      case JSONB -> {
        String json = type.toText(value);
        Declined.unless(!json.contains("\\u0000"));
        yield text(json);
      }
      default -> text(type.toText(value));
    };
  }

  private static void checkYear(Temporal time) {
    Declined.unless(time.get(ChronoField.YEAR) >= 1 && time.get(ChronoField.YEAR) <= LAST_YEAR);
  }

  /** A parameter that has no type yet. */
  static SqlText text(String text) {
    Declined.unless(
        text.codePoints()
            .noneMatch(symbol -> symbol == 0 || Character.getType(symbol) == Character.SURROGATE));
    return SqlText.parameter(text);
  }
}
