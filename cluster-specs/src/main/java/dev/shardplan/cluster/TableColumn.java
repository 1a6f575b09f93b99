package dev.shardplan.cluster;

import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.type.Type;

/** A column of a {@link ClusterTable}. */
public record TableColumn(String name, Type type, boolean nullable, ColumnStatistics statistics)
    implements Table.Attribute {}
