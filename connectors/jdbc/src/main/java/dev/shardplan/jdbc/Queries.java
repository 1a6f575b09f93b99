package dev.shardplan.jdbc;

import dev.shardplan.sql.writer.SqlText;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs queries whose results are small. */
final class Queries {
  /** Shows each streamed query at level DEBUG, without its parameters. */
  static final System.Logger LOG = System.getLogger(Queries.class.getPackageName());

  /** Reads the row that a result stands on. */
  @FunctionalInterface
  interface Reader<T> {
    T read(ResultSet result) throws SQLException;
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

  /** The first values of the row that a result stands on. */
  static @Nullable String[] texts(ResultSet result, int width) throws SQLException {
    @Nullable String[] row = new String[width];
    for (int i = 0; i < width; i++) {
      row[i] = result.getString(i + 1);
    }
    return row;
  }

  static void close(AutoCloseable resource) {
    try {
      resource.close();
    } catch (Exception e) {
      // Nothing was written, and all rows that were wanted have come.
      LOG.log(System.Logger.Level.DEBUG, "a source did not close cleanly", e);
    }
  }
}
