package dev.shardplan.jdbc;

import dev.shardplan.sql.writer.SqlText;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** Runs queries. Each streamed one is logged at level DEBUG, without its parameters. */
final class Queries {
  private static final System.Logger LOG = System.getLogger(Queries.class.getPackageName());
  private static final int ROWS_PER_FETCH = 5000;

  /** Reads the row that a result stands on. */
  @FunctionalInterface
  interface Reader<T> {
    T read(ResultSet result) throws SQLException;
  }

  /** An open result. */
  @FunctionalInterface
  interface Cursor {
    /** The next row, or null after the last. */
    @Nullable Object @Nullable [] next() throws SQLException;
  }

  private Queries() {}

  static PreparedStatement prepare(Connection connection, SqlText query) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(query.text());
    for (int i = 0; i < query.parameters().size(); i++) {
      statement.setObject(i + 1, query.parameters().get(i));
    }
    return statement;
  }

  static <T> List<T> list(Connection connection, SqlText query, Reader<T> reader)
      throws SQLException {
    List<T> rows = new ArrayList<>();
    try (PreparedStatement statement = prepare(connection, query);
        ResultSet result = statement.executeQuery()) {
      while (result.next()) {
        rows.add(reader.read(result));
      }
    }
    return rows;
  }

  /** A query's rows, over a connection of their own that closes with the stream. */
  static Stream<@Nullable Object[]> stream(
      Database database, String place, Function<Connection, SqlText> writing, RowReader reader) {
    Connection connection;
    try {
      connection = database.connect();
    } catch (SQLException e) {
      throw new UnreadableSourceException(database.toString(), String.valueOf(e.getMessage()), e);
    }
    try {
      SqlText query = writing.apply(connection);
      LOG.log(System.Logger.Level.DEBUG, () -> database + ": " + query.text());
      return rows(
              connection,
              query,
              reader,
              e -> new UnreadableSourceException(place, database.explain(e, query), e))
          .onClose(() -> close(connection));
    } catch (RuntimeException e) {
      close(connection);
      throw e;
    }
  }

  private static Cursor open(PreparedStatement statement, RowReader reader) throws SQLException {
    if (DuckDbCursor.canRead(statement, reader)) {
      return new DuckDbCursor(statement, reader);
    }
    statement.setFetchSize(ROWS_PER_FETCH);
    ResultSet result = statement.executeQuery();
    return () -> result.next() ? reader.read(result) : null;
  }

  private static Stream<@Nullable Object[]> rows(
      Connection connection,
      SqlText query,
      RowReader reader,
      Function<SQLException, RuntimeException> failure) {
    Cursor cursor;
    try {
      cursor = open(prepare(connection, query), reader);
    } catch (SQLException e) {
      throw failure.apply(e);
    }
    return StreamSupport.stream(
        new Spliterators.AbstractSpliterator<@Nullable Object[]>(Long.MAX_VALUE, 0) {
          @Override
          public boolean tryAdvance(Consumer<? super @Nullable Object[]> action) {
            try {
              @Nullable Object[] row = cursor.next();
              if (row == null) {
                return false;
              }
              action.accept(row);
              return true;
            } catch (SQLException e) {
              throw failure.apply(e);
            }
          }
        },
        false);
  }

  static void close(Connection connection) {
    try {
      connection.close();
    } catch (SQLException e) {
      // Nothing was written, and all rows that were wanted have come.
      LOG.log(System.Logger.Level.DEBUG, "a connection did not close cleanly", e);
    }
  }
}
