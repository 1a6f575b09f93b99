package dev.shardplan.jdbc;

import static dev.shardplan.algebra.Immutables.mapAll;

import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.cluster.files.DataFile;
import dev.shardplan.sql.writer.Dialect;
import dev.shardplan.sql.writer.SqlText;
import dev.shardplan.sql.writer.StoredTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
      groups.add(
          new Group(
              group,
              DuckDb.listFromFiles(
                  connection,
                  SqlText.of("DESCRIBE SELECT * FROM %s", call(group.subList(0, 1))),
                  row -> new StoredColumn(row.getString(1), row.getString(2), false))));
    }
    return groups;
  }

  /** A file's statistics leave NaN out, so filters must not trust them to bound a float. */
  private static SqlText call(List<DataFile> files) {
    return SqlText.of(
        "read_parquet(%s, hive_partitioning = false, can_have_nan = true)", FileGroup.paths(files));
  }

  record Group(List<DataFile> files, List<StoredColumn> stored) implements FileGroup {
    @Override
    public List<String> names() {
      return mapAll(stored, StoredColumn::name);
    }

    /** The columns are named by position first, since one of them may be called file_index. */
    @Override
    public StoredTable read(List<Table.Attribute> columns) {
      List<Integer> positions = IntStream.range(0, stored.size()).boxed().toList();
      SqlText from =
          SqlText.of(
              "(SELECT file_index AS %s, %s FROM %s AS stored(%s))",
              FILE_INDEX,
              SqlText.join(
                  ", ",
                  mapAll(
                      positions,
                      i -> SqlText.of("c" + i + " AS %s", SqlText.name(stored.get(i).name())))),
              call(files),
              SqlText.of(String.join(", ", mapAll(positions, i -> "c" + i))));
      return StoredColumn.match(from, stored, columns, Dialect.DUCKDB);
    }
  }
}
