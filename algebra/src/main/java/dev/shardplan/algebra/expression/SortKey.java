package dev.shardplan.algebra.expression;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.TypeMismatchException;
import java.util.List;

/** One column of an order. */
public record SortKey(Column column, boolean descending, boolean nullsFirst) {
  public SortKey {
    if (!column.type().isOrdered()) {
      throw new TypeMismatchException(
          "cannot sort by " + column + ": " + column.type() + " values have no order");
    }
  }

  public static ImmutableList<Column> columnsOf(List<SortKey> keys) {
    return mapAll(keys, SortKey::column);
  }
}
