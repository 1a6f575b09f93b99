package dev.shardplan.jdbc;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.sql.writer.Dialect;
import dev.shardplan.sql.writer.SqlText;
import dev.shardplan.sql.writer.SqlWriter;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.lifecycle.AfterContainer;

/**
 * On random values, the operators of arrays, documents, bits and networks give what PostgreSQL's
 * do, and so does the SQL that is written for them.
 */
class OperatorsAgainstPostgresTest {
  private static final String FAILS = "fails";

  /** Each our function, PostgreSQL's spelling if it is no infix, and the arguments' types. */
  private static final List<String> ON_ARRAYS =
      List.of(
          "@> | | integer[], integer[]",
          "<@ | | decimal[], decimal[]",
          "&& | | text[], text[]",
          "|| | | integer[], decimal[]",
          "|| | | integer[], integer",
          "|| | | decimal, integer[]",
          "|| | | text[], text[]",
          "array | ARRAY[%s, %s] | integer, decimal",
          "subscript | (%s)[%s] | text[], integer",
          "slice | (%s)[%s:%s] | text[], integer, integer",
          "cardinality | | text[]",
          "array_length | | text[], integer",
          "array_lower | | text[], integer",
          "array_position | | decimal[], decimal",
          "array_positions | | integer[], integer",
          "array_remove | | text[], text",
          "array_replace | | integer[], integer, integer",
          "array_to_string | | decimal[], text",
          "array_to_string | | text[], text, text",
          "string_to_array | | text, text",
          "string_to_array | | text, text, text",
          "compare_any | %2$s = ANY (%3$s) | '=', integer, decimal[]",
          "compare_all | %2$s <> ALL (%3$s) | '<>', text, text[]",
          "compare_any | %2$s < ANY (%3$s) | '<', text, text[]",
          "compare_all | %2$s >= ALL (%3$s) | '>=', integer, integer[]",
          "compare_any | %2$s LIKE ANY (%3$s) | 'like', text, text[]",
          "compare_all | %2$s ILIKE ALL (%3$s) | 'ilike', text, text[]");

  private static final List<String> ON_DOCUMENTS =
      List.of(
          "-> | | jsonb, text",
          "-> | | jsonb, integer",
          "->> | | jsonb, text",
          "->> | | jsonb, integer",
          "#> | | jsonb, text[]",
          "#>> | | jsonb, text[]",
          "-> | | json, text",
          "-> | | json, integer",
          "->> | | json, text",
          "->> | | json, integer",
          "#> | | json, text[]",
          "#>> | | json, text[]",
          "@> | | jsonb, jsonb",
          "<@ | | jsonb, jsonb",
          "? | | jsonb, text",
          "?| | | jsonb, text[]",
          "?& | | jsonb, text[]",
          "|| | | jsonb, jsonb",
          "- | | jsonb, text",
          "- | | jsonb, integer",
          "- | | jsonb, text[]",
          "#- | | jsonb, text[]",
          "subscript | (%s)[%s] | jsonb, text",
          "subscript | (%s)[%s] | jsonb, integer",
          "jsonb_set | | jsonb, text[], jsonb",
          "jsonb_set | | jsonb, text[], jsonb, boolean",
          "jsonb_strip_nulls | | jsonb",
          "jsonb_typeof | | jsonb",
          "json_typeof | | json",
          "jsonb_array_length | | jsonb",
          "json_array_length | | json",
          "jsonb_extract_path | | jsonb, text, text",
          "json_extract_path_text | | json, text",
          "to_json | | text[]",
          "to_jsonb | | json",
          "json_build_array | | jsonb, json, decimal, text",
          "json_build_object | | text, decimal[], integer, json",
          "jsonb_build_object | | text, boolean, text, json");

  private static final List<String> ON_OTHERS =
      List.of(
          "& | | bigint, integer",
          "| | | smallint, integer",
          "# | | smallint, smallint",
          "~ | ~ %s | smallint",
          "<< | | smallint, integer",
          "<< | | integer, integer",
          ">> | | bigint, integer",
          ">> | | smallint, integer",
          "<< | | inet, inet",
          "<<= | | inet, inet",
          ">> | | inet, inet",
          ">>= | | inet, inet",
          "&& | | inet, inet",
          "^@ | | text, text",
          "@ | @ %s | decimal",
          "|/ | |/ %s | integer",
          "+ | + %s | decimal",
          "overlaps | (%s, %s) OVERLAPS (%s, %s) | date, date, date, date",
          "overlaps | (%s, %s) OVERLAPS (%s, %s) | date, interval, date, date",
          "overlay | overlay(%s PLACING %s FROM %s FOR %s) | text, text, integer, integer");

  private static Connection postgres;

  /** A call, and the text of each argument. */
  record Case(
      String function, String spelling, List<String> types, List<Optional<String>> values) {}

  private static Connection postgres() throws SQLException {
    if (postgres == null) {
      postgres = Servers.connect(Servers.postgresUrl("postgres"));
    }
    return postgres;
  }

  @AfterContainer
  static void close() throws SQLException {
    if (postgres != null) {
      postgres.close();
    }
  }

  @Property(tries = 3000, seed = "1")
  void arrays(@ForAll("onArrays") Case call) throws SQLException {
    check(call);
  }

  @Property(tries = 6000, seed = "2")
  void documents(@ForAll("onDocuments") Case call) throws SQLException {
    check(call);
  }

  @Property(tries = 2000, seed = "3")
  void others(@ForAll("onOthers") Case call) throws SQLException {
    check(call);
  }

  @Provide
  Arbitrary<Case> onArrays() {
    return cases(ON_ARRAYS);
  }

