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
}
