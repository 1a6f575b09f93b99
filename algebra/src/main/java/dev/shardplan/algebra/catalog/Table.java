package dev.shardplan.algebra.catalog;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.UnknownNameException;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.type.RowHash;
import dev.shardplan.algebra.type.Type;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A stored table. Its keys and nullability are promises, on which rewrites may rest. */
public interface Table {
  /** A column of a table. */
  interface Attribute {
    String name();

    Type type();

    boolean nullable();
  }

  String name();

  List<? extends Attribute> columns();

  /** The positions of the columns that identify a row and are never NULL; empty if none do. */
  List<Integer> primaryKey();

  /** Further sets of positions in which no two rows agree, unless one of the values is NULL. */
  default List<? extends List<Integer>> uniqueKeys() {
    return List.of();
  }

  /** The primary key, if there is one, and then the unique keys. */
  default List<List<Integer>> keys() {
    List<List<Integer>> primary = primaryKey().isEmpty() ? List.of() : List.of(primaryKey());
    return uniqueKeys().isEmpty() ? primary : concat(primary, uniqueKeys());
  }

  /** The shard of a row with these values in its shard key. */
  default int shardOf(List<? extends @Nullable Object> key) {
    return RowHash.bucket(key, shardCount());
  }

  /** The shards in which a filter on a scan of these columns can hold, or null for all. */
  default @Nullable BitSet shardsRead(Map<Column, Integer> positions, Expression filter) {
    return null;
  }

  /** Into how many parts the rows are divided. The copies of a replicated table are one. */
  default int shardCount() {
    return 1;
  }

  /** Into how many parts by value each source divides its rows; 0 if none is known. */
  default int partitionCount() {
    return 0;
  }

  /** How many of the partitions a scan of these columns reads under a filter. */
  default int partitionsRead(Map<Column, Integer> positions, Expression filter) {
    return partitionCount();
  }

  /** Whether the rows are objects in the caller's process, which no catalog names. */
  default boolean belongsToCaller() {
    return false;
  }

  /** The position of the column with this name. */
  default int positionOf(String column) {
    for (int i = 0; i < columns().size(); i++) {
      if (Names.same(columns().get(i).name(), column)) {
        return i;
      }
    }
    throw new UnknownNameException("column", column, mapAll(columns(), Attribute::name));
  }
}
