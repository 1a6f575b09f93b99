package dev.shardplan.cluster.adapter;

import dev.shardplan.algebra.type.Type;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rows that can be read from first to last: a whole table, or one shard of it. It may be read any
 * number of times, also by several queries at once.
 */
@FunctionalInterface
public interface ScannableTable {
  /**
   * Opens the source. Each row has a value for each of the table's columns, in their order, of the
   * class that {@link Type.Kind} names; narrower Java numbers will do. The reader changes no row,
   * keeps no array, and always closes the stream. A source that cannot give all of its rows must
   * throw.
   */
  Stream<@Nullable Object[]> scan();

  /**
   * As {@link #scan()}, for one of a query's scans. A source whose rows can change overrides this,
   * to read from the snapshot that all of them share.
   */
  default Stream<@Nullable Object[]> scan(Snapshots snapshots) {
    return scan();
  }

  /** Equal for the tables that share one entry of {@link Snapshots}. */
  default Object snapshotKey() {
    return this;
  }
}
