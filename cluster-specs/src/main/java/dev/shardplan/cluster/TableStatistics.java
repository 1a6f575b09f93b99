package dev.shardplan.cluster;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.json.JsonInput;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table's columns, sample and partitions, as its private statistics refine them. */
record TableStatistics(
    ImmutableList<TableColumn> columns, @Nullable TableSample sample, Partitions partitions) {
  static TableStatistics read(JsonInput json, List<TableColumn> columns) {
    json.allowing("columns", "sample", "partitions");
    List<String> names = mapAll(columns, TableColumn::name);
    List<TableColumn> refined = new ArrayList<>(columns);
    for (JsonInput finer : json.list("columns")) {
      int position = ColumnReader.positions(finer.get("name"), names).get(0);
      refined.set(position, ColumnReader.refine(columns.get(position), finer));
    }
    return new TableStatistics(
        ImmutableList.copyOf(refined),
        json.optional("sample").map(sample -> TableSample.read(sample, columns)).orElse(null),
        json.optional("partitions")
            .map(list -> PartitionReader.read(list, columns))
            .orElse(Partitions.NONE));
  }
}
