package dev.shardplan.algebra.expression;

/**
 * What an engine promises of its own function or operator. Whatever it leaves out is not assumed.
 */
public enum ForeignTrait {
  /** The same arguments or rows give the same result, so it may be repeated or shared. */
  DETERMINISTIC,
  /** It raises no error, so it may see rows that the query would have spared it. */
  NEVER_FAILS,
  /**
   * A function gives NULL for any NULL argument. An aggregate skips a row whose first one is NULL.
   */
  NULL_STRICT
}
