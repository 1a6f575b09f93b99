package dev.shardplan.cluster;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What finds a key's shard in a table that has a function, an expression or lists of its own. Two
 * are equal only if they agree on every key, also on those that their own table cannot hold. So
 * rows that are routed to one table meet those of any other that lies alike.
 */
public sealed interface ShardLocator permits FunctionLocator, ExpressionLocator, ListLocator {
  /** Stands for the shard of a key that no row can have. */
  int NO_SHARD = -1;

  /** The shard of a key, which has a value or null for each column, or {@link #NO_SHARD}. */
  int find(List<? extends @Nullable Object> key);
}
