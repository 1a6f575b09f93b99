package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.sql.writer.Dialect;
import dev.shardplan.sql.writer.SqlText;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Counts a column's NULLs and values, and finds its range, over all rows of all shards. Only the
 * values whose hash is a multiple of some step are collected. That bounds memory, and shards agree
 * on which they are.
 */
final class WholeScan {
  /** About this many of a column's values are counted, which errs by about one percent. */
  private static final int VALUES_COUNTED = 8192;

  /** PostgreSQL allows 1,664 results in a query, and each column needs five. */
  private static final int COLUMNS_PER_QUERY = 200;

  private final ColumnProfile column;
  private final String value;
  private final long step;
  private final Set<String> hashes = new HashSet<>();
  private double present;
  private double bytes;

  private WholeScan(ColumnProfile column) {
    this.column = column;
    value = "c" + column.position;
    step =
        Long.highestOneBit(
            1 + (long) (Math.min(column.mostValues(), (double) column.copy.rows) / VALUES_COUNTED));
  }

  /** Corrects what the working copy showed of these columns. */
  static void correct(WorkingCopy copy, List<ColumnProfile> columns) {
    for (List<WholeScan> scans :
        Lists.partition(mapAll(columns, WholeScan::new), COLUMNS_PER_QUERY)) {
      copy.parts.forEach(
          part -> {
            if (part.source().isParquet()) {
              readByColumn(part, scans);
            } else {
              readByRow(part, scans);
            }
          });
      scans.forEach(
          scan ->
              scan.column.correct(
                  scan.present, (double) scan.hashes.size() * scan.step, scan.bytes));
    }
  }

  /** One query, since each would read every row in full. */
  private static void readByRow(TableParts.Part part, List<WholeScan> scans) {
    Dialect dialect = part.source().dialect();
    Iterator<String> cells =
        select(part, scans, scan -> scan.totals(dialect) + ", " + scan.listOfHashes(dialect));
    for (WholeScan scan : scans) {
      scan.addTotals(cells);
      scan.addHashes(cells.next());
    }
  }

  /**
   * A query for each column reads no byte twice, and lets DuckDB work on a column's dictionary. The
   * totals mostly come from the file's own statistics.
   */
  private static void readByColumn(TableParts.Part part, List<WholeScan> scans) {
    Iterator<String> cells = select(part, scans, scan -> scan.totals(Dialect.DUCKDB));
    for (WholeScan scan : scans) {
      scan.addTotals(cells);
      String query =
          "SELECT string_agg("
              + scan.hash(Dialect.DUCKDB)
              + ", ',') FROM (SELECT DISTINCT "
              + scan.value
              + " FROM %s WHERE "
              + scan.isCollected(Dialect.DUCKDB)
              + ")";
      part.source().forEach(SqlText.of(query, part.from()), row -> scan.addHashes(row.get(0)));
    }
  }

  private static Iterator<String> select(
      TableParts.Part part, List<WholeScan> scans, Function<WholeScan, String> results) {
    String list = scans.stream().map(results).collect(joining(", "));
    return part.source()
        .rows(SqlText.of("SELECT " + list + " FROM %s", part.from()))
        .get(0)
        .iterator();
  }

  private String totals(Dialect dialect) {
    Type type = column.type();
    String length = (dialect == Dialect.DUCKDB ? "strlen(" : "octet_length(") + value + "::text)";
    boolean hasRange = (type.isNumber() || type.isPointInTime()) && dialect.has(type);
    return String.join(
        ", ",
        "count(" + value + ")",
        column.mayBeCut ? "coalesce(sum(" + length + "), 0)" : "0",
        hasRange ? "min(" + value + ")::text, max(" + value + ")::text" : "NULL, NULL");
  }

  private void addTotals(Iterator<String> cells) {
    present += Double.parseDouble(cells.next());
    bytes += Double.parseDouble(cells.next());
    for (int end = 0; end < 2; end++) {
      Optional.ofNullable(column.copy.value(column.position, cells.next()))
          .ifPresent(column::widenTo);
    }
  }

  private String hash(Dialect dialect) {
    String compared = column.type().equals(Type.CITEXT) ? "lower(" + value + "::text)" : value;
    return dialect == Dialect.DUCKDB
        ? "hash(" + compared + (column.type().isInteger() ? "::bigint)" : ")")
        : "hashtextextended(" + compared + "::text, 0)";
  }

  private String isCollected(Dialect dialect) {
    return value
        + " IS NOT NULL"
        + (step == 1 ? "" : " AND (" + hash(dialect) + " & " + (step - 1) + ") = 0");
  }

  /** A FILTER clause would take DuckDB four times as long as this CASE. */
  private String listOfHashes(Dialect dialect) {
    return "array_to_string(array_agg(DISTINCT CASE WHEN "
        + isCollected(dialect)
        + " THEN "
        + hash(dialect)
        + " END), ',')";
  }

  private void addHashes(@Nullable String list) {
    Splitter.on(',').omitEmptyStrings().split(Objects.toString(list, "")).forEach(hashes::add);
  }
}
