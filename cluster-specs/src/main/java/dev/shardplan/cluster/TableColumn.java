package dev.shardplan.cluster;

import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.type.Type;

/**
 * A column of a {@link ClusterTable}.
 *
 * @param isGuessed whether the type was inferred from the data, and is to follow it on a refresh
 */
public record TableColumn(
    String name, Type type, boolean nullable, ColumnStatistics statistics, boolean isGuessed)
    implements Table.Attribute {
  public TableColumn(String name, Type type, boolean nullable, ColumnStatistics statistics) {
    this(name, type, nullable, statistics, false);
  }

  TableColumn withType(Type other) {
    return new TableColumn(name, other, nullable, statistics, isGuessed);
  }
}
