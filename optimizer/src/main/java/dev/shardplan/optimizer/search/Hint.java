package dev.shardplan.optimizer.search;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.InvalidQueryException;
import java.util.List;

/**
 * A choice that the optimizer must make, whatever it costs. All else is still the cheapest. A table
 * is named by its alias in the query or, failing that, by its own name. A foreign operator is named
 * as a table is.
 */
public sealed interface Hint {
  /**
   * Joins tables one at a time in the order in which they are written. One that no condition links
   * to those before it waits until one does.
   */
  static Hint writtenOrder() {
    return new WrittenOrder();
  }

  /** Joins the first table with the second, their result with the third, and so on. */
  static Hint joinOrder(List<String> tables) {
    return new JoinOrder(ImmutableList.copyOf(tables));
  }

  /** Copies a table to each machine of the input that it is joined with. */
  static Hint broadcast(String table) {
    return new Broadcast(table);
  }

  /** Never joins against a copy of the table, or of a join of it, on each of several machines. */
  static Hint noBroadcast(String table) {
    return new NoBroadcast(table);
  }

  /** Reads a table through its index on these columns, whenever it reads it. */
  static Hint index(String table, List<String> columns) {
    return new Index(table, ImmutableList.copyOf(columns));
  }

  /** Reads a table through none of its indexes. */
  static Hint noIndex(String table) {
    return new Index(table, ImmutableList.of());
  }

  /** See {@link #index} and, with no columns, {@link #noIndex}. */
  record Index(String table, ImmutableList<String> columns) implements Hint {
    @Override
    public String toString() {
      return columns.isEmpty()
          ? "no index of " + table
          : "index of " + table + " on " + String.join(", ", columns);
    }
  }

  /** See {@link #writtenOrder}. */
  record WrittenOrder() implements Hint {
    @Override
    public String toString() {
      return "written order";
    }
  }

  /** See {@link #joinOrder}. */
  record JoinOrder(ImmutableList<String> tables) implements Hint {
    public JoinOrder {
      if (tables.size() < 2) {
        throw new InvalidQueryException("a join order needs at least two tables");
      }
    }

    @Override
    public String toString() {
      return "join order " + String.join(", ", tables);
    }
  }

  /** See {@link #broadcast}. */
  record Broadcast(String table) implements Hint {
    @Override
    public String toString() {
      return "broadcast " + table;
    }
  }

  /** See {@link #noBroadcast}. */
  record NoBroadcast(String table) implements Hint {
    @Override
    public String toString() {
      return "no broadcast of " + table;
    }
  }
}
