package dev.shardplan.jdbc;

import static com.google.common.base.Preconditions.checkState;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.adapter.SourceDefinition;
import dev.shardplan.cluster.adapter.TableFactory;
import dev.shardplan.cluster.files.FileFormat;
import dev.shardplan.sql.writer.Dialect;
import dev.shardplan.sql.writer.SqlText;
import dev.shardplan.sql.writer.StoredTable;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/**
 * An open {@code file} or {@code jdbc} source, for gathering statistics by the very SQL that reads
 * it in a query. It sees one snapshot of a database. A failure names the source and the cause.
 */
public final class SourceConnection implements AutoCloseable {
  private final Database database;
  private final Session session;
  private Storage storage;

  private SourceConnection(SqlTable table, Connection files) throws SQLException {
    database = (Database) table.database();
    storage = table.storage();
    session = isFile() ? new DuckDbSession(DuckDbSession.beside(files)) : database.open();
  }

  /** An empty DuckDB in this process, which can read files. */
  public static DuckDBConnection openForFiles() throws SQLException {
    return DuckDb.FOR_FILES.connect().unwrap(DuckDBConnection.class);
  }

  /** Opens a source. If it is a file, it is read through the given connection. */
  public static SourceConnection open(
      ObjectNode source, String table, Path directory, Connection files) {
    TableFactory factory =
        source.path("type").asText().equalsIgnoreCase("file") ? new FileTables() : new JdbcTables();
    JsonInput json =
        JsonInput.of(source.deepCopy().put("level", "translatable"), InvalidInputException::new);
    SqlTable opened =
        (SqlTable) factory.create(new SourceDefinition(json, table, ImmutableList.of(), directory));
    try {
      return new SourceConnection(opened, files);
    } catch (SQLException e) {
      throw new UnreadableSourceException(opened.database().toString(), e);
    }
  }

  /** The type to declare for a type's name in a CREATE TABLE. */
  public static Type typeOf(String name) {
    try {
      return Type.parse(name);
    } catch (InvalidInputException unknown) {
      return Type.opaque(Names.fold(name));
    }
  }

  /**
   * The columns of a table or view of this database, in their order, with the types to declare.
   *
   * @param schema empty for wherever the database looks by default
   */
  public Map<String, Type> columnsOf(String schema, String table) {
    DatabaseTable.Description stored =
        locating(() -> session.run(new DatabaseTable(database, schema, table)::describe));
    Map<String, Type> columns = new LinkedHashMap<>();
    for (StoredColumn column : stored.columns()) {
      columns.put(
          column.name(),
          locating(
              () -> session.run(connection -> column.typeToDeclare(connection, stored.from()))));
    }
    return columns;
  }

  public Dialect dialect() {
    return database.dialect();
  }

  /** Whether the connection for files can run this source's SQL. */
  public boolean isFile() {
    return database.equals(DuckDb.FOR_FILES);
  }

  /** A folder is listed once, when it is first needed. */
  private Storage current() {
    storage = storage.current();
    return storage;
  }

  public boolean isParquet() {
    return locating(this::current) instanceof ListedFiles files
        && files.all().format() == FileFormat.PARQUET;
  }

  /** What a {@code file} source holds now. The columns that are known show where a header is. */
  public StoredFiles files(List<String> known, Consumer<String> notes) {
    return locating(
        () ->
            session.run(
                connection -> new StoredFiles((ListedFiles) current(), connection, known, notes)));
  }

  public StoredTable inspect(List<? extends Table.Attribute> columns) {
    return locating(
        () ->
            session.run(
                connection -> current().inspect(connection, ImmutableList.copyOf(columns))));
  }

  /** Streams a query's rows, in which NULL is null. */
  public void forEach(SqlText query, Consumer<List<String>> action) {
    drain(query, () -> session.texts(query), action);
  }

  /**
   * Streams a query's rows as values of these types. Its columns are as those of {@link #inspect}
   * are for their declared types.
   */
  public void forEach(SqlText query, List<Type> types, Consumer<List<@Nullable Object>> action) {
    RowReader reader = RowReader.of(mapAll(types, type -> new Column("of the result", type)));
    drain(query, () -> session.values(query, reader), action);
  }

  private <T extends @Nullable Object> void drain(
      SqlText query, Step<Session.Cursor<T[]>> opening, Consumer<List<T>> action) {
    try (Session.Cursor<T[]> rows = opening.run()) {
      for (T[] row = rows.next(); row != null; row = rows.next()) {
        action.accept(Arrays.asList(row));
      }
    } catch (SQLException e) {
      throw database.failure(toString(), e, query);
    }
  }

  public List<List<String>> rows(SqlText query) {
    List<List<String>> rows = new ArrayList<>();
    forEach(query, rows::add);
    return rows;
  }

  /** Adds the rows of a query over this file to a table of the connection for files. */
  public void insertInto(SqlText table, SqlText query) {
    checkState(isFile());
    try {
      session.run(
          connection -> {
            try (PreparedStatement statement =
                Queries.prepare(connection, SqlText.of("INSERT INTO %s %s", table, query))) {
              return statement.execute();
            }
          });
    } catch (SQLException e) {
      throw database.failure(toString(), e, query);
    }
  }

  private interface Step<T> {
    T run() throws SQLException;
  }

  private <T> T locating(Step<T> step) {
    try {
      return step.run();
    } catch (SQLException e) {
      throw new UnreadableSourceException(toString(), e);
    } catch (InvalidInputException e) {
      throw e.inside(toString());
    }
  }

  @Override
  public void close() {
    session.close();
  }

  @Override
  public String toString() {
    return storage.toString();
  }
}
