package dev.shardplan.cost.rows;

/** The sizes of the sub-joins of a {@link JoinBlock}. None depends on the order of the joins. */
public interface JoinEstimates {
  /**
   * The rows of the join of some members, under all predicates among them. Infinity keeps the
   * search from ever forming this join.
   *
   * @param members bit i is set for member i; with one bit, this is that member's own rows
   */
  double rows(long members);

  /** The join of all members. */
  RelationEstimate whole();
}
