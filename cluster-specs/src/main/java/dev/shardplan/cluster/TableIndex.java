package dev.shardplan.cluster;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import java.util.Collection;

/**
 * An index of all of a table's rows, on whole columns. Each shard has its own.
 *
 * @param columns positions in the table, in the order of the index
 * @param unique a promise that no two rows of the whole table agree in these columns, unless one of
 *     them is NULL
 * @param method such as {@code btree}, {@code hash} or {@code gin}, in lower case
 * @param included further columns whose values it holds
 * @param clustered whether the rows themselves are stored in its order
 */
public record TableIndex(
    ImmutableList<Integer> columns,
    boolean unique,
    String method,
    ImmutableList<Integer> included,
    boolean clustered) {
  /** The method of an index that states none. */
  public static final String BTREE = "btree";

  public static final String HASH = "hash";

  /** Whether these columns can be read without the table's rows. */
  public boolean covers(Collection<Integer> positions) {
    return clustered
        || (method.equals(BTREE)
            && Iterables.all(
                positions, position -> columns.contains(position) || included.contains(position)));
  }
}
