package dev.shardplan.jdbc;

import dev.shardplan.algebra.type.Type;
import dev.shardplan.sql.writer.SqlText;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/**
 * An open DuckDB. It holds a database file's lock, so that nothing can write to it. A connection
 * streams one result at a time, so each cursor has its own.
 */
final class DuckDbSession implements Session {
  private final DuckDBConnection connection;

  /** Takes the connection over. */
  DuckDbSession(Connection connection) throws SQLException {
    this.connection = connection.unwrap(DuckDBConnection.class);
  }

  /** Another connection to the same DuckDB. */
  static Connection beside(Connection connection) throws SQLException {
    return DuckDb.pinned(connection.unwrap(DuckDBConnection.class).duplicate());
  }

  @Override
  public <T> T run(Work<T> work) throws SQLException {
    Watch.checkInterrupt();
    return work.on(connection);
  }

  @Override
  public Cursor<@Nullable String[]> texts(SqlText query) throws SQLException {
    return open(query, DuckDbSession::textsOf);
  }

  @Override
  public Cursor<@Nullable Object[]> values(SqlText query, RowReader reader) throws SQLException {
    List<DuckDbType> stored = reader.hasOpaque() ? describe(query) : List.of();
    RowReader resolved = reader.resolved(stored);
    List<SqlText> names = reader.names();
    List<SqlText> items = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      Type type = reader.type(i);
      items.add(
          type.equals(Type.OPAQUE)
              ? stored.get(i).text(names.get(i))
              : DuckDbCursor.reads(type) ? names.get(i) : DuckDbType.plainText(names.get(i), type));
    }
    SqlText readable =
        items.equals(names)
            ? query
            : SqlText.of(
                "SELECT %s FROM (%s) AS result(%s)",
                SqlText.join(", ", items), query, SqlText.join(", ", names));
    return DuckDbCursor.isAvailable()
        ? open(readable, statement -> new DuckDbCursor(statement, resolved)::next)
        : resolved.over(texts(readable));
  }

  private List<DuckDbType> describe(SqlText query) throws SQLException {
    return Queries.list(
        connection, SqlText.of("DESCRIBE %s", query), row -> DuckDbType.parse(row.getString(2)));
  }

  private static Fetch<@Nullable String[]> textsOf(PreparedStatement statement)
      throws SQLException {
    ResultSet result = statement.executeQuery();
    int width = result.getMetaData().getColumnCount();
    return () -> result.next() ? Queries.texts(result, width) : null;
  }

  private interface Fetch<T> {
    /** The next row, or null after the last. */
    @Nullable T next() throws SQLException;
  }

  /** Runs a statement, and gives the call that fetches its next row. */
  private interface Start<T> {
    Fetch<T> run(PreparedStatement statement) throws SQLException;
  }

  private <T> Cursor<T> open(SqlText query, Start<T> start) throws SQLException {
    Connection own = beside(connection);
    try {
      PreparedStatement statement = Queries.prepare(own, query);
      Fetch<T> fetch;
      // The driver can stop a query only until it has filled its buffer of rows.
      try (Watch watch = new Watch(() -> cancel(statement), null)) {
        fetch = watch.during(() -> start.run(statement));
      }
      return new Cursor<>() {
        @Override
        public @Nullable T next() throws SQLException {
          Watch.checkInterrupt();
          return fetch.next();
        }

        @Override
        public void close() {
          Queries.close(own);
        }
      };
    } catch (SQLException | RuntimeException e) {
      Queries.close(own);
      throw e;
    }
  }

  private static void cancel(Statement statement) {
    try {
      statement.cancel();
    } catch (SQLException alreadyClosed) {
      Queries.LOG.log(System.Logger.Level.DEBUG, "a query could not be cancelled", alreadyClosed);
    }
  }

  @Override
  public void close() {
    Queries.close(connection);
  }
}
