package dev.shardplan.algebra.json;

import dev.shardplan.algebra.expression.Column;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** Gives each column of a physical plan a name of its own, the same one each time it is asked. */
public final class ColumnNames {
  private final UniqueNames unique = new UniqueNames();
  private final Map<Column, String> names = new LinkedHashMap<>();

  /** No column has a name yet. */
  public ColumnNames() {}

  /** The name, as in {@code orders.id} or {@code sum_2}. */
  public String of(Column column) {
    return names.computeIfAbsent(
        column,
        unused ->
            unique.claim(
                column.qualifier() == null
                    ? column.name()
                    : column.qualifier() + "." + column.name()));
  }

  /** The columns named so far, in order. */
  Set<Column> columns() {
    return names.keySet();
  }
}
