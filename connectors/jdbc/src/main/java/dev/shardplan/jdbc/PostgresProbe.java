package dev.shardplan.jdbc;

import dev.shardplan.sql.writer.SqlText;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;

/**
 * Asks a silent server, over a second connection, what has become of the first. A long query is
 * silent too, so no fixed limit on the silence could tell the two apart.
 */
final class PostgresProbe implements Watch.Probe {
  /** Names a session's process in a way that no other server behind the same address shares. */
  static final String IDENTITY =
      "pg_backend_pid(), CAST(extract(epoch FROM pg_postmaster_start_time()) AS text)";

  private static final int PROBES_PER_TIMEOUT = 3;

  /** Whether the process has gone or waits for its client, who is waiting for it. */
  private static final String IS_STRANDED =
      """
      SELECT CAST(extract(epoch FROM pg_postmaster_start_time()) AS text) = %s AND NOT EXISTS (
        SELECT FROM pg_stat_activity WHERE pid = %s AND wait_event_type IS DISTINCT FROM 'Client')
      """;

  private record Backend(long id, String serverStart) {}

  private final Postgres server;
  private final Duration timeout;
  private volatile @Nullable Backend process;
  private int strandedProbes;

  PostgresProbe(Postgres server, Duration timeout) {
    this.server = server;
    this.timeout = timeout;
  }

  /** Takes the values of {@link #IDENTITY}. */
  void follow(long processId, String serverStart) {
    process = new Backend(processId, serverStart);
  }

  @Override
  public Duration interval() {
    return timeout.dividedBy(PROBES_PER_TIMEOUT);
  }

  @Override
  public Optional<String> diagnose(int earlierProbes) {
    Connection second;
    try {
      second = server.connect();
    } catch (SQLException e) {
      // A refusal, such as for too many connections, is an answer.
      return e instanceof PSQLException refusal && refusal.getServerErrorMessage() != null
          ? Optional.empty()
          : Optional.of(
              "timed out: the server fell silent, and takes no new connection: " + e.getMessage());
    }
    strandedProbes = isStranded(second) ? Math.min(strandedProbes, earlierProbes) + 1 : 0;
    return strandedProbes < PROBES_PER_TIMEOUT
        ? Optional.empty()
        : Optional.of("timed out: the server is up, but nothing passes this connection any more");
  }

  private boolean isStranded(Connection second) {
    Backend followed = process;
    try (second) {
      second.setNetworkTimeout(Runnable::run, Math.toIntExact(timeout.toMillis()));
      // Until the process is known, the session has asked for nothing that takes time.
      return followed == null
          || Queries.list(
                  second,
                  SqlText.of(
                      IS_STRANDED,
                      SqlText.parameter(followed.serverStart),
                      SqlText.parameter(followed.id)),
                  row -> row.getBoolean(1))
              .get(0);
    } catch (SQLException unknown) {
      // A pooler lets a client in, and keeps it waiting while all its connections work.
      return false;
    }
  }
}
