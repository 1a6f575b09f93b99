package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.Immutables.concat;
import static dev.shardplan.algebra.Immutables.mapAll;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.type.Casts;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.jdbc.SourceConnection;
import dev.shardplan.sql.writer.Dialect;
import dev.shardplan.sql.writer.SqlText;
import dev.shardplan.sql.writer.StoredTable;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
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

  /**
   * One source, opened, with what stands after FROM and each column as {@code c0}, {@code c1}...
   */
  record Part(SourceConnection source, SqlText from) {}

  final ClusterTable table;
  final Scratch scratch;
  final String name;
  final List<Long> partRows = new ArrayList<>();
  final long rows;

  WorkingCopy(ClusterTable table, Scratch scratch) {
    this.table = table;
    this.scratch = scratch;
    name =
        scratch.create(
            concat(eachColumn(i -> "c" + i + " " + typeInCopy(i)), List.of("weight double")));
    forEachPart(
        part ->
            partRows.add(
                Long.parseLong(
                    part.source
                        .rows(SqlText.of("SELECT count(*) FROM %s", part.from))
                        .get(0)
                        .get(0))));
    rows = partRows.stream().mapToLong(Long::longValue).sum();
    double percent = 100.0 * MOST_ROWS / Math.max(MOST_ROWS, rows);
    String share = BigDecimal.valueOf(percent).toPlainString();
    forEachPart(
        part ->
            copy(
                part,
                isComplete()
                    ? SqlText.of("")
                    : SqlText.of(
                        part.source.dialect() == Dialect.DUCKDB
                            ? "USING SAMPLE " + share + " PERCENT (bernoulli, 1)"
                            : "WHERE (SELECT setseed(0)::text) IS NOT NULL AND random() * 100 < "
                                + share),
                100 / percent));
    checkPrimaryKey();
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
    return !type.isText() && Dialect.DUCKDB.has(type)
        ? type.toString()
        : type.isNumber() ? "double" : "text";
  }

  /** Opens one source at a time, since a table may have more shards than a process has sockets. */
  void forEachPart(Consumer<Part> action) {
    int parts = table.source().isPresent() ? 1 : table.placement().shards().size();
    for (int shard = 0; shard < parts; shard++) {
      try (SourceConnection source =
          scratch.open(
              (ObjectNode) table.sourceOf(shard).orElseThrow().json().node(), table.name())) {
        StoredTable stored = source.inspect(table.columns());
        action.accept(
            new Part(
                source,
                SqlText.of(
                    "(SELECT %s FROM %s) AS part",
                    SqlText.join(
                        ", ", eachColumn(i -> SqlText.of("%s AS c" + i, stored.column().apply(i)))),
                    stored.from())));
      }
    }
  }

  private void copy(Part part, SqlText condition, double weight) {
    List<String> values =
        eachColumn(
            i ->
                typeInCopy(i).equals("text")
                    ? "left(CAST(c" + i + " AS text), " + LONGEST_TEXT + ")"
                    : part.source.isFile() ? "c" + i : "CAST(c" + i + " AS text)");
    scratch.copy(
        part.source,
        SqlText.of(
            "SELECT " + String.join(", ", values) + ", " + weight + " FROM %s %s",
            part.from,
            condition),
        name,
        concat(eachColumn(this::typeInCopy), List.of("double")));
  }

  /** Queries give wrong rows on a key that does not hold, so one that is seen not to is refused. */
  private void checkPrimaryKey() {
    if (table.primaryKey().isEmpty()) {
      return;
    }
    String key = String.join(", ", mapAll(table.primaryKey(), column -> "c" + column));
    for (String repeated :
        scratch.list(
            "SELECT concat_ws(', ', "
                + key
                + ") AS k FROM "
                + name
                + " GROUP BY "
                + key
                + " HAVING count(*) > 1 AND length(k) < "
                + LONGEST_TEXT
                + " ORDER BY k LIMIT 1",
            row -> row.getString(1))) {
      throw new InvalidInputException(
              "more than one row has the primary key ("
                  + repeated
                  + "); correct the rows, or remove the key")
          .at("table " + table);
    }
  }

  /** Makes sure that the copy has each row with one of these values, standing for itself alone. */
  void include(int column, Collection<String> values) {
    if (isComplete() || values.isEmpty()) {
      return;
    }
    long before =
        scratch.list("SELECT coalesce(max(rowid), -1) FROM " + name, row -> row.getLong(1)).get(0);
    forEachPart(part -> copy(part, SqlText.of("WHERE %s", isAmong(part, column, values)), 1));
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
    forEachPart(
        part ->
            part.source.forEach(
                SqlText.of(
                    "SELECT CAST(c"
                        + column
                        + " AS text), count(*) FROM %s WHERE %s GROUP BY c"
                        + column,
                    part.from,
                    isAmong(part, column, values)),
                row -> counts.merge(row.get(0), Long.parseLong(row.get(1)), Long::sum)));
    return counts;
  }

  private SqlText isAmong(Part part, int column, Collection<String> values) {
    return SqlText.of(
        "c" + column + " IN (SELECT %s FROM unnest(string_to_array(%s, chr(31))) AS listed(item))",
        part.source
            .dialect()
            .cast(SqlText.of("item"), type(column).isInteger() ? Type.BIGINT : type(column)),
        SqlText.parameter(String.join(SEPARATOR, values)));
  }

  /** A value of a column, from its text; null if it is NULL or has no place in a cluster state. */
  @Nullable Object value(int column, @Nullable String text) {
    try {
      Object value =
          text == null
              ? null
              : Casts.cast(text, type(column).isInteger() ? Type.BIGINT : type(column).unlimited());
      return value instanceof Double real && !Double.isFinite(real) ? null : value;
    } catch (EvaluationException | InvalidInputException e) {
      // Such as the date 'infinity'.
      return null;
    }
  }
}