  @Provide
  Arbitrary<Case> onDocuments() {
    return cases(ON_DOCUMENTS);
  }

  @Provide
  Arbitrary<Case> onOthers() {
    return cases(ON_OTHERS);
  }

  private static Arbitrary<Case> cases(List<String> lines) {
    return Arbitraries.of(lines)
        .flatMap(
            line -> {
              List<String> parts =
                  Splitter.onPattern("(?<= )\\|(?= )").trimResults().splitToList(line);
              List<String> types = Splitter.on(", ").splitToList(parts.get(2));
              return Combinators.combine(mapAll(types, type -> values(type).optional(0.92)))
                  .as(values -> new Case(parts.get(0), parts.get(1), types, values));
            });
  }

  private static Arbitrary<String> values(String type) {
    if (type.endsWith("[]")) {
      return values(type.replace("[]", ""))
          .map(item -> '"' + item + '"')
          .injectNull(0.1)
          .list()
          .ofMaxSize(3)
          .map(items -> "{" + String.join(",", items) + "}");
    }
    return switch (type) {
      case "integer" -> Arbitraries.of("0", "1", "2", "3", "-1", "-2", "-4", "15", "33");
      case "smallint" -> Arbitraries.of("0", "5", "-1", "32767", "-32768");
      case "bigint" -> Arbitraries.of("6", "-7", "9223372036854775807");
      case "decimal" -> Arbitraries.of("1", "1.0", "2.50", "-1", "0");
      case "text" ->
          Arbitraries.of("a", "b", "A", "", "0", "1", "-1", "-5", "a,b,", ",", "a%", "é😀");
      case "boolean" -> Arbitraries.of("true", "false");
      case "date" -> Arbitraries.of("2024-01-01", "2024-01-02", "2024-01-03", "2024-02-01");
      case "interval" -> Arbitraries.of("1 day", "-1 day", "1 mon", "0");
      case "inet" ->
          Arbitraries.of(
              "10.0.0.0/8",
              "10.1.2.3",
              "10.1.2.3/8",
              "10.1.0.0/16",
              "11.0.0.0/8",
              "0.0.0.0/0",
              "::1",
              "::/0");
      case "json", "jsonb" -> documents(2);
      default -> Arbitraries.just("");
    };
  }

  private static Arbitrary<String> documents(int depth) {
    Arbitrary<String> scalars =
        Arbitraries.of("1", "1.0", "1e2", "\"a\"", "\"b\"", "\"\\u00e9\\n\"", "null", "true");
    if (depth == 0) {
      return scalars;
    }
    Arbitrary<String> inner = documents(depth - 1);
    Arbitrary<String> members =
        Combinators.combine(Arbitraries.of("a", "b", "0"), inner)
            .as((key, value) -> '"' + key + "\":  " + value);
    return Arbitraries.oneOf(
        scalars,
        inner.list().ofMaxSize(3).map(items -> "[" + String.join(" ,", items) + "]"),
        members.list().ofMaxSize(3).map(all -> "{" + String.join(",", all) + " }"));
  }

  private static void check(Case call) throws SQLException {

    List<Expression> arguments = new ArrayList<>();
    List<String> written = new ArrayList<>();
    Map<Column, SqlText> columns = new LinkedHashMap<>();
    Object[] row = new Object[call.types.size()];
    for (String name : call.types) {
      Optional<String> text = call.values.get(arguments.size());
      written.add(
          "CAST(" + text.map(value -> "'" + value + "'").orElse("NULL") + " AS " + name + ")");
      if (name.startsWith("'")) {
        arguments.add(Literal.of(name.replace("'", "")));
      } else {
        Column column = new Column("argument", Type.parse(name));
        row[arguments.size()] = text.map(column.type()::fromText).orElse(null);
        columns.put(column, new SqlText(Iterables.getLast(written), ImmutableList.of()));
        arguments.add(column);
      }
    }
    Functions.Resolved resolved = Functions.standard().resolve(call.function, arguments);
    Call ours = new Call((ScalarFunction) resolved.function(), resolved.arguments());
    String expected =
        theirs(new SqlText(spelt(call, written).replace("?", "??"), ImmutableList.of()));

    assertThat(evaluate(ours, arguments, row)).isEqualTo(expected);
    assertThat(ours.canFail() || !expected.equals(FAILS)).as("it says that it can fail").isTrue();
    Optional<SqlText> pushed = new SqlWriter(Dialect.POSTGRESQL).expression(ours, columns::get);
    if (pushed.isPresent()) {
      assertThat(theirs(pushed.get())).as(pushed.get().text()).isEqualTo(expected);
    }
  }

  private static String spelt(Case call, List<String> arguments) {
    if (!call.spelling.isEmpty()) {
      return call.spelling.formatted(arguments.toArray());
    }
    return Character.isLetter(call.function.charAt(0))
        ? call.function + "(" + String.join(", ", arguments) + ")"
        : String.join(" " + call.function + " ", arguments);
  }

  private static String evaluate(Call call, List<Expression> arguments, Object[] row) {
    try {
      Object value = Evaluator.of(call, arguments::indexOf).evaluate(row);
      return value == null ? "is NULL" : call.type().toText(value);
    } catch (EvaluationException e) {
      return FAILS;
    }
  }

  private static String theirs(SqlText value) throws SQLException {
    try (PreparedStatement statement =
            Queries.prepare(
                postgres(), SqlText.of("SELECT coalesce(CAST((%s) AS text), 'is NULL')", value));
        ResultSet result = statement.executeQuery()) {
      result.next();
      return result.getString(1);
    } catch (SQLException e) {
      if (!e.getSQLState().startsWith("22")) {
        throw e;
      }
      return FAILS;
    }
  }
}
