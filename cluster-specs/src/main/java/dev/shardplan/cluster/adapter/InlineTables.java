package dev.shardplan.cluster.adapter;

import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.json.JsonInput;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows that are written in the cluster state itself, each a list of its values. */
final class InlineTables implements TableFactory {
  @Override
  public String type() {
    return "inline";
  }

  @Override
  public ScannableTable create(SourceDefinition source) {
    JsonInput rows = source.json().allowing("type", "rows").get("rows");
    if (!rows.node().isArray()) {
      throw rows.error("expected a list of rows");
    }
    return () -> rows.items().stream().map(row -> read(row, source.columns()));
  }

  private static @Nullable Object[] read(JsonInput row, List<Table.Attribute> columns) {
    List<JsonInput> values = row.items();
    if (values.size() != columns.size()) {
      throw row.error("expected " + columns.size() + " values, but found " + values.size());
    }
    @Nullable Object[] read = new Object[values.size()];
    for (int i = 0; i < read.length; i++) {
      // Reading with the column's scale would round; the executor refuses what does not fit.
      read[i] = values.get(i).value(columns.get(i).type().unlimited());
    }
    return read;
  }
}
