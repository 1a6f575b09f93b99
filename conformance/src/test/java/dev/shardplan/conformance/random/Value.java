package dev.shardplan.conformance.random;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.List;

/**
 * A column or an expression, as SQL.
 *
 * @param isNonZero whether a filter below or a guard around has removed its zeros, so that dividing
 *     by it is safe unless the optimizer moves the division
 * @param isExact whether the query decides which of several equal values it is, such as 1.0 or
 *     1.00. Only then may an expression tell them apart.
 */
record Value(String sql, Kind kind, boolean isNonZero, boolean isExact) {
  Value(String sql, Kind kind) {
    this(sql, kind, false, true);
  }

  /** An expression that is as exact as its operands. */
  static Value of(Kind kind, String template, Value... operands) {
    return new Value(template.formatted(Arrays.stream(operands).map(Value::sql).toArray()), kind)
        .exactIf(Arrays.stream(operands).allMatch(Value::isExact));
  }

  Value named(String name) {
    return new Value(name, kind, isNonZero, isExact);
  }

  Value followedBy(String text) {
    return named(sql + text);
  }

  Value nonZero() {
    return new Value(sql, kind, true, isExact);
  }

  Value exactIf(boolean condition) {
    return new Value(sql, kind, isNonZero, isExact && (condition || !kind.hasTwins()));
  }

  /** This value where any of those that equal it may be kept, as by a grouping. */
  Value anyOfEquals() {
    return exactIf(false);
  }

  static String list(List<Value> values) {
    return values.stream().map(Value::sql).collect(joining(", "));
  }
}
