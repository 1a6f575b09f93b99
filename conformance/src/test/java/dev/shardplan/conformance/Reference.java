package dev.shardplan.conformance;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The database whose answers are taken to be right. */
public final class Reference implements AutoCloseable {
  /** Gives the value of a column, counted from 1, in the current row. */
  public interface Cell {
    Object read(ResultSet result, int column) throws SQLException;
  }

  private final Connection connection;

  public Reference(Connection connection) {
    this.connection = connection;
  }

  /** An empty DuckDB in memory, set to PostgreSQL's meaning where it has a setting for it. */
  public static Reference duckDb() throws SQLException {
    Reference duckDb = new Reference(DriverManager.getConnection("jdbc:duckdb:"));
    duckDb.execute(
        """
        SET integer_division = true;
        SET default_null_order = 'nulls_last_on_asc_first_on_desc';
        SET threads = 1;
        SET autoinstall_known_extensions = false""");
    return duckDb;
  }

  public Connection connection() {
    return connection;
  }

  public void execute(String script) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(script);
    }
  }

  /** The rows of a query, with dates and times in the classes that the executor uses. */
  public List<List<Object>> query(String sql) throws SQLException {
    return firstRows(sql, Integer.MAX_VALUE, Reference::value);
  }

  /** The query's rows, but no more than this many. */
  public List<List<Object>> firstRows(String sql, int most, Cell cell) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setMaxRows(most);
      ResultSet result = statement.executeQuery(sql);
      List<List<Object>> rows = new ArrayList<>();
      int width = result.getMetaData().getColumnCount();
      while (result.next()) {
        Object[] row = new Object[width];
        for (int i = 0; i < width; i++) {
          row[i] = cell.read(result, i + 1);
        }
        rows.add(Arrays.asList(row));
      }
      return rows;
    }
  }

  public static Object value(ResultSet result, int column) throws SQLException {
    Object value = result.getObject(column);
    if (value instanceof java.sql.Date date) {
      return date.toLocalDate();
    }
    return value instanceof Timestamp time ? time.toLocalDateTime() : value;
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
