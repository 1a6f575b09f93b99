package dev.shardplan.jdbc;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.shardplan.sql.writer.SqlText;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyOut;
import org.postgresql.core.BaseConnection;

/**
 * One read-only REPEATABLE READ transaction.
 *
 * <p>Results come by COPY, the one way in which the driver streams a result that the server may
 * compute with parallel workers: a cursor or a fetch size turns them off. COPY takes no parameters,
 * so the driver quotes each constant, and the protocol's limit on their number does not apply.
 *
 * <p>A connection carries one result at a time, so a query first sets aside the rest of the open
 * one. A second connection would need an exported snapshot, which a load balancer or a limit on
 * connections can deny.
 */
final class PostgresSession implements Session {
  /**
   * Pins whatever changes how values are written or what SQL means. The settings are local, and so
   * leave nothing behind on a pooler's connection. With the last, the server notices a client that
   * was killed.
   */
  private static final String BEGIN =
      """
      SET TRANSACTION ISOLATION LEVEL REPEATABLE READ;
      SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO, YMD'; SET LOCAL IntervalStyle = postgres;
      SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = hex; SET LOCAL array_nulls = on;
      SET LOCAL standard_conforming_strings = on; SET LOCAL transform_null_equals = off;
      SET LOCAL quote_all_identifiers = off; SET LOCAL gin_fuzzy_search_limit = 0;
      SET LOCAL exit_on_error = off; SET LOCAL idle_in_transaction_session_timeout = 0;
      SELECT set_config('client_connection_check_interval', '1s', true)
      WHERE current_setting('client_connection_check_interval', true) = '0' AND version() LIKE '%linux%'
      """;

  private final BaseConnection connection;
  private final Watch watch;
  private @Nullable Result streaming;

  /** Whether a statement has failed or was cancelled since the savepoint. */
  private boolean needsRollback;

  PostgresSession(Postgres database) throws SQLException {
    connection = database.connect().unwrap(BaseConnection.class);
    Duration timeout = database.timeout();
    PostgresProbe probe =
        new PostgresProbe(
            database.at(connection.getQueryExecutor().getHostSpec().toString()), timeout);
    watch = new Watch(this::abort, timeout.isZero() ? null : probe);
    try {
      run(unused -> begin(probe));
    } catch (SQLException | RuntimeException e) {
      close();
      throw e;
    }
  }

  private boolean begin(PostgresProbe probe) throws SQLException {
    connection.setAutoCommit(false);
    connection.setReadOnly(true);
    try (Statement statement = connection.createStatement()) {
      statement.execute(BEGIN);
      try (ResultSet identity = statement.executeQuery("SELECT " + PostgresProbe.IDENTITY)) {
        identity.next();
        probe.follow(identity.getLong(1), identity.getString(2));
      }
      return statement.execute("SAVEPOINT snapshot");
    }
  }

  @Override
  public <T> T run(Work<T> work) throws SQLException {
    if (streaming != null) {
      streaming.setAside();
    }
    return call(
        () -> {
          if (needsRollback) {
            connection.execSQLUpdate("ROLLBACK TO SAVEPOINT snapshot");
            needsRollback = false;
          }
          return work.on(connection);
        });
  }

  private <T extends @Nullable Object> T call(Watch.Call<T> call) throws SQLException {
    try {
      return watch.during(call);
    } catch (SQLException e) {
      needsRollback = true;
      throw e;
    }
  }

  @Override
  public Cursor<@Nullable String[]> texts(SqlText query) throws SQLException {
    List<String> constants = new ArrayList<>();
    for (Object value : query.parameters()) {
      // The brackets keep a minus sign with its number.
      constants.add(
          value instanceof Long || value instanceof Boolean
              ? "(" + value + ")"
              : "'" + connection.escapeLiteral(value.toString()) + "'");
    }
    String copy = "COPY (" + query.withConstants(constants) + ") TO STDOUT";
    Result result = new Result(run(unused -> connection.getCopyAPI().copyOut(copy)));
    streaming = result;
    return result;
  }

  @Override
  public Cursor<@Nullable Object[]> values(SqlText query, RowReader reader) throws SQLException {
    RowReader resolved =
        reader.hasOpaque() ? reader.resolved(describe(query, reader.names())) : reader;
    return resolved.over(texts(query));
  }

  /**
   * The types of a query's columns, which the one row of an outer join shows without running it.
   */
  private List<PostgresType> describe(SqlText query, List<SqlText> names) throws SQLException {
    SqlText types =
        SqlText.of(
            "SELECT CAST(unnest(ARRAY[%s]) AS oid) FROM (SELECT) AS one LEFT JOIN (%s) AS result(%s) ON false",
            SqlText.join(", ", mapAll(names, name -> SqlText.of("pg_typeof(%s)", name))),
            query,
            SqlText.join(", ", names));
    List<Long> ids = new ArrayList<>();
    try (Cursor<@Nullable String[]> rows = texts(types)) {
      for (@Nullable String[] row = rows.next(); row != null; row = rows.next()) {
        ids.add(Long.valueOf(requireNonNull(row[0])));
      }
    }
    PostgresTypes catalog = run(unused -> new PostgresTypes(connection, ids));
    return mapAll(ids, id -> catalog.get(id, PostgresTypes.NO_MODIFIER));
  }

  /** The rows of one COPY: from the connection, or from where they were set aside. */
  private final class Result implements Cursor<@Nullable String[]> {
    private final CopyOut copy;
    private @Nullable Spool rest;
    private @Nullable SQLException failure;

    Result(CopyOut copy) {
      this.copy = copy;
    }

    @Override
    public @Nullable String @Nullable [] next() throws SQLException {
      byte[] line = rest == null ? receive() : rest.next();
      if (line == null && failure != null) {
        throw failure;
      }
      return line == null ? null : CopyText.cells(new String(line, 0, line.length - 1, UTF_8));
    }

    private byte @Nullable [] receive() {
      byte[] line = null;
      if (equals(streaming)) {
        try {
          line = call(copy::readFromCopy);
        } catch (SQLException e) {
          failure = e;
        }
        streaming = line == null ? null : this;
      }
      return line;
    }

    void setAside() throws SQLException {
      rest = new Spool();
      for (byte[] line = receive(); line != null; line = receive()) {
        rest.add(line);
      }
    }

    @Override
    public void close() {
      if (rest != null) {
        rest.close();
      }
      if (!equals(streaming)) {
        return;
      }
      cancel();
      try {
        // What is under way must be read, or the server stays blocked in writing it.
        while (equals(streaming)) {
          receive();
        }
      } catch (CancellationException interrupted) {
        streaming = null;
        connection.getQueryExecutor().abort();
      }
    }
  }

  private void cancel() {
    try {
      connection.cancelQuery();
    } catch (SQLException alreadyClosed) {
      Queries.LOG.log(System.Logger.Level.DEBUG, "a query could not be cancelled", alreadyClosed);
    }
  }

  private void abort() {
    cancel();
    connection.getQueryExecutor().abort();
  }

  @Override
  public void close() {
    if (streaming != null) {
      streaming.close();
    }
    watch.close();
    Queries.close(connection);
  }
}
