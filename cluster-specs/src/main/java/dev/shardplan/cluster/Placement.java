package dev.shardplan.cluster;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.type.RowHash;
import dev.shardplan.algebra.type.Values;
import java.util.List;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * How a table's rows are divided into shards, and where each shard lies. A replicated table is one
 * shard with a copy on each of its machines.
 *
 * @param columns the positions of a hash, range or list placement's key
 * @param function the name or the SQL of a hash function that is not Shardplan's, if the table uses
 *     one. It is foreign if there is no locator.
 * @param bounds for a range placement, the least key of the second and each later shard
 * @param locator for a list placement, an expression or a function that is known
 */
public record Placement(
    Kind kind,
    ImmutableList<Integer> columns,
    @Nullable String function,
    ImmutableList<ImmutableList<Object>> bounds,
    ImmutableList<Shard> shards,
    @Nullable ShardLocator locator) {
  public Placement(
      Kind kind,
      ImmutableList<Integer> columns,
      @Nullable String function,
      ImmutableList<ImmutableList<Object>> bounds,
      ImmutableList<Shard> shards) {
    this(kind, columns, function, bounds, shards, null);
  }

  /** The ways to place a table. */
  public enum Kind {
    HASH,
    RANGE,
    REPLICATED,
    SINGLE,
    RANDOM,
    LIST
  }

  /**
   * One part of a table.
   *
   * @param copies the machines that hold it, the primary one first
   * @param source its own rows, unless the table has one source for all shards
   */
  public record Shard(ImmutableList<Machine> copies, OptionalDouble rows, @Nullable Source source) {
    public Machine primary() {
      return copies.get(0);
    }
  }

  /** The same shards, with no promise of which holds a row. */
  Placement withoutKey() {
    return new Placement(Kind.RANDOM, ImmutableList.of(), null, ImmutableList.of(), shards);
  }

  /** Whether a row's key tells which shard it is in. */
  public boolean locatesRows() {
    return kind == Kind.RANGE || locator != null || (kind == Kind.HASH && function == null);
  }

  /** Whether the rows were placed by a function that is known only by its name. */
  public boolean isForeign() {
    return function != null && locator == null;
  }

  /**
   * Whether some shard takes a new row with this key. A writer must refuse a row that has none: its
   * key is in no list, or the function fails on it or gives NULL.
   */
  public boolean holds(List<? extends @Nullable Object> key) {
    return locator == null || find(locator, KeyValues.allWidened(key)) != ShardLocator.NO_SHARD;
  }

  private int find(ShardLocator own, List<? extends @Nullable Object> key) {
    return key.size() == columns.size() ? own.find(key) : ShardLocator.NO_SHARD;
  }

  /**
   * The shard of a row with this key, where the placement {@link #locatesRows}. Equal keys have the
   * same shard, whatever their types. A key that no shard {@link #holds} goes by {@link RowHash},
   * so that any row can be routed.
   */
  public int shardOf(List<? extends @Nullable Object> key) {
    checkState(locatesRows(), "a key does not tell the shard");
    if (kind == Kind.RANGE) {
      return rangeOf(key);
    }
    List<? extends @Nullable Object> values = KeyValues.allWidened(key);
    int shard = locator == null ? ShardLocator.NO_SHARD : find(locator, values);
    return shard == ShardLocator.NO_SHARD ? RowHash.bucket(values, shards.size()) : shard;
  }

  private int rangeOf(List<? extends @Nullable Object> key) {
    int low = 0;
    int high = bounds.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (compareKeys(key, bounds.get(middle)) < 0) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  /** Column by column, with NULL below every value. */
  static int compareKeys(List<? extends @Nullable Object> key, List<Object> bound) {
    for (int i = 0; i < bound.size(); i++) {
      Object value = key.get(i);
      int order = value == null ? -1 : Values.compare(value, bound.get(i));
      if (order != 0) {
        return order;
      }
    }
    return 0;
  }
}
