package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.Immutables.keepIf;
import static dev.shardplan.algebra.Immutables.mapAll;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.sql.writer.Dialect;
import dev.shardplan.sql.writer.SqlText;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A table's statistics. */
record TableProfile(WorkingCopy copy, List<ColumnProfile> columns) {
  /** About this many of a column's values are counted, which errs by about one percent. */
  private static final int VALUES_COUNTED = 8192;

  /** PostgreSQL allows 1,664 results in a query, and each column needs five. */
  private static final int COLUMNS_PER_SCAN = 200;

  private static final List<String> FIELD_ORDER =
      List.of(
          "name",
          "rows",
          "avgRowBytes",
          "columns",
          "primaryKey",
          "foreignKeys",
          "placement",
          "source",
          "sample");

  static TableProfile of(WorkingCopy copy) {
    List<ColumnProfile> columns = copy.eachColumn(position -> new ColumnProfile(copy, position));
    Lists.partition(
            keepIf(columns, column -> !copy.isComplete() || isCut(column)), COLUMNS_PER_SCAN)
        .forEach(some -> scan(copy, some));
    return new TableProfile(copy, columns);
  }

  /** Whether the copy holds only the beginnings of many of a column's values. */
  private static boolean isCut(ColumnProfile column) {
    return column.width() > WorkingCopy.LONGEST_TEXT / 2.0;
  }

  ClusterTable table() {
    return copy.table;
  }

  long rows() {
    return copy.rows;
  }

  /**
   * Counts NULLs and values in one pass over each source. Only the values whose hash is a multiple
   * of some number are collected. That bounds memory, and shards agree on which they are.
   */
  private static void scan(WorkingCopy copy, List<ColumnProfile> columns) {
    long[] steps =
        columns.stream()
            .mapToLong(
                column ->
                    Long.highestOneBit(
                        1
                            + (long)
                                (Math.min(column.mostValues(), (double) copy.rows)
                                    / VALUES_COUNTED)))
            .toArray();
    double[] present = new double[columns.size()];
    double[] bytes = new double[columns.size()];
    List<Set<String>> hashes = mapAll(columns, unused -> new HashSet<>());
    copy.forEachPart(
        part -> {
          String results =
              IntStream.range(0, columns.size())
                  .mapToObj(i -> results(columns.get(i), steps[i], part.source().dialect()))
                  .collect(joining(", "));
          Iterator<String> cells =
              part.source()
                  .rows(SqlText.of("SELECT " + results + " FROM %s", part.from()))
                  .get(0)
                  .iterator();
          for (int i = 0; i < columns.size(); i++) {
            ColumnProfile column = columns.get(i);
            present[i] += Double.parseDouble(cells.next());
            bytes[i] += Double.parseDouble(cells.next());
            Splitter.on(',')
                .omitEmptyStrings()
                .split(Objects.toString(cells.next(), ""))
                .forEach(hashes.get(i)::add);
            for (int end = 0; end < 2; end++) {
              Optional.ofNullable(copy.value(column.position, cells.next()))
                  .ifPresent(column::widenTo);
            }
          }
        });
    for (int i = 0; i < columns.size(); i++) {
      columns.get(i).correct(present[i], (double) hashes.get(i).size() * steps[i], bytes[i]);
    }
  }

  private static String results(ColumnProfile column, long step, Dialect dialect) {
    String value = "c" + column.position;
    Type type = column.type();
    boolean isDuckDb = dialect == Dialect.DUCKDB;
    String hash =
        isDuckDb
            ? "(hash(" + (type.isInteger() ? value + "::bigint" : value) + ") >> 1)::bigint"
            : "hashtextextended(" + value + "::text, 0)";
    boolean hasRange = (type.isNumber() || type.isDateOrTimestamp()) && dialect.has(type);
    return String.join(
        ", ",
        "count(" + value + ")",
        type.isText() || type.equals(Type.OPAQUE)
            ? "coalesce(sum(" + (isDuckDb ? "strlen(" : "octet_length(") + value + "::text)), 0)"
            : "0",
        // A FILTER clause would take DuckDB four times as long as this CASE.
        "array_to_string(array_agg(DISTINCT CASE WHEN "
            + value
            + " IS NOT NULL AND ("
            + hash
            + " & "
            + (step - 1)
            + ") = 0 THEN "
            + hash
            + " END), ',')",
        hasRange ? "min(" + value + ")::text, max(" + value + ")::text" : "NULL, NULL");
  }

  /** Replaces the statistics of a table in a cluster state. */
  void writeTo(ObjectNode json, @Nullable ObjectNode sample) {
    json.put("rows", rows()).remove("sample");
    if (sample != null) {
      json.set("sample", sample);
    }
    columns.forEach(
        column -> column.writeTo((ObjectNode) json.get("columns").get(column.position)));
    for (int shard = 0; table().source().isEmpty() && shard < copy.partRows.size(); shard++) {
      ((ObjectNode) json.get("placement").get("shards").get(shard))
          .put("rows", copy.partRows.get(shard));
    }
    for (String field : FIELD_ORDER) {
      if (json.has(field)) {
        json.set(field, json.remove(field));
      }
    }
  }
}
