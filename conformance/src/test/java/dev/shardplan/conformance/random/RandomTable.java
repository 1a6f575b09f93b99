package dev.shardplan.conformance.random;

import static dev.shardplan.algebra.Immutables.concat;
import static dev.shardplan.algebra.Immutables.mapAll;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** A few rows, with NULLs and duplicates wherever the table's promises allow them. */
record RandomTable(
    String name,
    List<RandomTable.Attribute> columns,
    List<String> primaryKey,
    List<List<Object>> rows) {
  record Attribute(String name, Kind kind, String type, boolean nullable) {}

  /** A name has one kind in all tables, so that they can be joined with USING. */
  private static final ImmutableMap<String, Kind> KINDS =
      ImmutableMap.of(
          "k",
          Kind.WHOLE,
          "a",
          Kind.WHOLE,
          "b",
          Kind.WHOLE,
          "m",
          Kind.DECIMAL,
          "f",
          Kind.DOUBLE,
          "s",
          Kind.TEXT,
          "d",
          Kind.DATE,
          "p",
          Kind.BOOLEAN);

  static RandomTable draw(String name, Dice dice) {
    List<String> names =
        concat(
            List.of("k", "a"), dice.some(KINDS.keySet().asList().subList(2, KINDS.size()), 1, 3));
    List<String> key =
        dice.oneOf(List.of(), List.of(), List.of("k"), List.of("k"), dice.some(names, 2, 2));
    List<Attribute> columns =
        mapAll(
            names,
            column ->
                new Attribute(
                    column,
                    KINDS.get(column),
                    dice.pick(KINDS.get(column).types),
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
                          column.nullable && dice.oneIn(5) ? null : dice.pick(column.kind.values))
                  .toList();
      if (key.isEmpty() || keys.add(mapAll(key, column -> row.get(names.indexOf(column))))) {
        rows.add(row);
      }
    }
    return new RandomTable(name, columns, key, rows);
  }

  /** Whether the column at this position would keep its promise as a foreign key to the table. */
  boolean canRefer(int position, RandomTable parent) {
    return parent.primaryKey.equals(List.of("k"))
        && columns.get(position).kind == Kind.WHOLE
        && rows.stream()
            .map(row -> row.get(position))
            .allMatch(
                value ->
                    value == null
                        || parent.rows.stream().anyMatch(row -> value.equals(row.get(0))));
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
                .formatted(name, rows.stream().map(this::tuple).collect(joining(", ")));
  }

  private String tuple(List<Object> row) {
    return IntStream.range(0, row.size())
        .mapToObj(i -> row.get(i) == null ? "NULL" : columns.get(i).kind.literal(row.get(i)))
        .collect(joining(", ", "(", ")"));
  }
}
