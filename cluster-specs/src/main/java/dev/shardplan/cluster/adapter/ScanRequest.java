package dev.shardplan.cluster.adapter;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;

/**
 * What a query wants of a {@link FilterableTable}.
 *
 * @param wanted the positions of the columns whose values are needed, ascending; none for a count
 * @param filters conditions that the table has taken, all of which must be TRUE
 * @param positions the position in the table of each column that the conditions read
 * @param hints other conditions, which are applied later; a row for which one is not TRUE may be
 *     left out. They may fail.
 */
public record ScanRequest(
    ImmutableList<Integer> wanted,
    ImmutableList<Expression> filters,
    ImmutableMap<Column, Integer> positions,
    ImmutableList<Expression> hints) {
  /** One with no hints. */
  public ScanRequest(
      ImmutableList<Integer> wanted,
      ImmutableList<Expression> filters,
      ImmutableMap<Column, Integer> positions) {
    this(wanted, filters, positions, ImmutableList.of());
  }
}
