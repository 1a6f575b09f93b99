package dev.shardplan.algebra.catalog;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.UnknownNameException;
import dev.shardplan.algebra.type.Type;
import java.util.List;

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

  /** Into how many parts the rows are divided. The copies of a replicated table are one. */
  default int shardCount() {
    return 1;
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
