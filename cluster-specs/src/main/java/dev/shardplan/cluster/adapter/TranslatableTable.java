package dev.shardplan.cluster.adapter;

import dev.shardplan.algebra.expression.ParameterValues;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table in a source that can run a whole subplan, such as a SQL database. */
public interface TranslatableTable extends FilterableTable {
  /** A subplan that has been translated once, to be run many times and by several threads. */
  @FunctionalInterface
  interface Prepared {
    /** Its rows in any order, or empty if the source cannot take these values. */
    Optional<Stream<@Nullable Object[]>> open(ParameterValues values, Snapshots snapshots);
  }

  /** Names the place where this table lives. Tables with equal answers can be in one subplan. */
  Object database();

  /** Whether a subplan that this table is given may read another: it, or a copy of it, is here. */
  default boolean reaches(TranslatableTable other) {
    return database().equals(other.database());
  }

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

  /**
   * As {@link #translate}, for as much as can be said of a query that reads nothing else. The tree
   * may have parameters, aggregates of any phase, and sorts and limits anywhere. A limit that
   * stands right on a sort counts rows in its order.
   */
  default Optional<Prepared> prepare(Subplan subplan) {
    return Optional.empty();
  }
}
