package dev.shardplan.jdbc;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.files.DataFile;
import dev.shardplan.sql.writer.Dialect;
import dev.shardplan.sql.writer.SqlText;
import dev.shardplan.sql.writer.StoredTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Groups Parquet files by their schemas. Given files that differ, DuckDB would cast each to the
 * types of the first, and round on the way.
 */
final class ParquetReader {
  private ParquetReader() {}

  static List<Group> groups(Connection connection, List<DataFile> files) throws SQLException {
    Map<String, String> schemas = new HashMap<>();
    if (files.size() > 1) {
      DuckDb.listFromFiles(
              connection,
              SqlText.of(
                  """
                  SELECT file_name, md5(list((name, type, duckdb_type, num_children, logical_type, precision, scale)
                    ORDER BY column_id)::VARCHAR)
                  FROM parquet_schema(%s) WHERE column_id > 0 GROUP BY file_name""",
                  FileGroup.paths(files)),
              row -> Map.entry(row.getString(1), row.getString(2)))
          .forEach(file -> schemas.put(file.getKey(), file.getValue()));
    }
    Map<String, List<DataFile>> alike = new LinkedHashMap<>();
    for (DataFile file : files) {
      String path = file.path().toString();
      alike
          .computeIfAbsent(schemas.getOrDefault(path, path), unused -> new ArrayList<>())
          .add(file);
    }
    List<Group> groups = new ArrayList<>();
    for (List<DataFile> group : alike.values()) {
      groups.add(describe(connection, group));
    }
    return groups;
  }

  /** An entry of a file's schema, which lists its tree from the root down. */
  private record Element(int children, boolean isInt96, boolean isWide) {}

  private static Group describe(Connection connection, List<DataFile> files) throws SQLException {
    List<DataFile> first = files.subList(0, 1);
    List<Element> schema =
        DuckDb.listFromFiles(
            connection,
            SqlText.of(
                "SELECT num_children, type = 'INT96', precision > 38 FROM parquet_schema(%s) WHERE column_id > 0 ORDER BY column_id",
                FileGroup.paths(first)),
            row -> new Element(row.getInt(1), row.getBoolean(2), row.getBoolean(3)));
    List<StoredColumn> stored = columns(connection, call(first, "timestamp"));
    if (schema.stream().anyMatch(Element::isInt96)) {
      Iterator<StoredColumn> split = columns(connection, call(first, "struct")).iterator();
      stored =
          mapAll(
              stored,
              column ->
                  new StoredColumn(
                      column.name(),
                      ((DuckDbType) column.type()).withInt96((DuckDbType) split.next().type()),
                      false));
    }
    Iterator<Element> elements = schema.iterator();
    List<String> rounded = new ArrayList<>();
    for (StoredColumn column : stored) {
      if (takeHasWideDecimal(elements)) {
        rounded.add(column.name());
      }
    }
    return new Group(files, stored, rounded);
  }

  /** Takes an element, with all that are below it. */
  private static boolean takeHasWideDecimal(Iterator<Element> elements) {
    Element element = elements.next();
    boolean isWide = element.isWide;
    for (int i = 0; i < element.children; i++) {
      isWide |= takeHasWideDecimal(elements);
    }
    return isWide;
  }

  private static List<StoredColumn> columns(Connection connection, SqlText call)
      throws SQLException {
    return DuckDb.listFromFiles(
        connection,
        SqlText.of("DESCRIBE SELECT * FROM %s", call),
        row -> new StoredColumn(row.getString(1), row.getString(2), false));
  }

  /**
   * A file's statistics leave NaN out, so filters must not trust them to bound a float. Only as a
   * struct does an INT96 keep its nanoseconds.
   */
  private static SqlText call(List<DataFile> files, String int96) {
    return SqlText.of(
        "read_parquet(%s, hive_partitioning = false, can_have_nan = true, int96_as = '"
            + int96
            + "')",
        FileGroup.paths(files));
  }

  /**
   * Files with one schema.
   *
   * @param rounded the columns with a decimal so wide that DuckDB reads it as a double
   */
  record Group(List<DataFile> files, List<StoredColumn> stored, List<String> rounded)
      implements FileGroup {
    /** The type to declare for each column that can be read exactly. */
    Map<String, Type> types(Connection connection, Consumer<String> notes) throws SQLException {
      Map<String, Type> types = new LinkedHashMap<>();
      for (StoredColumn column : stored) {
        if (rounded.contains(column.name())) {
          notes.accept(files.get(0).path() + ": left out " + tooWide(column.name()));
        } else {
          types.put(column.name(), column.typeToDeclare(connection, from()));
        }
      }
      return types;
    }

    private static String tooWide(String column) {
      return "column "
          + column
          + ", whose decimals have more than 38 digits and can be declared only as double";
    }

    @Override
    public List<String> names() {
      return mapAll(stored, StoredColumn::name);
    }

    @Override
    public StoredTable read(List<Table.Attribute> columns) {
      for (Table.Attribute column : columns) {
        if (FileGroup.isAmong(column.name(), rounded)
            && !column.type().contains(Type.DOUBLE::equals)) {
          throw new InvalidInputException("cannot read " + tooWide(column.name()));
        }
      }
      List<Table.Attribute> typed =
          keepIf(columns, column -> !isUntyped(StoredColumn.find(stored, List.of(column)).get(0)));
      return FileGroup.completed(
          StoredColumn.match(from(), stored, typed, Dialect.DUCKDB),
          typed,
          columns,
          column -> FileGroup.nullOf(column.type()));
    }

    List<String> untyped() {
      return mapAll(keepIf(stored, Group::isUntyped), StoredColumn::name);
    }

    /** As pandas writes a column that has only NULLs in one file. */
    private static boolean isUntyped(StoredColumn column) {
      return column.type().name().equals("\"null\"");
    }

    /** The columns are named by position first, since one of them may be called file_index. */
    private SqlText from() {
      List<Integer> positions = IntStream.range(0, stored.size()).boxed().toList();
      return SqlText.of(
          "(SELECT file_index AS %s, %s FROM %s AS stored(%s))",
          FILE_INDEX,
          SqlText.join(
              ", ",
              mapAll(
                  positions,
                  i -> SqlText.of("c" + i + " AS %s", SqlText.name(stored.get(i).name())))),
          call(files, "struct"),
          SqlText.of(String.join(", ", mapAll(positions, i -> "c" + i))));
    }
  }
}
