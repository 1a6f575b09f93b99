package dev.shardplan.jdbc;

import static com.google.common.base.Preconditions.checkState;
import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import com.google.common.primitives.Floats;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.shardplan.algebra.json.JsonInput;
import dev.shardplan.sql.writer.Dialect;
import dev.shardplan.sql.writer.SqlText;
import java.net.URL;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.postgresql.PGConnection;

/**
 * A PostgreSQL database. It holds the name of the variable with the password, never the password.
 */
record Postgres(String url, @Nullable String user, @Nullable String passwordVariable)
    implements Database {
  static final String SCHEME = "jdbc:postgresql:";

  /** The driver's other options include passwords, and classes for it to load. */
  private static final ImmutableSet<String> OPTIONS =
      ImmutableSet.of(
          "user",
          "currentSchema",
          "ApplicationName",
          "ssl",
          "sslmode",
          "sslrootcert",
          "sslcert",
          "sslkey",
          "connectTimeout",
          "loginTimeout",
          "socketTimeout",
          "targetServerType",
          "loadBalanceHosts");

  private static final Pattern URL =
      Pattern.compile(SCHEME + "//(?<hosts>[\\w.,:\\[\\]-]+)/[^?@=;&/]*(?:\\?(?<options>.*))?");
  private static final Pattern VARIABLE = Pattern.compile("[A-Z_][A-Z0-9_]*");
  private static final int LOGIN_SECONDS = 30;
  private static final int CANCEL_SECONDS = 2;
  private static final String TOO_MANY_CONNECTIONS = "53300";
  private static final Duration PROCESS_EXIT = Duration.ofMillis(100);

  /** No message repeats what was written, since that may be a password in the wrong place. */
  static Postgres read(JsonInput url, JsonInput source) {
    Matcher parts = URL.matcher(url.text());
    if (!parts.matches()) {
      throw url.error(
          "expected " + SCHEME + "//host:port/database, with no user or password before the host");
    }
    for (String option :
        Splitter.on('&').omitEmptyStrings().split(Objects.toString(parts.group("options"), ""))) {
      if (!OPTIONS.contains(option.split("=", 2)[0])) {
        throw url.error("a URL may set only " + String.join(", ", OPTIONS));
      }
    }
    Optional<JsonInput> variable = source.optional("passwordEnv");
    if (variable.isPresent() && !VARIABLE.matcher(variable.get().node().asText()).matches()) {
      throw variable.get().error("expected the name of an environment variable, in capitals");
    }
    return new Postgres(
        url.text(),
        source.optional("user").map(JsonInput::name).orElse(null),
        variable.map(JsonInput::text).orElse(null));
  }

  @Override
  public Dialect dialect() {
    return Dialect.POSTGRESQL;
  }

  /** The hosts and ports, as the URL lists them. */
  String hosts() {
    int start = SCHEME.length() + "//".length();
    return url.substring(start, url.indexOf('/', start));
  }

  /** The same database at one host. */
  Postgres at(String host) {
    Matcher parts = parts();
    return new Postgres(
        url.substring(0, parts.start("hosts")) + host + url.substring(parts.end("hosts")),
        user,
        passwordVariable);
  }

  /**
   * Each host of the URL holds a copy. Where the URL tells how to choose, the driver does first.
   */
  @Override
  public List<Database> copies() {
    List<Database> each = mapAll(Splitter.on(',').splitToList(hosts()), this::at);
    boolean isChosen = url.contains("loadBalanceHosts") || url.contains("targetServerType");
    return isChosen && each.size() > 1 ? concat(List.of(this), each) : each;
  }

  private Matcher parts() {
    Matcher parts = URL.matcher(url);
    checkState(parts.matches());
    return parts;
  }

  /** How long the server may take to let a client in; zero for no limit. */
  Duration timeout() {
    Properties options = requireNonNull(Driver.parseURL(url, null));
    Float seconds = Floats.tryParse(options.getProperty("loginTimeout", ""));
    return Duration.ofMillis(
        (long) (1000 * Math.max(0, seconds == null ? LOGIN_SECONDS : seconds)));
  }

  @Override
  public Session open() throws SQLException {
    return new PostgresSession(this);
  }

  PostgresConnection newConnection() throws SQLException {
    long start = System.nanoTime();
    try {
      return new PostgresConnection(this);
    } catch (SQLException e) {
      if (TOO_MANY_CONNECTIONS.equals(e.getSQLState())
          && ConnectionPool.makeRoom(this, start - PROCESS_EXIT.toNanos())) {
        // The server's processes take a moment to end.
        Uninterruptibles.sleepUninterruptibly(PROCESS_EXIT);
        return newConnection();
      }
      throw e;
    } catch (RuntimeException e) {
      // The driver has an exception of its own for an interrupted login.
      Watch.checkInterrupt();
      throw e;
    }
  }

  Connection connect() throws SQLException {
    Properties properties = new Properties();
    if (user != null) {
      properties.setProperty("user", user);
    }
    properties.setProperty("password", password());
    properties.setProperty("ApplicationName", "shardplan");
    properties.setProperty("loginTimeout", Integer.toString(LOGIN_SECONDS));
    properties.setProperty("tcpKeepAlive", "true");
    properties.setProperty("cancelSignalTimeout", Integer.toString(CANCEL_SECONDS));
    // The detail of an error may quote a whole row.
    properties.setProperty("logServerErrorDetail", "false");
    // A parameter then has the type that it is cast to, and is not converted again for each row.
    properties.setProperty("stringtype", "unspecified");
    // Values are read from the server's own text, also once a statement has been prepared.
    properties.setProperty("binaryTransfer", "false");
    Connection connection = requireNonNull(new Driver().connect(url, properties));
    if (!"UTF8"
        .equals(connection.unwrap(PGConnection.class).getParameterStatus("server_encoding"))) {
      connection.close();
      throw new SQLException(
          "the database's encoding is not UTF8, so it would count and compare characters differently");
    }
    return connection;
  }

  @Override
  public UnreadableSourceException failure(String place, SQLException failure, SqlText query) {
    return new UnreadableSourceException(
        place, Guards.problemIn(String.valueOf(failure.getMessage())), failure);
  }

  /** Without a variable it is empty, which keeps the driver from looking for one in files. */
  private String password() throws SQLException {
    String password = passwordVariable == null ? "" : System.getenv(passwordVariable);
    if (password == null) {
      throw new SQLException("the environment variable " + passwordVariable + " is not set");
    }
    return password;
  }

  @Override
  public String toString() {
    return url.split("\\?", 2)[0];
  }
}
