package dev.shardplan.jdbc;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.stream.Collectors.joining;

import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.files.DataFile;
import dev.shardplan.sql.writer.Dialect;
import dev.shardplan.sql.writer.SqlText;
import dev.shardplan.sql.writer.StoredTable;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;

/**
 * Files that have the same columns in the same form, so that one call of a reader takes them all.
 */
interface FileGroup {
  /** The column in which {@link #read} gives the position of each row's file, counted from 0. */
  SqlText FILE_INDEX = SqlText.name("shardplan file index");

  List<DataFile> files();

  /** The names of the stored columns. */
  List<String> names();

  /** Reads declared columns, all of which are stored. */
  StoredTable read(List<Table.Attribute> columns);

  /** A table of all the columns, from one of some of them and the values of the others. */
  static StoredTable completed(
      StoredTable table,
      List<Table.Attribute> present,
      List<Table.Attribute> all,
      Function<Table.Attribute, SqlText> absent) {
    List<SqlText> values =
        mapAll(
            all,
            column ->
                present.contains(column)
                    ? table.column().apply(present.indexOf(column))
                    : absent.apply(column));
    return new StoredTable(table.from(), values::get);
  }

  static SqlText nullOf(Type type) {
    return fromText(SqlText.of("NULL"), type);
  }

  /** A value from PostgreSQL's text for it. What DuckDB has no type for stays text. */
  static SqlText fromText(SqlText text, Type type) {
    if (!Dialect.DUCKDB.has(type)) {
      return text;
    }
    return type.equals(Type.BYTEA)
        ? SqlText.of("unhex(substr(%s, 3))", text)
        : Dialect.DUCKDB.cast(text, type);
  }

  static boolean isAmong(String name, Collection<String> names) {
    return names.stream().anyMatch(other -> Names.same(name, other));
  }

  /** DuckDB takes a path as a pattern; each of these matches its file alone. */
  static SqlText paths(List<DataFile> files) {
    return list(files, file -> file.path().toString().replaceAll("[*?\\[]", "[$0]"));
  }

  /** A text that depends on a row's file. */
  static SqlText ofFile(List<DataFile> files, Function<DataFile, String> text) {
    return SqlText.of("%s[%s::BIGINT + 1]", list(files, text), FILE_INDEX);
  }

  /** One parameter, however many files there are. */
  private static SqlText list(List<DataFile> files, Function<DataFile, String> text) {
    return SqlText.of(
        "string_split(%s, chr(0))",
        SqlText.parameter(files.stream().map(text).collect(joining("\0"))));
  }
}
