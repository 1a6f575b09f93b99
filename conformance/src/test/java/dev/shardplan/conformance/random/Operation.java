package dev.shardplan.conformance.random;

import static dev.shardplan.conformance.random.Kind.BOOLEAN;
import static dev.shardplan.conformance.random.Kind.CITEXT;
import static dev.shardplan.conformance.random.Kind.DATE;
import static dev.shardplan.conformance.random.Kind.DECIMAL;
import static dev.shardplan.conformance.random.Kind.DOUBLE;
import static dev.shardplan.conformance.random.Kind.INTERVAL;
import static dev.shardplan.conformance.random.Kind.NUMERIC;
import static dev.shardplan.conformance.random.Kind.REAL;
import static dev.shardplan.conformance.random.Kind.TEXT;
import static dev.shardplan.conformance.random.Kind.TIME;
import static dev.shardplan.conformance.random.Kind.TIMESTAMP;
import static dev.shardplan.conformance.random.Kind.TIMESTAMPTZ;
import static dev.shardplan.conformance.random.Kind.WHOLE;

import com.google.common.collect.ImmutableList;
import java.util.List;

/**
 * A function, an operator or a cast that cannot fail.
 *
 * @param tellsApart whether equal operands can give results that are not equal
 */
record Operation(Kind result, String template, List<Kind> operands, boolean tellsApart) {
  static final ImmutableList<Operation> ALL = all();

  private static ImmutableList<Operation> all() {
    ImmutableList.Builder<Operation> all = ImmutableList.builder();
    for (String sum : List.of("(%s + %s)", "(%s - %s)")) {
      for (Kind kind : List.of(DECIMAL, DOUBLE, NUMERIC)) {
        all.add(of(kind, sum, kind, kind), of(kind, sum, kind, WHOLE));
      }
      all.add(of(REAL, sum, REAL, REAL), of(INTERVAL, sum, INTERVAL, INTERVAL));
      for (Kind kind : List.of(TIMESTAMP, TIMESTAMPTZ, TIME)) {
        all.add(telling(kind, sum, kind, INTERVAL));
      }
    }
    for (Kind kind : List.of(DOUBLE, REAL, INTERVAL)) {
      all.add(of(kind, "(- (%s))", kind));
    }
    for (Kind kind : List.of(TIMESTAMP, TIMESTAMPTZ)) {
      all.add(
          of(kind, "date_trunc('day', %s)", kind),
          of(kind, "date_trunc('hour', %s)", kind),
          of(INTERVAL, "(%s - %s)", kind, kind),
          of(WHOLE, "CAST(extract(hour FROM %s) AS integer)", kind),
          cast(DATE, kind),
          cast(kind, DATE),
          cast(kind, TIME));
    }
    all.add(
        cast(TIMESTAMP, TIMESTAMPTZ),
        cast(TIMESTAMPTZ, TIMESTAMP),
        cast(TIME, INTERVAL),
        cast(DECIMAL, NUMERIC),
        cast(DECIMAL, REAL),
        cast(DOUBLE, REAL),
        cast(NUMERIC, DOUBLE),
        cast(TEXT, CITEXT),
        of(DATE, "(%s + 1)", DATE),
        of(TEXT, "(%s || %s)", TEXT, TEXT),
        of(TEXT, "concat(%s, %s)", TEXT, TEXT),
        of(TEXT, "lower(%s)", TEXT),
        of(TEXT, "substring(%s, 1, 1)", TEXT),
        of(TEXT, "lower(%s)", CITEXT),
        of(TEXT, "to_char(%s, 'DD HH24:MI')", TIMESTAMPTZ),
        of(BOOLEAN, "(%s LIKE 'a%%')", CITEXT),
        telling(BOOLEAN, "(%s = CAST(%s AS varchar))", CITEXT, TEXT),
        telling(TIMESTAMP, "(DATE '2024-02-01' + %s)", INTERVAL),
        telling(BOOLEAN, "(extract(day FROM %s) = 0)", INTERVAL));
    for (Kind kind : Kind.FEATURED) {
      all.add(telling(TEXT, "concat(%s)", kind));
      all.add(of(kind, kind.isCastTarget() ? kind.cast("CAST(%s AS varchar)") : "(%s)", kind));
    }
    return all.build();
  }

  static Operation textOf(Kind kind) {
    return telling(TEXT, TEXT.cast("%s"), kind);
  }

  private static Operation of(Kind result, String template, Kind... operands) {
    return new Operation(result, template, List.of(operands), false);
  }

  private static Operation telling(Kind result, String template, Kind... operands) {
    return new Operation(result, template, List.of(operands), true);
  }

  private static Operation cast(Kind from, Kind to) {
    return of(to, to.cast("%s"), from);
  }
}
