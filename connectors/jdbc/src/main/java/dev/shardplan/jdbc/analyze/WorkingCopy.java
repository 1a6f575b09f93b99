package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.concat;

import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.sql.writer.Dialect;
import dev.shardplan.sql.writer.SqlText;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A table's rows in the scratch database: all of a small one, and a random sample of a large one.
 * Its columns are c0, c1 and so on, and "weight", the number of rows that each stands for.
 */
final class WorkingCopy {
  private static final int MOST_ROWS = 120_000;

  /** Longer text is cut, to bound memory and what statistics reveal. */
  static final int LONGEST_TEXT = 200;

  /** Separates the values of a list that travels as one text. */
  private static final String SEPARATOR = "\u001f";

  final TableParts parts;
  final ClusterTable table;
  final Scratch scratch;
  final String name;
  final List<Long> partRows = new ArrayList<>();
  final long rows;

  WorkingCopy(TableParts parts) {
    this.parts = parts;
    table = parts.table;
    scratch = parts.scratch;
    name =
        scratch.create(
            concat(eachColumn(i -> "c" + i + " " + typeInCopy(i)), List.of("weight double")));
    boolean isCopied = parts.areFiles() && copyIfSmall();
    if (!isCopied) {
      parts.forEach(part -> partRows.add(part.count("count(*)")));
    }
    rows = partRows.stream().mapToLong(Long::longValue).sum();
    if (!isCopied) {
      copyShare(100.0 * MOST_ROWS / Math.max(MOST_ROWS, rows));
    }
  }

  /** To count the rows of files is to open each, and a small table is spared that pass. */
  private boolean copyIfSmall() {
    AtomicLong copied = new AtomicLong();
    parts.forEach(
        part -> {
          if (copied.get() <= MOST_ROWS) {
            copy(part, SqlText.of("LIMIT " + (MOST_ROWS + 1 - copied.get())), 1);
            long all = scratch.list("SELECT count(*) FROM " + name, row -> row.getLong(1)).get(0);
            partRows.add(all - copied.getAndSet(all));
          }
        });
    if (copied.get() > MOST_ROWS) {
      scratch.execute("TRUNCATE " + name);
      partRows.clear();
    }
    return copied.get() <= MOST_ROWS;
  }

  private void copyShare(double percent) {
    String share = BigDecimal.valueOf(percent).toPlainString();
    parts.forEach(
        part ->
            copy(
                part,
                isComplete()
                    ? SqlText.of("")
                    : SqlText.of(
                        part.source().dialect() == Dialect.DUCKDB
                            ? "USING SAMPLE " + share + " PERCENT (bernoulli, 1)"
                            : "WHERE (SELECT setseed(0)::text) IS NOT NULL AND random() * 100 < "
                                + share),
                100 / percent));
  }

  /** Whether the scratch database can compare such values. All others are kept as their text. */
  static boolean isBasic(Type type) {
    return switch (type.kind()) {
      case BOOLEAN, SMALLINT, INTEGER, BIGINT, DECIMAL, DOUBLE, CHAR, VARCHAR, DATE, TIMESTAMP ->
          true;
      default -> false;
    };
  }

  boolean isComplete() {
    return rows <= MOST_ROWS;
  }

  Type type(int column) {
    return table.columns().get(column).type();
  }

  <T> List<T> eachColumn(IntFunction<T> mapper) {
    return IntStream.range(0, table.columns().size()).mapToObj(mapper).toList();
  }

  private String typeInCopy(int column) {
    Type type = type(column);
    if (!isBasic(type) || type.isText()) {
      return "text";
    }
    return Dialect.DUCKDB.has(type) ? type.toString() : "double";
  }

  private void copy(TableParts.Part part, SqlText condition, double weight) {
    List<SqlText> values =
        eachColumn(
            i ->
                typeInCopy(i).equals("text")
                    ? SqlText.of("left(%s, " + LONGEST_TEXT + ")", part.text(i, type(i)))
                    : part.source().isFile() ? SqlText.of("c" + i) : part.text(i, type(i)));
    scratch.copy(
        part.source(),
        SqlText.of(
            "SELECT %s, " + weight + " FROM %s %s",
            SqlText.join(", ", values),
            part.from(),
            condition),
        name,
        concat(eachColumn(this::typeInCopy), List.of("double")));
  }

  /** Makes sure that the copy has each row with one of these values, standing for itself alone. */
  void include(int column, Collection<String> values) {
    if (isComplete() || values.isEmpty()) {
      return;
    }
    long before =
        scratch.list("SELECT coalesce(max(rowid), -1) FROM " + name, row -> row.getLong(1)).get(0);
    parts.forEach(part -> copy(part, SqlText.of("WHERE %s", isAmong(part, column, values)), 1));
    scratch.execute(
        "DELETE FROM "
            + name
            + " WHERE rowid <= "
            + before
            + " AND c"
            + column
            + " IN (SELECT c"
            + column
            + " FROM "
            + name
            + " WHERE rowid > "
            + before
            + ")");
  }

  /** How many of the whole table's rows hold each of the values. */
  Map<String, Long> count(int column, Collection<String> values) {
    Map<String, Long> counts = new HashMap<>();
    parts.forEach(
        part ->
            part.source()
                .forEach(
                    SqlText.of(
                        "SELECT CAST(c"
                            + column
                            + " AS text), count(*) FROM %s WHERE %s GROUP BY c"
                            + column,
                        part.from(),
                        isAmong(part, column, values)),
                    row -> counts.merge(row.get(0), Long.parseLong(row.get(1)), Long::sum)));
    return counts;
  }

  private SqlText isAmong(TableParts.Part part, int column, Collection<String> values) {
    return SqlText.of(
        "c" + column + " IN (SELECT %s FROM unnest(string_to_array(%s, chr(31))) AS listed(item))",
        part.source().dialect().cast(SqlText.of("item"), loosened(type(column))),
        SqlText.parameter(String.join(SEPARATOR, values)));
  }

  /** The type in which a column's statistics are given. */
  static Type loosened(Type type) {
    return type.isInteger() ? Type.BIGINT : type.unlimited();
  }

  /** A value of a column, from its text; null if it is NULL or has no place in a cluster state. */
  @Nullable Object value(int column, @Nullable String text) {
    try {
      Object value = text == null ? null : loosened(type(column)).fromText(text);
      return value instanceof Number number && !Double.isFinite(number.doubleValue())
          ? null
          : value;
    } catch (EvaluationException | InvalidInputException e) {
      // Such as the date 'infinity'.
      return null;
    }
  }
}
