package dev.shardplan.cluster;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.ImmutableDoubleArray;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some of a table's rows, column by column. Like any statistic it may be stale, so what it says of
 * columns or tables that are gone is ignored.
 *
 * @param weights for each sampled row, how many of the table's rows it stands for
 * @param values the sampled values, NULLs among them, by the column's position in the table
 */
public record TableSample(
    ImmutableDoubleArray weights,
    ImmutableMap<Integer, List<@Nullable Object>> values,
    ImmutableList<Matches> matches) {
  /**
   * For each sampled row, how many rows of a table hold its value.
   *
   * @param column the position of the value in the sampled table
   * @param on the column of {@code table} that is searched
   */
  public record Matches(int column, String table, String on, ImmutableDoubleArray counts) {}

  static TableSample read(JsonInput json, List<TableColumn> columns) {
    json.allowing("columns", "matches", "rows");
    List<String> names = mapAll(columns, column -> Names.fold(column.name()));
    List<JsonInput> sampled = json.get("columns").items();
    List<JsonInput> joins = json.list("matches");
    List<List<JsonInput>> rows =
        mapAll(json.get("rows").items(), row -> cells(row, 1 + sampled.size() + joins.size()));
    ImmutableMap.Builder<Integer, List<@Nullable Object>> values = ImmutableMap.builder();
    for (int i = 0; i < sampled.size(); i++) {
      int position = names.indexOf(Names.fold(sampled.get(i).name()));
      if (position >= 0 && columns.get(position).type().hasEquality()) {
        Type type = ColumnReader.loosened(columns.get(position).type());
        int index = 1 + i;
        EarlierTypes.statistic(type, () -> values(rows, index, type))
            .ifPresent(read -> values.put(position, read));
      }
    }
    ImmutableList.Builder<Matches> matches = ImmutableList.builder();
    for (int i = 0; i < joins.size(); i++) {
      JsonInput join = joins.get(i).allowing("column", "table", "on");
      int position = names.indexOf(Names.fold(join.get("column").name()));
      if (position >= 0) {
        matches.add(
            new Matches(
                position,
                join.get("table").name(),
                join.get("on").name(),
                amounts(rows, 1 + sampled.size() + i)));
      }
    }
    return new TableSample(amounts(rows, 0), values.buildKeepingLast(), matches.build());
  }

  private static List<JsonInput> cells(JsonInput row, int expected) {
    List<JsonInput> cells = row.items();
    if (cells.size() != expected) {
      throw row.error(
          "expected "
              + expected
              + " items: a weight, a value for each column and a count for each match");
    }
    if (cells.get(0).amount() == 0) {
      throw cells.get(0).error("a weight must be more than 0");
    }
    return cells;
  }

  private static List<@Nullable Object> values(List<List<JsonInput>> rows, int index, Type type) {
    List<@Nullable Object> values = new ArrayList<>(rows.size());
    rows.forEach(row -> values.add(row.get(index).value(type)));
    return Collections.unmodifiableList(values);
  }

  private static ImmutableDoubleArray amounts(List<List<JsonInput>> rows, int index) {
    return ImmutableDoubleArray.copyOf(
        rows.stream().mapToDouble(row -> Quantity.plain(row.get(index))));
  }
}
