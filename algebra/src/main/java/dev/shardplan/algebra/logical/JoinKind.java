package dev.shardplan.algebra.logical;

/**
 * What a join gives for a left row and its matches: the right rows on which the condition is TRUE.
 * A right join is a left join with its inputs exchanged.
 */
public enum JoinKind {
  /** One row for each match. */
  INNER,
  /** One row for each match or, with none, one padded with NULLs. */
  LEFT,
  /** As {@link #LEFT}, and also each right row that nothing matched, padded with NULLs. */
  FULL,
  /** As {@link #LEFT}, but a second match is an error: a scalar subquery. */
  SINGLE,
  /** The left row, if it has a match. */
  SEMI,
  /** The left row, if it has no match. */
  ANTI,
  /** The left row, if the join's test is FALSE on every match: NOT IN. */
  NULL_AWARE_ANTI,
  /** The left row and a mark, which is the OR of the join's test over its matches: IN or EXISTS. */
  MARK;

  /** Whether the right input's columns are among the output's. */
  public boolean keepsRight() {
    return this == INNER || padsRight();
  }

  public boolean padsRight() {
    return this == LEFT || this == FULL || this == SINGLE;
  }

  /** Whether a left row can be in the output more than once. */
  public boolean repeatsLeft() {
    return this == INNER || this == LEFT || this == FULL;
  }

  public boolean hasTest() {
    return this == NULL_AWARE_ANTI || this == MARK;
  }
}
