package dev.shardplan.algebra.json;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.fasterxml.jackson.databind.JsonNode;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.builder.Invocation;
import dev.shardplan.algebra.builder.Order;
import dev.shardplan.algebra.builder.Over;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.expression.Cast;
import dev.shardplan.algebra.expression.Coalesce;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Frame;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.internal.Effort;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.function.Function;

/** Reads what {@link ExpressionWriter} writes, and the shorthands that people write, as terms. */
final class TermReader {
  private static final List<String> TYPES =
      concat(
          mapAll(EnumSet.allOf(Comparison.Comparator.class), Names::of),
          List.of(
              "attribute",
              "literal",
              "parameter",
              "and",
              "or",
              "not",
              "is-null",
              "in",
              "between",
              "like",
              "case",
              "coalesce",
              "cast",
              "call",
              "exists",
              "scalar"));

  private final Effort effort = Effort.current();
  private final Function<String, Term> columns;
  private final Function<JsonInput, Terms.Subquery> subqueries;

  TermReader(Function<String, Term> columns, Function<JsonInput, Terms.Subquery> subqueries) {
    this.columns = columns;
    this.subqueries = subqueries;
  }

  Term read(JsonInput json) {
    JsonNode node = json.node();
    try {
      effort.enterTerm();
      try {
        return (node.isTextual()
                ? columns.apply(json.text())
                : node.isValueNode() ? Terms.of(literal(json)) : compound(json))
            .at(json::path);
      } finally {
        effort.leaveTerm();
      }
    } catch (InvalidInputException | EvaluationException e) {
      throw json.located(e);
    }
  }

  List<Term> readAll(List<JsonInput> items) {
    List<Term> terms = new ArrayList<>(items.size());
    for (JsonInput item : items) {
      terms.add(read(item));
    }
    return terms;
  }

  /** A condition or a list of conditions that must all hold; TRUE if the field is absent. */
  Term condition(JsonInput owner, String field) {
    return Terms.and(readAll(owner.list(field)));
  }

  /** A limit or an offset: a number, an expression of parameters or, if it is absent, NULL. */
  Term count(JsonInput owner, String field) {
    return owner
        .optional(field)
        .map(count -> count.node().isObject() ? read(count) : Terms.of(count.count()))
        .orElse(Terms.of(null));
  }

  List<Order> order(List<JsonInput> keys) {
    return mapAll(
        keys,
        key -> {
          if (!key.has("expression") || key.has("type")) {
            return read(key).ascending();
          }
          boolean descending =
              key.allowing("expression", "descending", "nullsFirst").flag("descending", false);
          return new Order(
              read(key.get("expression")), descending, key.flag("nullsFirst", descending));
        });
  }

  Invocation invocation(JsonInput json) {
    json.allowing("type", "function", "argument", "distinct", "filter", "order", "over");
    return new Invocation(
        json.get("function").name(),
        readAll(json.list("argument")),
        json.flag("distinct", false),
        json.has("filter") ? condition(json, "filter") : null,
        order(json.list("order")),
        json.optional("over").map(this::over).orElse(null));
  }

  private Over over(JsonInput json) {
    json.allowing("partition", "order", "frame");
    return new Over(
        readAll(json.list("partition")),
        order(json.list("order")),
        json.optional("frame").map(TermReader::frame).orElse(Frame.DEFAULT));
  }

  private static Frame frame(JsonInput json) {
    json.allowing("unit", "start", "end", "exclude");
    return json.locating(
        () ->
            new Frame(
                json.get("unit").choice("frame unit", Frame.Unit.class),
                bound(json.get("start")),
                bound(json.get("end")),
                json.optional("exclude")
                    .map(rows -> rows.choice("exclusion", Frame.Exclusion.class))
                    .orElse(Frame.Exclusion.NO_OTHERS)));
  }

  private static Frame.Bound bound(JsonInput json) {
    json.allowing("type", "offset");
    return new Frame.Bound(
        json.get("type").choice("frame bound", Frame.Direction.class),
        json.optional("offset").map(offset -> literal(offset).value()).orElse(null));
  }

