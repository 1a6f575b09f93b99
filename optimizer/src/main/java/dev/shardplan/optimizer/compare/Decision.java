package dev.shardplan.optimizer.compare;

/**
 * One thing that a plan does differently from another.
 *
 * @param action what it does, such as "broadcasts orders"
 * @param effect what comes of that, such as "41 GB more sent"; empty if nothing measurable does
 * @param extraSeconds how much longer the operators concerned take; negative if they are faster
 */
public record Decision(Kind kind, String action, String effect, double extraSeconds) {
  /** What is decided. */
  public enum Kind {
    /** Which tables are read. */
    TABLES,
    JOIN_ORDER,
    /** Whether rows stay, or are broadcast, shuffled or gathered. */
    MOVEMENT,
    /** Which machines read or receive rows. */
    PLACE,
    ALGORITHM,
    BUILD_SIDE,
    /** Whether rows are kept for several readers. */
    TEMP,
    /** Whether rows that cannot match are dropped ahead of their join. */
    REDUCTION,
    /** Whether rows are grouped before a join or a send. */
    AGGREGATION,
    /** Which keys a grouping hashes. */
    GROUPING_KEYS,
    /** Whether a window stands in for a subquery. */
    WINDOW,
    /** Whether work is done inside a table's source. */
    PUSHDOWN,
    /** Whether an operator goes to disk for want of memory. */
    SPILL
  }

  @Override
  public String toString() {
    return effect.isEmpty() ? action : action + ": " + effect;
  }
}
