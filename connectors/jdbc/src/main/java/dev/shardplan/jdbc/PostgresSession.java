package dev.shardplan.jdbc;

import static com.google.common.base.Preconditions.checkState;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.sql.writer.SqlText;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyOut;

/**
 * One read-only REPEATABLE READ transaction, on a connection from the pool. A session of just one
 * brief statement needs none.
 *
 * <p>A brief statement is prepared on the server, and its rows come at once. Other results come by
 * COPY, the one way in which the driver streams a result that the server may compute with parallel
 * workers: a cursor or a fetch size turns them off. COPY takes no parameters, so the driver quotes
 * each constant, and the protocol's limit on their number does not apply.
 *
 * <p>A connection carries one result at a time, so a query first sets aside the rest of the open
 * one. A second connection would need an exported snapshot, which a load balancer or a limit on
 * connections can deny.
 */
final class PostgresSession implements Session {
  /** A statement that gives more is not brief after all, and is run again to be streamed. */
  private static final int MOST_ROWS_AT_ONCE = 20_000;

  private static final int MOST_PARAMETERS = 10_000;

  private PostgresConnection connection;

  /** Whether the connection is from the pool, and has not yet shown that it is alive. */
  private boolean mayBeDead;

  private boolean isClosed;
  private @Nullable Result streaming;

  /** Whether a statement has failed or was cancelled since the savepoint. */
  private boolean needsRollback;

  PostgresSession(Postgres database) throws SQLException {
    PostgresConnection kept = ConnectionPool.take(database);
    mayBeDead = kept != null;
    connection = kept == null ? database.newConnection() : kept;
  }

  @Override
  public Map<Object, Object> memory() {
    return connection.memory();
  }

  @Override
  public <T> T run(Work<T> work) throws SQLException {
    if (!connection.isInTransaction()) {
      next(
          () -> {
            connection.begin();
            return true;
          });
    }
    return next(() -> work.on(connection.driver()));
  }

  /** Makes the connection ready for another statement, and replaces one that died in the pool. */
  @CanIgnoreReturnValue
  private <T> T next(Watch.Call<T> statement) throws SQLException {
    checkState(!isClosed, "the session has given its connection back");
    if (streaming != null) {
      streaming.setAside();
    }
    boolean mayReplace = mayBeDead;
    mayBeDead = false;
    try {
      return call(
          () -> {
            if (needsRollback && connection.isInTransaction()) {
              connection.driver().execSQLUpdate("ROLLBACK TO SAVEPOINT snapshot");
            }
            needsRollback = false;
            return statement.make();
          });
    } catch (SQLException e) {
      if (!mayReplace || !connection.driver().isClosed()) {
        throw e;
      }
      connection.close();
      connection = connection.database().newConnection();
      return next(statement);
    }
  }

  private <T extends @Nullable Object> T call(Watch.Call<T> call) throws SQLException {
    try {
      return connection.call(call);
    } catch (SQLException e) {
      needsRollback = true;
      throw e;
    }
  }

  @Override
  public Cursor<@Nullable Object[]> fewValues(SqlText query, RowReader reader, boolean isLast)
      throws SQLException {
    if (!connection.isDirect()
        || reader.hasOpaque()
        || query.parameters().size() > MOST_PARAMETERS) {
      return values(query, reader);
    }
    List<@Nullable String[]> rows = next(() -> fetch(query, reader.columns().size(), isLast));
    if (rows.size() > MOST_ROWS_AT_ONCE) {
      return values(query, reader);
    }
    Iterator<@Nullable String[]> rest = rows.iterator();
    return reader.over(
        new Cursor<>() {
          @Override
          public @Nullable String @Nullable [] next() {
            return rest.hasNext() ? rest.next() : null;
          }

          @Override
          public void close() {}
        });
  }

  /** One round trip, which also begins the transaction if a later statement may need that. */
  private List<@Nullable String[]> fetch(SqlText query, int width, boolean isLast)
      throws SQLException {
    boolean begins = !isLast && !connection.isInTransaction();
    try (PreparedStatement statement =
        Queries.prepare(
            connection.driver(),
            begins ? SqlText.of(PostgresConnection.BEGIN + "; %s", query) : query)) {
      statement.setMaxRows(MOST_ROWS_AT_ONCE + 1);
      boolean hasRows = statement.execute();
      while (!hasRows && statement.getUpdateCount() >= 0) {
        hasRows = statement.getMoreResults();
      }
      List<@Nullable String[]> rows = new ArrayList<>();
      for (ResultSet result = statement.getResultSet(); result.next(); ) {
        rows.add(Queries.texts(result, width));
      }
      return rows;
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
              : "'" + connection.driver().escapeLiteral(value.toString()) + "'");
    }
    String copy = "COPY (" + query.withConstants(constants) + ") TO STDOUT";
    Result result = new Result(run(unused -> connection.driver().getCopyAPI().copyOut(copy)));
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
    PostgresTypes catalog = run(driver -> new PostgresTypes(driver, ids));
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
      connection.cancel();
      try {
        // What is under way must be read, or the server stays blocked in writing it.
        while (equals(streaming)) {
          receive();
        }
      } catch (CancellationException interrupted) {
        streaming = null;
        connection.driver().getQueryExecutor().abort();
      }
    }
  }

  @Override
  public void close() {
    if (streaming != null) {
      streaming.close();
    }
    if (!isClosed) {
      isClosed = true;
      ConnectionPool.give(connection);
    }
  }
}
