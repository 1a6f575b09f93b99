package dev.shardplan.jdbc;

import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.cluster.adapter.ScannableTable;
import dev.shardplan.cluster.adapter.SourceDefinition;
import dev.shardplan.cluster.adapter.TableFactory;
import dev.shardplan.cluster.adapter.TableLevel;
import dev.shardplan.cluster.files.FileFormat;
import dev.shardplan.cluster.files.FileSource;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;

/** Makes the tables of {@code file} sources: CSV and Parquet, read by DuckDB in this process. */
public final class FileTables implements TableFactory {
  /** For {@link ServiceLoader}. */
  public FileTables() {}

  @Override
  public String type() {
    return "file";
  }

  @Override
  public ScannableTable create(SourceDefinition source) {
    JsonInput json = source.json();
    FileSource files = FileSource.of(json, source.directory());
    List<String> fields = new ArrayList<>(List.of("type", "path", "format", "level"));
    if (files.format().orElse(FileFormat.CSV) == FileFormat.CSV) {
      fields.addAll(CsvOptions.FIELDS);
    }
    json.allowing(fields.toArray(new String[0]));
    Storage storage = new FileStorage(files, new CsvOptions(json));
    // Nothing has vetted a file's rows, and the executor can check only those that it sees.
    return SqlTable.of(DuckDb.FOR_FILES, storage, source, TableLevel.FILTERABLE);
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
}
