package dev.shardplan.jdbc;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;

/**
 * A connection that outlives its queries, with what it has learnt of the database.
 *
 * <p>Its settings are made once, unless it leads to a pooler, whose transactions may each run in
 * another process of the server. A pooler shows by the process id that it makes up for its client.
 */
final class PostgresConnection {
  /** Whatever changes how values are written or what SQL means. */
  private static final List<String> SETTINGS =
      List.of(
          "TimeZone = 'UTC'",
          "DateStyle = 'ISO, YMD'",
          "IntervalStyle = postgres",
          "extra_float_digits = 3",
          "bytea_output = hex",
          "array_nulls = on",
          "standard_conforming_strings = on",
          "transform_null_equals = off",
          "quote_all_identifiers = off",
          "gin_fuzzy_search_limit = 0",
          "exit_on_error = off",
          "idle_in_transaction_session_timeout = 0");

  /** With this, the server notices a client that was killed. */
  private static final String CHECK_CLIENT =
      """
      SELECT set_config('client_connection_check_interval', '1s', %s)
      WHERE current_setting('client_connection_check_interval', true) = '0' AND version() LIKE '%%linux%%'
      """;

  private static final String MODE = "ISOLATION LEVEL REPEATABLE READ, READ ONLY";

  /** A failed or cancelled statement is undone up to the savepoint, which keeps the snapshot. */
  static final String BEGIN = "BEGIN " + MODE + "; SAVEPOINT snapshot";

  private static final long MEMORY_NANOS = Duration.ofSeconds(1).toNanos();

  private final Postgres database;
  private final BaseConnection driver;
  private final PostgresProbe probe;
  private final Watch watch;
  private final boolean isDirect;
  private final Map<String, String> settings;
  private final Map<Object, Object> memory = new IdentityHashMap<>();
  private long rememberedSince;
  private volatile boolean wasCancelled;

  PostgresConnection(Postgres database) throws SQLException {
    this.database = database;
    driver = database.connect().unwrap(BaseConnection.class);
    Duration timeout = database.timeout();
    probe =
        new PostgresProbe(database.at(driver.getQueryExecutor().getHostSpec().toString()), timeout);
    watch = new Watch(this::abort, timeout.isZero() ? null : probe);
    try {
      isDirect = call(this::setUp);
    } catch (SQLException | RuntimeException e) {
      close();
      throw e;
    }
    settings = new HashMap<>(driver.getParameterStatuses());
  }

  private boolean setUp() throws SQLException {
    boolean isOwn = identify() == driver.getBackendPID();
    // A pooler's next process would not know the statement.
    driver.setPrepareThreshold(isOwn ? 1 : 0);
    if (isOwn) {
      execute("SET SESSION CHARACTERISTICS AS TRANSACTION " + MODE + "; " + settingsFor(false));
    }
    return isOwn;
  }

  private static String settingsFor(boolean isLocal) {
    return String.join(
            "", mapAll(SETTINGS, each -> (isLocal ? "SET LOCAL " : "SET ") + each + "; "))
        + CHECK_CLIENT.formatted(isLocal);
  }

  @CanIgnoreReturnValue
  private long identify() throws SQLException {
    try (Statement statement = driver.createStatement();
        ResultSet identity = statement.executeQuery("SELECT " + PostgresProbe.IDENTITY)) {
      identity.next();
      probe.follow(identity.getLong(1), identity.getString(2));
      return identity.getLong(1);
    }
  }

  void begin() throws SQLException {
    if (isDirect) {
      execute(BEGIN);
    } else {
      execute("BEGIN " + MODE + "; " + settingsFor(true) + "; SAVEPOINT snapshot");
      identify();
    }
  }

  void execute(String sql) throws SQLException {
    try (Statement statement = driver.createStatement()) {
      statement.execute(sql);
    }
  }

  Postgres database() {
    return database;
  }

  BaseConnection driver() {
    return driver;
  }

  /** Whether it has a process of the server to itself, and so its own settings and statements. */
  boolean isDirect() {
    return isDirect;
  }

  boolean isInTransaction() {
    return driver.getTransactionState() != TransactionState.IDLE;
  }

  /** Makes a call into the driver, which an interrupt or a lost server ends. */
  @CanIgnoreReturnValue
  <T extends @Nullable Object> T call(Watch.Call<T> call) throws SQLException {
    return watch.during(call);
  }

  /** What was learnt of tables under each key. It is short-lived, since they can be altered. */
  Map<Object, Object> memory() {
    long now = System.nanoTime();
    if (memory.isEmpty() || now - rememberedSince > MEMORY_NANOS) {
      memory.clear();
      rememberedSince = now;
    }
    return memory;
  }

  /** Ends its transaction, and tells whether it is then as it was when it was new. */
  boolean reset() {
    try {
      // A request to cancel may still be on its way, and would hit the next query.
      if (wasCancelled || watch.hasStopped() || driver.isClosed()) {
        return false;
      }
      if (isInTransaction()) {
        call(
            () -> {
              driver.execSQLUpdate("ROLLBACK");
              return true;
            });
      }
      // A function that ran outside a transaction may have changed a setting for good.
      return !watch.hasStopped() && driver.getParameterStatuses().equals(settings);
    } catch (SQLException | CancellationException lost) {
      return false;
    }
  }

  void cancel() {
    wasCancelled = true;
    try {
      driver.cancelQuery();
    } catch (SQLException alreadyClosed) {
      Queries.LOG.log(System.Logger.Level.DEBUG, "a query could not be cancelled", alreadyClosed);
    }
  }

  void abort() {
    cancel();
    driver.getQueryExecutor().abort();
  }

  void close() {
    watch.close();
    Queries.close(driver);
  }
}
