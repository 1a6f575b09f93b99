package dev.shardplan.jdbc;

import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.cluster.files.FileListing;
import dev.shardplan.cluster.files.FileSource;
import dev.shardplan.sql.writer.StoredTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** A file, a folder or a glob, whichever files it has when it is read. */
record FileStorage(FileSource source, CsvOptions csv) implements Storage {
  @Override
  public ListedFiles current() {
    FileListing files = source.list();
    return new ListedFiles(this, files, files);
  }

  @Override
  public StoredTable inspect(Connection connection, List<Table.Attribute> columns)
      throws SQLException {
    return current().inspect(connection, columns);
  }

  @Override
  public String toString() {
    return source.toString();
  }
}
