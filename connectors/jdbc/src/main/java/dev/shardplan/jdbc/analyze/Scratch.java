package dev.shardplan.jdbc.analyze;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.jdbc.SourceConnection;
import dev.shardplan.sql.writer.SqlText;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/** A DuckDB of bounded memory that reads files and holds working copies while an analysis lasts. */
final class Scratch implements AutoCloseable {
  private final Path directory;
  private final Path spill;
  private final DuckDBConnection connection;
  private int tables;

  /** The directory is what the paths of sources are relative to. */
  Scratch(Path directory) {
    this.directory = directory;
    try {
      connection = SourceConnection.openForFiles();
      spill = Files.createTempDirectory("shardplan-analyze");
    } catch (IOException | SQLException e) {
      throw failure(e);
    }
    execute(
        "SET memory_limit = '1GB'; SET threads = least(4, current_setting('threads')); SET temp_directory = '"
            + spill.toString().replace("'", "''")
            + "'");
  }

  Path directory() {
    return directory;
  }

  /** A place for a file that goes when this is closed. */
  Path temporary(String name) {
    return spill.resolve(name);
  }

  SourceConnection open(ObjectNode source, String table) {
    return SourceConnection.open(source, table, directory, connection);
  }

  /** The path as a state in the directory names it. */
  String relative(Path file) {
    try {
      // From where the directory really is, since that is where ".." leads from.
      Path parent = file.toAbsolutePath().resolveSibling("").toRealPath();
      return directory
          .toRealPath()
          .relativize(parent.resolve(file.getFileName()))
          .toString()
          .replace(File.separatorChar, '/');
    } catch (IOException | IllegalArgumentException e) {
      return file.toAbsolutePath().toString();
    }
  }

  /** Makes a table with these column definitions, and gives its name. */
  String create(List<String> columns) {
    String name = "t" + tables++;
    execute("CREATE TABLE " + name + " (" + String.join(", ", columns) + ")");
    return name;
  }

  /** Adds a query's rows to a table. Each of its columns is cast to the type given for it. */
  void copy(SourceConnection source, SqlText query, String table, List<String> types) {
    if (source.isFile()) {
      source.insertInto(
          SqlText.name(table), SqlText.of("SELECT " + casts(types) + " FROM (%s)", query));
    } else {
      append(table, types, rows -> source.forEach(query, rows::accept));
    }
  }

  /** Takes rows of text. */
  interface Rows {
    void accept(List<? extends @Nullable String> row);
  }

  /** Adds the rows that a producer gives to a table, cast to these types. */
  void append(String table, List<String> types, Consumer<Rows> producer) {
    String staging =
        create(IntStream.range(0, types.size()).mapToObj(i -> "c" + i + " text").toList());
    try (DuckDBAppender appender =
        connection.createAppender(DuckDBConnection.DEFAULT_SCHEMA, staging)) {
      producer.accept(row -> append(appender, row));
    } catch (SQLException e) {
      throw failure(e);
    }
    execute(
        "INSERT INTO %s SELECT %s FROM %s; DROP TABLE %3$s"
            .formatted(table, casts(types), staging));
  }

  private static String casts(List<String> types) {
    return IntStream.range(0, types.size())
        .mapToObj(i -> "TRY_CAST(#" + (i + 1) + " AS " + types.get(i) + ")")
        .collect(joining(", "));
  }

  private static void append(DuckDBAppender appender, List<? extends @Nullable String> row) {
    try {
      appender.beginRow();
      for (String cell : row) {
        appender.append(cell);
      }
      appender.endRow();
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  void execute(String sql) {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  /** Reads the row that a result stands on. */
  interface Reader<T> {
    T read(ResultSet row) throws SQLException;
  }

  <T> List<T> list(String sql, Reader<T> reader) {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      List<T> rows = new ArrayList<>();
      while (result.next()) {
        rows.add(reader.read(result));
      }
      return rows;
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  private static ShardplanException failure(Exception cause) {
    return new ShardplanException("cannot gather statistics: " + cause.getMessage(), cause);
  }

  @Override
  public void close() {
    try {
      connection.close();
      MoreFiles.deleteRecursively(spill, RecursiveDeleteOption.ALLOW_INSECURE);
    } catch (IOException | SQLException e) {
      throw failure(e);
    }
  }
}
