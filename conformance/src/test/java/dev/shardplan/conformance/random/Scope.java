package dev.shardplan.conformance.random;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import java.util.List;
import java.util.function.UnaryOperator;

/** The columns that an expression may read: those of its own query, and of enclosing ones. */
record Scope(List<Value> own, List<Value> outer) {
  static final Scope EMPTY = new Scope(List.of(), List.of());

  /** What a subquery sees. A name without a table, as USING makes, could be captured there. */
  List<Value> forSubquery() {
    return keepIf(concat(own, outer), column -> column.sql().matches("\\w+\\.\\w+"));
  }

  Scope with(List<Value> columns) {
    return new Scope(columns, outer);
  }

  Scope replacing(Value old, Value replacement) {
    UnaryOperator<Value> change = column -> column.equals(old) ? replacement : column;
    return new Scope(mapAll(own, change), mapAll(outer, change));
  }

  /** The columns whose equal values may be told apart. */
  Scope exact() {
    return new Scope(keepIf(own, Value::isExact), keepIf(outer, Value::isExact));
  }

  List<Value> divisors() {
    return keepIf(concat(own, outer), Value::isNonZero);
  }

  Scope withoutOuter() {
    return new Scope(own, List.of());
  }
}
