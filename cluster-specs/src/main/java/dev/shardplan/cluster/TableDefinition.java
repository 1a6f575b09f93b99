package dev.shardplan.cluster;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.type.Type;
import java.util.Optional;

/**
 * A table's schema: all that binding and normalizing a query may rest on. Its statistics and its
 * placement can change without it, and a query that was built over one cluster can be planned on
 * any other whose tables have equal definitions.
 *
 * @param primaryKey positions among the columns
 */
public record TableDefinition(
    ImmutableList<Attribute> columns,
    ImmutableList<Integer> primaryKey,
    ImmutableList<ImmutableList<Integer>> uniqueKeys,
    ImmutableList<ForeignKey> foreignKeys) {
  /** A column without its statistics. */
  public record Attribute(String name, Type type, boolean nullable) implements Table.Attribute {}

  /**
   * What is not the same in the other, such as "its primary key"; empty if all is. The other may
   * have more unique keys.
   */
  public Optional<String> differenceFrom(TableDefinition other) {
    for (int i = 0; i < Math.min(columns.size(), other.columns.size()); i++) {
      if (!columns.get(i).equals(other.columns.get(i))) {
        return Optional.of("its column " + columns.get(i).name());
      }
    }
    if (columns.size() != other.columns.size()) {
      return Optional.of("its number of columns");
    }
    if (!primaryKey.equals(other.primaryKey)) {
      return Optional.of("its primary key");
    }
    if (!other.uniqueKeys.containsAll(uniqueKeys)) {
      return Optional.of("its unique indexes");
    }
    return foreignKeys.equals(other.foreignKeys)
        ? Optional.empty()
        : Optional.of("its foreign keys");
  }
}
