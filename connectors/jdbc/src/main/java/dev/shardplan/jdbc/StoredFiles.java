package dev.shardplan.jdbc;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.files.DataFile;
import dev.shardplan.cluster.files.FileListing;
import dev.shardplan.sql.writer.SqlText;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** What the files of a source say of their own columns, for declaring a table. */
public final class StoredFiles {
  /**
   * Files with the same columns.
   *
   * @param types one for each name, or none if the files are CSV
   * @param untyped the columns that are stored as nothing but NULL, and so fit any type
   */
  public record Layout(
      List<DataFile> files, List<String> names, List<Type> types, List<String> untyped) {}

  private final FileListing listing;
  private final ImmutableList<Layout> layouts;
  private final CsvOptions csv;

  StoredFiles(ListedFiles files, Connection connection, List<String> known, Consumer<String> notes)
      throws SQLException {
    csv = files.storage().csv();
    listing = files.all();
    ImmutableList.Builder<Layout> found = ImmutableList.builder();
    for (FileGroup group : files.groups(connection, listing, known, notes)) {
      if (group instanceof ParquetReader.Group parquet) {
        Map<String, Type> types = parquet.types(connection, notes);
        found.add(
            new Layout(
                group.files(),
                List.copyOf(types.keySet()),
                List.copyOf(types.values()),
                parquet.untyped()));
      } else {
        found.add(new Layout(group.files(), group.names(), List.of(), List.of()));
      }
    }
    layouts = found.build();
  }

  public FileListing listing() {
    return listing;
  }

  public ImmutableList<Layout> layouts() {
    return layouts;
  }

  /** Whether the source says where a CSV file's header is, or that it has none. */
  public boolean declaresHeader() {
    return csv.declaresHeader;
  }

  /**
   * A trimmed CSV cell, with a number or a date in the source's formats put into the usual ones.
   */
  public SqlText plain(SqlText cell) {
    return csv.cells.plain(cell);
  }
}
