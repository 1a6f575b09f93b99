package dev.shardplan.conformance.random;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** A few rows, with NULLs and duplicates wherever the table's promises allow them. */
record RandomTable(
    String name,
    List<RandomTable.Attribute> columns,
    List<String> primaryKey,
    List<List<Object>> rows) {
  record Attribute(String name, Kind kind, String type, boolean nullable) {}

  static RandomTable draw(String name, Dice dice) {
    return draw(name, List.of(), dice);
  }

  /** The rows hold each value as its text. */
  static RandomTable draw(String name, List<Kind> featured, Dice dice) {
    Map<String, Kind> kinds = new LinkedHashMap<>();
    kinds.put("k", Kind.WHOLE);
    kinds.put("a", Kind.WHOLE);
    concat(featured, dice.some(Kind.COMMON, 1, featured.isEmpty() ? 3 : 2))
        .forEach(kind -> kinds.put(kind.column, kind));
    List<String> names = List.copyOf(kinds.keySet());
    List<String> key =
        dice.oneOf(
            List.of(),
            List.of(),
            List.of("k"),
            List.of(featured.isEmpty() ? "k" : dice.pick(featured).column),
            dice.some(names, 2, 2));
    List<Attribute> columns =
        mapAll(
            names,
            column ->
                new Attribute(
                    column,
                    kinds.get(column),
                    dice.pick(kinds.get(column).types),
                    !key.contains(column) && !dice.oneIn(4)));
    List<List<Object>> rows = new ArrayList<>();
    Set<List<Object>> keys = new HashSet<>();
    // Many tries give a table every value of its key, so that others can refer to it.
    int most = key.size() == 1 && dice.oneIn(2) ? 60 : 12;
    for (int tries = dice.oneIn(15) ? 0 : dice.between(1, most); tries > 0; tries--) {
      List<Object> row =
          !rows.isEmpty() && dice.oneIn(6)
              ? dice.pick(rows)
              : columns.stream()
                  .map(
                      column ->
                          column.nullable && dice.oneIn(5)
                              ? null
                              : (Object) dice.pick(column.kind.values))
                  .toList();
      if (key.isEmpty()
          || keys.add(
              mapAll(key, column -> kinds.get(column).key(row.get(names.indexOf(column)))))) {
        rows.add(row);
      }
    }
    return new RandomTable(name, columns, key, rows);
  }

  /** Whether the column at this position would keep its promise as a foreign key to the table. */
  boolean canRefer(int position, RandomTable parent) {
    if (parent.primaryKey.size() != 1) {
      return false;
    }
    int key = parent.columnNames().indexOf(parent.primaryKey.get(0));
    return columns.get(position).kind == parent.columns.get(key).kind
        && parent.keysAt(key).containsAll(keysAt(position));
  }

  private List<Object> keysAt(int position) {
    return rows.stream()
        .map(row -> columns.get(position).kind.key(row.get(position)))
        .filter(Objects::nonNull)
        .toList();
  }

  List<String> columnNames() {
    return mapAll(columns, Attribute::name);
  }

  /**
   * Makes the table in DuckDB or PostgreSQL. They are told of no key, and so rest nothing on one.
   */
  String script() {
    String create =
        "CREATE TEMP TABLE %s (%s);\n"
            .formatted(
                name,
                columns.stream()
                    .map(column -> column.name + " " + column.type)
                    .collect(joining(", ")));
    return rows.isEmpty()
        ? create
        : create
            + "INSERT INTO %s VALUES %s;\n"
                .formatted(name, rows.stream().map(RandomTable::tuple).collect(joining(", ")));
  }

  private static String tuple(List<Object> row) {
    return row.stream()
        .map(value -> value == null ? "NULL" : Kind.quoted(value))
        .collect(joining(", ", "(", ")"));
  }
}
