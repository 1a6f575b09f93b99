package dev.shardplan.cluster;

import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.cluster.adapter.ScannableTable;
import dev.shardplan.cluster.adapter.TableLevel;
import dev.shardplan.cluster.adapter.TranslatableTable;
import org.jspecify.annotations.Nullable;

/**
 * Where a table's or a shard's rows are. Planning never opens it.
 *
 * @param type {@code inline}, {@code file}, {@code jdbc} or the name of a user's factory
 * @param json the whole {@code source} object, which knows its place in the cluster state
 * @param table what the factory made of it; null if there is no factory of this type, which stops
 *     only running
 */
public record Source(String type, JsonInput json, @Nullable ScannableTable table) {
  public TableLevel level() {
    return table == null ? TableLevel.SCANNABLE : TableLevel.of(table);
  }

  /** Whether one subplan can read both sources. */
  public boolean sharesDatabaseWith(Source other) {
    return table instanceof TranslatableTable own
        && other.table instanceof TranslatableTable others
        && own.database().equals(others.database());
  }
}
