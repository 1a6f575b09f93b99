package dev.shardplan.optimizer.search;

import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import java.util.List;

/**
 * A kind of index that is neither a B-tree nor a hash, such as one of trigrams or of boxes. A scan
 * through such an index is priced beside the other ways to read its table.
 */
public interface AccessMethod {
  /** The {@code method} of its indexes in a cluster state, in lower case. */
  String name();

  /**
   * Whether an index finds the rows that pass one conjunct of a filter without reading the others.
   *
   * @param indexed those of the index's columns that the scan reads
   */
  boolean finds(Expression conjunct, List<Column> indexed);

  /** The random reads of one search in one shard, before any row is fetched. */
  default double seeks() {
    return 1;
  }
}