  /** A bare JSON value, or a {@code literal} object that may name a type. */
  static Literal literal(JsonInput json) {
    JsonInput value =
        json.node().isObject() ? json.allowing("type", "value", "as").get("value") : json;
    JsonNode node = value.node();
    Type natural =
        node.isNull()
            ? Type.NULL
            : node.isBoolean()
                ? Type.BOOLEAN
                : node.isInt()
                    ? Type.INTEGER
                    : node.isLong() ? Type.BIGINT : node.isNumber() ? Type.DECIMAL : Type.VARCHAR;
    Type type = json.optional("as").map(JsonInput::type).orElse(natural);
    Object read = value.value(type);
    return json.has("as") ? new Literal(read, type) : Literal.of(read);
  }

  private Term compound(JsonInput json) {
    String type = Names.fold(json.get("type").text());
    return switch (type) {
      case "attribute" ->
          Terms.column(
              json.allowing("type", "table", "name")
                  .optional("table")
                  .map(JsonInput::text)
                  .orElse(null),
              json.get("name").text());
      case "literal" -> Terms.of(literal(json));
      case "parameter" -> {
        Term parameter = Terms.parameter(json.allowing("type", "name", "as").get("name").name());
        yield json.optional("as").map(as -> parameter.cast(as.type())).orElse(parameter);
      }
      case "and" -> Terms.and(operands(json));
      case "or" -> Terms.or(operands(json));
      case "coalesce" -> Terms.coalesce(operands(json).toArray());
      case "not" ->
          Terms.not(
              read(
                  json.allowing("type", "base", "expression")
                      .get(json.has("base") && !json.has("expression") ? "base" : "expression")));
      case "is-null" -> base(json).isNull();
      case "in" -> in(base(json, "head", "relation"), json);
      case "between" ->
          base(json, "low", "high").between(read(json.get("low")), read(json.get("high")));
      case "like" -> base(json, "head").like(read(json.get("head")));
      case "cast" -> base(json, "as").cast(json.get("as").type()).map(TermReader::unwrapped);
      case "case" -> caseWhen(json.allowing("type", "branch", "else"));
      case "call" -> invocation(json).term();
      case "exists" ->
          Terms.exists(subqueries.apply(json.allowing("type", "relation").get("relation")));
      case "scalar" ->
          Terms.scalar(subqueries.apply(json.allowing("type", "relation").get("relation")));
      default -> comparison(json, type);
    };
  }

  /** Takes off the COALESCE that kept the cast of a text from being done on reading. */
  private static Expression unwrapped(Expression value) {
    return value instanceof Cast cast
            && cast.operand() instanceof Coalesce wrapper
            && wrapper.operands().size() == 1
        ? new Cast(wrapper.operands().get(0), cast.type())
        : value;
  }

  private Term in(Term value, JsonInput json) {
    if (json.has("head") == json.has("relation")) {
      throw json.error("an \"in\" needs either a list in \"head\" or a \"relation\"");
    }
    return json.has("head")
        ? value.in(readAll(json.list("head")))
        : value.in(subqueries.apply(json.get("relation")));
  }

  private Term comparison(JsonInput json, String type) {
    if (!TYPES.contains(type)) {
      throw json.get("type").error(Names.unknown("expression type", type, TYPES));
    }
    Comparison.Comparator comparator =
        json.get("type").choice("comparison", Comparison.Comparator.class);
    json.optional("operation")
        .ifPresent(
            operation -> {
              if (!operation.text().equalsIgnoreCase(type)
                  && !operation.text().equals(comparator.symbol())) {
                throw operation.error("the operation contradicts the type \"" + type + "\"");
              }
            });
    return base(json, "head", "operation").compare(comparator, read(json.get("head")));
  }

  private Term caseWhen(JsonInput json) {
    List<JsonInput> branches =
        mapAll(json.get("branch").items(), branch -> branch.allowing("when", "then"));
    if (branches.isEmpty()) {
      throw json.error("a case needs a branch");
    }
    return Terms.when(
        mapAll(branches, branch -> read(branch.get("when"))),
        mapAll(branches, branch -> read(branch.get("then"))),
        json.optional("else").map(this::read).orElse(Terms.of(null)));
  }

  private List<Term> operands(JsonInput json) {
    return readAll(json.allowing("type", "expression").get("expression").items());
  }

  private Term base(JsonInput json, String... otherFields) {
    return read(
        json.allowing(concat(List.of("type", "base"), List.of(otherFields)).toArray(new String[0]))
            .get("base"));
  }
}
