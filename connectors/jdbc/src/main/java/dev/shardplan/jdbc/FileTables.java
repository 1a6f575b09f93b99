package dev.shardplan.jdbc;

import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.cluster.adapter.ScannableTable;
import dev.shardplan.cluster.adapter.SourceDefinition;
import dev.shardplan.cluster.adapter.TableFactory;
import dev.shardplan.cluster.adapter.TableLevel;
import dev.shardplan.sql.writer.SqlText;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ServiceLoader;

/** Makes the tables of {@code file} sources: CSV and Parquet, read by DuckDB in this process. */
public final class FileTables implements TableFactory {
  private enum Format {
    CSV,
    PARQUET
  }

  /** For {@link ServiceLoader}. */
  public FileTables() {}

  @Override
  public String type() {
    return "file";
  }

  @Override
  public ScannableTable create(SourceDefinition source) {
    JsonInput json = source.json();
    Path file = resolve(json.get("path"), json.get("path").name(), source.directory());
    Format format =
        json.optional("format")
            .map(given -> given.choice("format", Format.class))
            .orElse(
                Names.fold(file.toString()).matches(".*\\.(parquet|parq|pq)")
                    ? Format.PARQUET
                    : Format.CSV);
    Storage storage;
    if (format == Format.PARQUET) {
      json.allowing("type", "path", "format", "level");
      storage = new ParquetFile(file);
    } else {
      json.allowing("type", "path", "format", "level", "delimiter", "header", "null");
      storage =
          new CsvFile(
              file,
              json.optional("delimiter").map(FileTables::delimiter).orElse(null),
              json.flag("header", true),
              json.optional("null").map(JsonInput::text).orElse(""));
    }
    // Nothing has vetted a file's rows, and the executor can check only those that it sees.
    return SqlTable.of(DuckDb.FOR_FILES, storage, source, TableLevel.FILTERABLE);
  }

  private static String delimiter(JsonInput json) {
    if (!json.text().matches("[^\"\r\n]")) {
      throw json.error("a delimiter is one character, other than a quote or a line break");
    }
    return json.text();
  }

  static Path resolve(JsonInput place, String path, Path directory) {
    try {
      return directory.resolve(path).toAbsolutePath();
    } catch (InvalidPathException e) {
      throw place.error("not a valid path: " + e.getReason());
    }
  }

  static void checkExists(Path file) throws SQLException {
    if (!Files.isRegularFile(file)) {
      throw new SQLException(Files.isDirectory(file) ? "a folder, not a file" : "no such file");
    }
  }

  static boolean isCompressed(Path file) {
    return file.toString().endsWith(".gz");
  }

  /** DuckDB takes a path as a pattern; this one matches the file alone. */
  static SqlText asPattern(Path file) {
    return SqlText.parameter(file.toString().replaceAll("[*?\\[]", "[$0]"));
  }
}
