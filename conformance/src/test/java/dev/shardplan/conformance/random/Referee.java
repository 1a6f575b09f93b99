package dev.shardplan.conformance.random;

import static com.google.common.base.Preconditions.checkState;
import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.shardplan.conformance.Reference;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;

/** PostgreSQL, whose answers are the right ones, in a database that lasts until this is closed. */
public final class Referee implements AutoCloseable {
  /** A few products have millions of rows, which the heap cannot hold four times over. */
  static final int MOST_ROWS = 100_000;

  static final String UNSORTED_MAP = "{b=2,a=1}";

  private static final String SERVER = System.getenv("SHARDPLAN_TEST_POSTGRES");
  private static final Pattern ASIDE = Pattern.compile("/\\*referee (.*?)\\*/");

  /**
   * It has no maps, so an enum of their texts stands in. Nor has it min and max of every ordered
   * type. A merge join would take local times to be in the order of their instants.
   */
  private static final String SETUP =
      """
      CREATE EXTENSION citext;
      CREATE TYPE status AS %s;
      CREATE TYPE pair AS %s;
      CREATE TYPE dictionary AS ENUM (%s);
      CREATE FUNCTION min_step(anyelement, anyelement) RETURNS anyelement
        LANGUAGE sql IMMUTABLE STRICT AS 'SELECT least($1, $2)';
      CREATE FUNCTION max_step(anyelement, anyelement) RETURNS anyelement
        LANGUAGE sql IMMUTABLE STRICT AS 'SELECT greatest($1, $2)';
      SET enable_mergejoin = off;
      SET jit = off;
      SET statement_timeout = '20s';
      """
          .formatted(
              Kind.ENUM.types.get(0),
              Kind.STRUCT.types.get(0).substring("struct".length()),
              Kind.MAP.values.stream().map(Kind::quoted).collect(joining(", ")));

  private final String name = "referee_" + UUID.randomUUID().toString().replace('-', '_');
  private final Reference database;

  public Referee() throws SQLException {
    assumeServer();
    administer("CREATE DATABASE " + name);
    database = connect(name);
    database.execute(SETUP);
    for (String type : List.of("uuid", "bytea", "jsonb", "pair")) {
      for (String function : List.of("min", "max")) {
        database.execute(
            "CREATE AGGREGATE %1$s(%2$s) (SFUNC = %1$s_step, STYPE = %2$s)"
                .formatted(function, type));
      }
    }
  }

  static void assumeServer() {
    String reason = "no PostgreSQL server; run the tests through .ci/with-postgres";
    checkState(SERVER != null || !"true".equals(System.getenv("CI")), reason);
    assumeTrue(SERVER != null, reason);
  }

  private static Reference connect(String database) throws SQLException {
    return new Reference(
        DriverManager.getConnection(
            "jdbc:postgresql://" + SERVER + "/" + database,
            "shardplan",
            System.getenv("SHARDPLAN_TEST_PASSWORD")));
  }

  private static void administer(String command) throws SQLException {
    try (Reference server = connect("postgres")) {
      server.execute(command);
    }
  }

  public Reference database() {
    return database;
  }

  /** Puts these tables in place of an earlier batch's. */
  void load(Trial.Batch batch) throws SQLException {
    database.execute("DISCARD TEMP;" + restate(batch.script()));
  }

  /** The right rows, but no more than one past {@link #MOST_ROWS}. */
  List<List<Object>> answer(Trial trial) throws SQLException {
    return database.firstRows(
        restate(trial.sql()),
        MOST_ROWS + 1,
        (result, column) -> {
          String text = result.getString(column);
          return text == null ? null : trial.columns().get(column - 1).kind().type.fromText(text);
        });
  }

  /** A comment that only the referee reads. */
  private static String aside(String sql) {
    return "/*referee " + sql + "*/";
  }

  /**
   * PostgreSQL refuses a full join that equates nothing of one input with the other. This gives the
   * condition such an equality, which is always 0 = 0.
   */
  static String fullJoinCondition(String condition, Value left, Value right) {
    return aside("num_nulls(%s) / 2 = num_nulls(%s) / 2 AND".formatted(left.sql(), right.sql()))
        + " ("
        + condition
        + ")";
  }

  /**
   * Keeps filters out of a subquery. There PostgreSQL would divide before the zeros are gone, and
   * tell equal values of one window partition apart.
   */
  static String fenced(String query) {
    return aside("SELECT * FROM (") + query + aside(") AS fenced OFFSET 0");
  }

  /**
   * The text after SELECT, kept apart from its DISTINCT and ORDER BY. Those would take a key that a
   * filter fixes for a constant, though a grouping set makes it NULL.
   */
  static String groupingSetsApart(String select) {
    return aside("* FROM (SELECT ") + select + aside(" OFFSET 0) AS sets");
  }

  /** The operand of IS NULL. To PostgreSQL a struct of NULLs is NULL, and here it is not. */
  static String nullTested(Value value) {
    return value.kind() == Kind.STRUCT
        ? aside("CAST(") + value.sql() + aside(" AS text)")
        : value.sql();
  }

  /** A text that takes the type of what it meets, which in PostgreSQL a struct's cannot. */
  static String untyped(String value, Kind kind) {
    return Kind.quoted(value) + (kind == Kind.STRUCT ? aside("::pair") : "");
  }

  /** The argument of a function of any type, which in PostgreSQL cannot be a bare text. */
  static Value typed(Value value) {
    return value.sql().startsWith("'") ? value.followedBy(aside("::text")) : value;
  }

  /** A text that PostgreSQL does not compute ahead of the rows, even if it is a constant. */
  static String unfolded(String text) {
    return text + aside("|| left(current_user, 0)");
  }

  static String restate(String sql) {
    return ASIDE
        .matcher(sql)
        .replaceAll("$1")
        .replace(Kind.ENUM.types.get(0), "status")
        .replace(Kind.STRUCT.types.get(0), "pair")
        .replace(Kind.MAP.types.get(0), "dictionary")
        .replace(UNSORTED_MAP, "{a=1,b=2}");
  }

  @Override
  public void close() throws SQLException {
    database.close();
    administer("DROP DATABASE " + name + " WITH (FORCE)");
  }
}
