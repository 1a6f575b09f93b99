package dev.shardplan.query.json;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableMap;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.builder.Invocation;
import dev.shardplan.algebra.builder.Order;
import dev.shardplan.algebra.builder.Over;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.expression.Frame;
import dev.shardplan.algebra.json.JsonInput;
import java.math.BigDecimal;
import java.util.EnumSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the expressions of one query. Text is a column or a path; an object's one operator is a
 * field's name.
 */
final class ExpressionReader {
  private static final List<String> CALL_CLAUSES = List.of("distinct", "filter", "orderBy", "over");
  private static final List<String> CLAUSES = concat(CALL_CLAUSES, List.of("as", "else"));

  private enum Nulls {
    FIRST,
    LAST
  }

  private final QueryReader queries;
  private final Paths paths;

  ExpressionReader(QueryReader queries, Paths paths) {
    this.queries = queries;
    this.paths = paths;
  }

  ConditionReader conditions() {
    return new ConditionReader(this, ImmutableMap.of());
  }

  Parameters parameters() {
    return queries.parameters();
  }

  Terms.Subquery subquery(JsonInput json) {
    return queries.query(json, paths);
  }

  Term read(JsonInput json) {
    return json.node().isTextual() ? column(json.name(), json) : value(json);
  }

  /** As {@link #read}, but text is a constant. */
  Term value(JsonInput json) {
    if (json.node().isArray()) {
      throw json.expected("a value or an expression");
    }
    return json.locating(() -> json.node().isObject() ? compound(json) : Terms.of(json.literal()))
        .at(json::path);
  }

  Term column(String path, JsonInput place) {
    return Terms.column(tableOf(path, place), path.substring(path.lastIndexOf('.') + 1))
        .at(place::path);
  }

  /** A column of a select list, where {@code *} may stand for many. */
  Term columns(JsonInput json) {
    return json.text().equals("*") || json.text().endsWith(".*")
        ? Terms.allColumns(tableOf(json.text(), json)).at(json::path)
        : read(json);
  }

  private @Nullable String tableOf(String path, JsonInput place) {
    int dot = path.lastIndexOf('.');
    return dot < 0 ? null : place.locating(() -> paths.follow(path.substring(0, dot)));
  }

  List<Order> order(JsonInput owner) {
    return mapAll(
        owner.list("orderBy"),
        key -> {
          if (!key.has("asc") && !key.has("desc")) {
            return sortValue(key).ascending();
          }
          String direction = key.has("asc") ? "asc" : "desc";
          Term value = sortValue(key.allowing(direction, "nulls").get(direction));
          Order usual = key.has("asc") ? value.ascending() : value.descending();
          return key.optional("nulls")
              .map(
                  nulls ->
                      nulls.choice("place for nulls", Nulls.class) == Nulls.FIRST
                          ? usual.withNullsFirst()
                          : usual.withNullsLast())
              .orElse(usual);
        });
  }

  /** A number would be a constant, though its writer means a position. */
  private Term sortValue(JsonInput json) {
    if (!json.node().isTextual() && !json.node().isObject()) {
      throw json.expected("a column or an expression");
    }
    return read(json);
  }

  private Term compound(JsonInput json) {
    List<String> operators = keepIf(json.fields().keySet(), name -> !CLAUSES.contains(name));
    if (operators.size() != 1 || operators.get(0).isEmpty()) {
      throw json.error("expected exactly one operator or function, but found " + operators);
    }
    String operator = operators.get(0);
    JsonInput operand = json.get(operator);
    switch (operator) {
      case "value", "cast" -> json.allowing(operator, "as");
      case "case" -> json.allowing(operator, "else");
      case "column", "param", "query", "test", "coalesce" -> json.allowing(operator);
      default -> json.allowing(concat(List.of(operator), CALL_CLAUSES).toArray(new String[0]));
    }
    return switch (operator) {
      case "value" -> Terms.of(json.has("as") ? json.literal() : Parameters.constant(operand));
      case "cast" -> read(operand).cast(json.get("as").type());
      case "case" -> caseWhen(json);
      case "column" -> column(operand.name(), operand);
      case "param" -> parameters().one(json);
      case "query" -> Terms.scalar(subquery(operand));
      case "test" -> conditions().read(operand);
      case "coalesce" -> Terms.coalesce(mapAll(operand.items(), this::read).toArray());
      default -> call(operator, json);
    };
  }

  private Term caseWhen(JsonInput json) {
    List<JsonInput> branches =
        mapAll(json.get("case").items(), branch -> branch.allowing("when", "then"));
    if (branches.isEmpty()) {
      throw json.get("case").error("expected at least one branch");
    }
    return Terms.when(
        mapAll(branches, branch -> conditions().read(branch.get("when"))),
        mapAll(branches, branch -> read(branch.get("then"))),
        json.optional("else").map(this::read).orElse(Terms.of(null)));
  }

  private Term call(String function, JsonInput json) {
    JsonInput operand = json.get(function);
    boolean countsRows =
        function.equalsIgnoreCase("count") && "*".equals(operand.node().textValue());
    return new Invocation(
            function,
            countsRows ? List.of() : mapAll(operand.items(), this::read),
            json.flag("distinct", false),
            json.optional("filter").map(conditions()::read).orElse(null),
            order(json),
            json.optional("over").map(this::window).orElse(null))
        .term();
  }

  private Over window(JsonInput json) {
    json.allowing("partitionBy", "orderBy", "rows", "range", "groups");
    List<Frame.Unit> units =
        keepIf(EnumSet.allOf(Frame.Unit.class), unit -> json.has(Names.of(unit)));
    if (units.size() > 1) {
      throw json.error("expected at most one of \"rows\", \"range\" and \"groups\"");
    }
    return new Over(
        mapAll(json.list("partitionBy"), this::read),
        order(json),
        units.isEmpty() ? Frame.DEFAULT : frame(units.get(0), json.get(Names.of(units.get(0)))));
  }

  private static Frame frame(Frame.Unit unit, JsonInput json) {
    List<JsonInput> ends = json.items();
    if (ends.size() != 2) {
      throw json.error("expected two offsets from the current row, as in [-2, 0]");
    }
    return json.locating(
        () ->
            new Frame(
                unit,
                bound(ends.get(0), Frame.Bound.UNBOUNDED_PRECEDING),
                bound(ends.get(1), Frame.Bound.UNBOUNDED_FOLLOWING)));
  }

  private static Frame.Bound bound(JsonInput json, Frame.Bound unbounded) {
    JsonNode offset = json.node();
    if (offset.isNull()) {
      return unbounded;
    }
    if (!offset.isNumber()) {
      throw json.expected("a number, or null for no bound");
    }
    int sign = offset.decimalValue().signum();
    BigDecimal distance = offset.decimalValue().abs();
    return sign == 0
        ? Frame.Bound.CURRENT_ROW
        : new Frame.Bound(
            sign < 0 ? Frame.Direction.PRECEDING : Frame.Direction.FOLLOWING,
            offset.isIntegralNumber() ? distance.toBigInteger() : distance);
  }
}
