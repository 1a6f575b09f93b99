package dev.shardplan.cluster.adapter;

import java.util.Optional;

/** A table in a source that can run a whole subplan, such as a SQL database. */
public interface TranslatableTable extends FilterableTable {
  /** Names the place where this table lives. Tables with equal answers can be in one subplan. */
  Object database();

  /**
   * Restates a subplan in the source's own terms, or declines, and then the executor runs it. Opens
   * nothing.
   *
   * @return rows with the columns of the subplan's root, in their order
   */
  Optional<ScannableTable> translate(Subplan subplan);

  /**
   * Whether a subplan may also end in a limit with no offset, or in a sort with a limit. The first
   * rows may then come in any order.
   */
  default boolean takesLimits() {
    return false;
  }
}
