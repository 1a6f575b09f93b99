package dev.shardplan.jdbc;

import static java.util.stream.Collectors.joining;

import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.cluster.files.DataFile;
import dev.shardplan.sql.writer.SqlText;
import dev.shardplan.sql.writer.StoredTable;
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
