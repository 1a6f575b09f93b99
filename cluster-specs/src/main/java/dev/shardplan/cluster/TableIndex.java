package dev.shardplan.cluster;

import com.google.common.collect.ImmutableList;

/**
 * An index of all of a table's rows, on whole columns. Each shard has its own.
 *
 * @param columns positions in the table, in the order of the index
 * @param unique a promise that no two rows of the whole table agree in these columns, unless one of
 *     them is NULL
 * @param method such as {@code btree}, {@code hash} or {@code gin}, in lower case
 */
public record TableIndex(ImmutableList<Integer> columns, boolean unique, String method) {
  /** The method of an index that states none. */
  public static final String BTREE = "btree";
}
