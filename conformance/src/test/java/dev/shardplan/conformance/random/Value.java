package dev.shardplan.conformance.random;

import static java.util.stream.Collectors.joining;

import java.util.List;

/**
 * A column or an expression, as SQL.
 *
 * @param isNonZero whether a filter below has removed its zeros, so that dividing by it is safe
 *     unless the optimizer moves the division under that filter
 */
record Value(String sql, Kind kind, boolean isNonZero) {
  Value(String sql, Kind kind) {
    this(sql, kind, false);
  }

  Value named(String name) {
    return new Value(name, kind, isNonZero);
  }

  static String list(List<Value> values) {
    return values.stream().map(Value::sql).collect(joining(", "));
  }
}
