package dev.shardplan.jdbc;

import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.sql.writer.Dialect;
import dev.shardplan.sql.writer.SqlText;
import dev.shardplan.sql.writer.StoredTable;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** A Parquet file, whose columns are found by name. */
record ParquetFile(Path file) implements Storage {
  @Override
  public StoredTable inspect(Connection connection, List<Table.Attribute> columns)
      throws SQLException {
    FileTables.checkExists(file);
    SqlText from =
        SqlText.of("read_parquet(%s, hive_partitioning = false)", FileTables.asPattern(file));
    List<StoredColumn> stored =
        Queries.list(
            connection,
            SqlText.of("DESCRIBE SELECT * FROM %s", from),
            row -> new StoredColumn(row.getString(1), row.getString(2), false));
    return StoredColumn.match(from, stored, columns, Dialect.DUCKDB);
  }

  @Override
  public String toString() {
    return file.toString();
  }
}
