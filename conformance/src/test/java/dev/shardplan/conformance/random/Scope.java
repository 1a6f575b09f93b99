package dev.shardplan.conformance.random;

import static dev.shardplan.algebra.Immutables.concat;
import static dev.shardplan.algebra.Immutables.keepIf;

import java.util.List;

/** The columns that an expression may read: those of its own query, and of enclosing ones. */
record Scope(List<Value> own, List<Value> outer) {
  /** What a subquery sees. A name without a table, as USING makes, could be captured there. */
  List<Value> forSubquery() {
    return keepIf(concat(own, outer), column -> column.sql().matches("\\w+\\.\\w+"));
  }

  Scope with(List<Value> columns) {
    return new Scope(columns, outer);
  }

  Scope withoutOuter() {
    return new Scope(own, List.of());
  }
}
