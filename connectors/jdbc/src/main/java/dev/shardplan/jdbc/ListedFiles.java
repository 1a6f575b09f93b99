package dev.shardplan.jdbc;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.adapter.ScanRequest;
import dev.shardplan.cluster.files.DataFile;
import dev.shardplan.cluster.files.FileFormat;
import dev.shardplan.cluster.files.FileListing;
import dev.shardplan.sql.writer.Dialect;
import dev.shardplan.sql.writer.SqlText;
import dev.shardplan.sql.writer.StoredTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * The files that a source has at one moment, as one table: a union of groups of like files. A
 * column comes from a file's folders, or else from the file, or else is NULL.
 *
 * @param kept those of all files that may hold a row which is wanted
 */
record ListedFiles(FileStorage storage, FileListing all, FileListing kept) implements Storage {
  @Override
  public Storage narrowed(ScanRequest scan, List<Table.Attribute> columns) {
    return new ListedFiles(
        storage,
        all,
        kept.matching(concat(scan.filters(), scan.hints()), scan.positions(), columns));
  }

  @Override
  public StoredTable inspect(Connection connection, List<Table.Attribute> columns)
      throws SQLException {
    List<String> names = mapAll(columns, Table.Attribute::name);
    List<FileGroup> groups = groups(connection, kept, names, note -> {});
    if (!kept.files().isEmpty() && !unknown(names, all, groups).isEmpty()) {
      // The column may have been added after the files that are read.
      List<FileGroup> every =
          kept.equals(all) ? groups : groups(connection, all, names, note -> {});
      for (String name : unknown(names, all, every)) {
        throw new InvalidInputException(Names.unknown("column", name, namesIn(all, every)));
      }
    }
    List<StoredTable> parts = mapAll(groups, group -> read(group, columns));
    return parts.size() == 1 ? parts.get(0) : union(parts, columns);
  }

  /** In each group, the folders of all files give the same of the declared columns. */
  List<FileGroup> groups(
      Connection connection, FileListing listing, List<String> declared, Consumer<String> notes)
      throws SQLException {
    Map<List<String>, List<DataFile>> byStoredColumns =
        listing.files().stream()
            .collect(
                groupingBy(
                    file -> keepIf(declared, name -> !file.has(name)),
                    LinkedHashMap::new,
                    toList()));
    List<FileGroup> groups = new ArrayList<>();
    for (Map.Entry<List<String>, List<DataFile>> part : byStoredColumns.entrySet()) {
      groups.addAll(
          listing.format() == FileFormat.CSV
              ? CsvReader.groups(connection, part.getValue(), storage.csv(), part.getKey(), notes)
              : ParquetReader.groups(connection, part.getValue()));
    }
    return groups;
  }

  private static List<String> unknown(
      List<String> declared, FileListing listing, List<FileGroup> groups) {
    ImmutableSet<String> known = namesIn(listing, groups);
    return keepIf(declared, name -> !FileGroup.isAmong(name, known));
  }

  private static ImmutableSet<String> namesIn(FileListing listing, List<FileGroup> groups) {
    ImmutableSet.Builder<String> names = ImmutableSet.builder();
    groups.forEach(group -> names.addAll(group.names()));
    return names.addAll(listing.partitionColumns()).build();
  }

  private static StoredTable read(FileGroup group, List<Table.Attribute> columns) {
    DataFile first = group.files().get(0);
    List<Table.Attribute> wanted = keepIf(columns, column -> !first.has(column.name()));
    List<Table.Attribute> stored =
        keepIf(wanted, column -> FileGroup.isAmong(column.name(), group.names()));
    StoredTable table;
    try {
      if (stored.isEmpty() && !wanted.isEmpty()) {
        throw new InvalidInputException(
            "the file has none of the table's columns; move it, or name the table's files with a glob");
      }
      table = group.read(stored);
    } catch (InvalidInputException e) {
      throw first.locate(e);
    }
    return FileGroup.completed(
        table,
        stored,
        columns,
        column ->
            first.has(column.name())
                ? fromFolders(group.files(), column)
                : FileGroup.nullOf(column.type()));
  }

  private static SqlText fromFolders(List<DataFile> files, Table.Attribute column) {
    SqlText texts =
        FileGroup.ofFile(
            files,
            file -> {
              Object value = file.value(column);
              return value == null ? DataFile.DEFAULT_PARTITION : column.type().toText(value);
            });
    return FileGroup.fromText(
        SqlText.of("NULLIF(%s, '" + DataFile.DEFAULT_PARTITION + "')", texts), column.type());
  }

  private static StoredTable union(List<StoredTable> parts, List<Table.Attribute> columns) {
    StoredTable none =
        new StoredTable(
            SqlText.of("range(0)"), position -> FileGroup.nullOf(columns.get(position).type()));
    List<SqlText> selects =
        mapAll(parts.isEmpty() ? List.of(none) : parts, part -> select(part, columns));
    return new StoredTable(
        SqlText.of("(%s)", SqlText.join(" UNION ALL ", selects)),
        position -> SqlText.name("value" + position));
  }

  /** To unite two decimals that need more than 38 digits between them, DuckDB would round. */
  private static SqlText select(StoredTable part, List<Table.Attribute> columns) {
    List<SqlText> values =
        IntStream.range(0, columns.size())
            .mapToObj(
                i -> {
                  Type type = columns.get(i).type();
                  boolean isWide = type.isNumber() && !Dialect.DUCKDB.has(type);
                  return SqlText.of(
                      (isWide ? "CAST(%s AS VARCHAR)" : "%s") + " AS value" + i + ", ",
                      part.column().apply(i));
                })
            .toList();
    return SqlText.of("SELECT %s true FROM %s", SqlText.join("", values), part.from());
  }

  @Override
  public String toString() {
    return storage.toString();
  }
}
