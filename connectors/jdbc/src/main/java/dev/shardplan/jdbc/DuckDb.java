package dev.shardplan.jdbc;

import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.sql.writer.Dialect;
import dev.shardplan.sql.writer.SqlText;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.regex.Pattern;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;

/**
 * DuckDB in this process. It neither downloads nor loads extensions.
 *
 * @param file the database, or null for an empty one that reads files
 */
record DuckDb(@Nullable Path file) implements Database {
  static final String SCHEME = "jdbc:duckdb:";
  static final DuckDb FOR_FILES = new DuckDb(null);

  /** What follows the cause in DuckDB's messages: advice on options that a source does not have. */
  private static final Pattern ADVICE =
      Pattern.compile(
          "(?s)\\s*(?:Original Line: |Possible (?:fixes|Solution)|\\n\\s*file = |\\nLINE \\d).*|^(?:[\\w.]+: )?[\\w ]+ Error: ");

  static DuckDb read(JsonInput url, Path directory) {
    String path = url.text().substring(SCHEME.length());
    Path file = FileTables.resolve(url, path, directory);
    // Options after a semicolon could run a script, and prefixes such as md: reach other services.
    if (path.isBlank()
        || CharMatcher.anyOf(";?").matchesAnyOf(file.toString())
        || path.matches("(\\w\\w+)?:.*")) {
      throw url.error("expected " + SCHEME + " and the path of a database file, without options");
    }
    return new DuckDb(file);
  }

  @Override
  public Dialect dialect() {
    return Dialect.DUCKDB;
  }

  @Override
  public Session open() throws SQLException {
    return new DuckDbSession(connect());
  }

  Connection connect() throws SQLException {
    Properties properties = new Properties();
    properties.setProperty("autoinstall_known_extensions", "false");
    properties.setProperty("autoload_known_extensions", "false");
    properties.setProperty(DuckDBDriver.JDBC_STREAM_RESULTS, "true");
    if (file != null) {
      FileTables.checkExists(file);
      properties.setProperty(DuckDBDriver.DUCKDB_READONLY_PROPERTY, "true");
    }
    return pinned(
        requireNonNull(
            new DuckDBDriver().connect(SCHEME + Objects.toString(file, ""), properties)));
  }

  /** Left alone, a connection takes its time zone and calendar from the machine. */
  static Connection pinned(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute("SET TimeZone = 'UTC'; SET Calendar = 'gregorian'");
    }
    return connection;
  }

  /** The driver's exception is left out, since it may quote a line of a file. */
  @Override
  public UnreadableSourceException failure(String place, SQLException failure, SqlText query) {
    // A value that was read and refused has its cause already.
    String problem =
        failure instanceof SQLDataException
            ? String.valueOf(failure.getMessage())
            : explain(failure, query);
    return new UnreadableSourceException(place, new SQLException(problem, failure.getSQLState()));
  }

  /** The driver loses the cause when a streamed query fails early, so a statement runs it again. */
  private String explain(SQLException failure, SqlText query) {
    SQLException cause = failure;
    try (Connection connection = connect();
        PreparedStatement again =
            Queries.prepare(
                connection,
                SqlText.of(
                    "CREATE TEMP TABLE again AS SELECT max(hash(COLUMNS(*))) FROM (%s)", query))) {
      again.execute();
    } catch (SQLException found) {
      cause = found;
    }
    String message = String.valueOf(cause.getMessage());
    return CsvErrors.explain(message)
        .orElseGet(
            () -> CharMatcher.is('\n').collapseFrom(ADVICE.matcher(message).replaceAll(""), ' '));
  }

  /** The rows of a small query over files. A failure says its cause. */
  static <T> List<T> listFromFiles(Connection connection, SqlText query, Queries.Reader<T> reader)
      throws SQLException {
    try {
      return Queries.list(connection, query, reader);
    } catch (SQLException e) {
      throw new SQLException(FOR_FILES.explain(e, query), e.getSQLState());
    }
  }

  @Override
  public String toString() {
    return SCHEME + Objects.toString(file, "");
  }
}
