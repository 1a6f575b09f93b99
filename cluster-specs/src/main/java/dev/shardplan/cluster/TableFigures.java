package dev.shardplan.cluster;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.type.Type;
import java.util.List;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * The part of a table that is replaced when its statistics change.
 *
 * @param written the table in the state; null if a schema or the caller supplies it
 * @param types those of the columns, before a time zone was given to them
 */
record TableFigures(
    @Nullable JsonNode written,
    List<Type> types,
    ImmutableList<TableColumn> columns,
    OptionalDouble rows,
    OptionalDouble averageRowBytes,
    Partitions partitions,
    @Nullable TableSample sample) {
  /** Those of a table of which no more is known. */
  static TableFigures of(ImmutableList<TableColumn> columns, OptionalDouble rows) {
    return new TableFigures(
        null,
        mapAll(columns, TableColumn::type),
        columns,
        rows,
        OptionalDouble.empty(),
        Partitions.NONE,
        null);
  }
}
