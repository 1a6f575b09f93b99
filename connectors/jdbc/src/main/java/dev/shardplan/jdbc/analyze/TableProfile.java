package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.keepIf;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.Names;
import dev.shardplan.cluster.ClusterTable;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A table's statistics. */
record TableProfile(WorkingCopy copy, List<ColumnProfile> columns) {
  static TableProfile of(WorkingCopy copy) {
    List<ColumnProfile> columns = copy.eachColumn(position -> new ColumnProfile(copy, position));
    WholeScan.correct(copy, keepIf(columns, column -> !copy.isComplete() || column.isMostlyCut()));
    return new TableProfile(copy, columns);
  }

  /** With no word on these columns. */
  TableProfile without(Set<String> names) {
    return new TableProfile(
        copy,
        keepIf(
            columns, column -> names.stream().noneMatch(name -> Names.same(name, column.name()))));
  }

  ClusterTable table() {
    return copy.table;
  }

  long rows() {
    return copy.rows;
  }

  /** Replaces the statistics of a table in a cluster state. */
  void writeTo(ObjectNode json, @Nullable ObjectNode sample) {
    json.put("rows", rows()).remove("sample");
    if (sample != null) {
      json.set("sample", sample);
    }
    columns.forEach(
        column ->
            column.writeTo((ObjectNode) StateDraft.list(json, "columns").get(column.position)));
    for (int shard = 0; table().source().isEmpty() && shard < copy.partRows.size(); shard++) {
      ((ObjectNode) json.get("placement").get("shards").get(shard))
          .put("rows", copy.partRows.get(shard));
    }
  }
}
