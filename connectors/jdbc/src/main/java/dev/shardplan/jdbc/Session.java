package dev.shardplan.jdbc;

import dev.shardplan.sql.writer.SqlText;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.IdentityHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One unchanging view of a database, for one thread at a time. Several of its cursors may be open
 * at once. An interrupt stops what the database is doing, with a {@link
 * java.util.concurrent.CancellationException}.
 */
interface Session extends AutoCloseable {
  /** Work with the database that leaves no result open. */
  @FunctionalInterface
  interface Work<T> {
    T on(Connection connection) throws SQLException;
  }

  /** An open result. Closing it early stops its query. */
  interface Cursor<T> extends AutoCloseable {
    /** The next row, or null after the last. */
    @Nullable T next() throws SQLException;

    @Override
    void close();
  }

  <T> T run(Work<T> work) throws SQLException;

  /** A query's rows in the database's own text forms. */
  Cursor<@Nullable String[]> texts(SqlText query) throws SQLException;

  Cursor<@Nullable Object[]> values(SqlText query, RowReader reader) throws SQLException;

  /**
   * As {@link #values}, for a query that is expected to be quick and to give few rows.
   *
   * @param isLast whether no later query needs to see what this one does
   */
  default Cursor<@Nullable Object[]> fewValues(SqlText query, RowReader reader, boolean isLast)
      throws SQLException {
    return values(query, reader);
  }

  /** A place for what earlier sessions have lately learnt of tables, by the identity of keys. */
  default Map<Object, Object> memory() {
    return new IdentityHashMap<>();
  }

  @Override
  void close();
}
