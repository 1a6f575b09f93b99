package dev.shardplan.algebra.builder;

import dev.shardplan.algebra.logical.JoinKind;

/** The joins that a query can ask for. */
public enum JoinType {
  INNER(JoinKind.INNER),
  LEFT(JoinKind.LEFT),
  RIGHT(JoinKind.LEFT),
  FULL(JoinKind.FULL),
  /** The left rows that have a match. */
  SEMI(JoinKind.SEMI),
  /** The left rows that have no match. */
  ANTI(JoinKind.ANTI),
  /** The left rows for which the condition is FALSE, and not NULL, on every right row: NOT IN. */
  NULL_AWARE_ANTI(JoinKind.NULL_AWARE_ANTI);

  private final JoinKind kind;

  JoinType(JoinKind kind) {
    this.kind = kind;
  }

  JoinKind kind() {
    return kind;
  }
}
