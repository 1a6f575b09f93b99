package dev.shardplan.algebra.physical;

/** Which part of the query a physical operator carries out, where the operator does not say. */
public sealed interface Origin {
  /** The origins that need no figures. */
  enum Step implements Origin {
    /** It is a logical operator of its own, or the first phase of one, or only moves rows. */
    OWN,
    /**
     * It is a later phase of the operator below it: a final grouping, the projection that finishes
     * one, the limit of a top-N, or the filter of a join that has no place for a condition.
     */
    LATER_PHASE,
    /** It reads back rows that were kept only for a runtime filter to collect their keys. */
    KEPT_FOR_KEYS,
    /** It sorts rows only because operators above rely on their order. */
    FOR_ORDER
  }

  /**
   * A join within a block of relations that were ordered together. Each input is a set of those, as
   * bits: one is a relation itself, and several are a join of the same block.
   */
  record Join(long left, long right) implements Origin {}
}
