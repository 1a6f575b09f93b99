package dev.shardplan.query.json;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.json.JsonInput;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * Reads conditions. A field's name says what is tested, and its value how; text on that side is
 * always a constant.
 */
final class ConditionReader {
  private static final List<String> TESTS =
      List.of(
          "eq",
          "ne",
          "lt",
          "lte",
          "gt",
          "gte",
          "distinctFrom",
          "in",
          "notIn",
          "between",
          "like",
          "isNull");

  private final ExpressionReader expressions;
  private final Map<String, Term> aliases;

  /** The aliases are the select items that can be tested by name. */
  ConditionReader(ExpressionReader expressions, Map<String, Term> aliases) {
    this.expressions = expressions;
    this.aliases = aliases;
  }

  /** All fields of an object, and all items of a list, must hold. */
  Term read(JsonInput json) {
    if (json.node().isArray()) {
      return Terms.and(mapAll(json.items(), this::read));
    }
    if (!json.node().isObject()) {
      throw json.expected("a condition, as in {\"id\": 1}");
    }
    if (json.node().has("expression")) {
      return tests(expressions.read(json.get("expression")), json, List.of("expression"));
    }
    return Terms.and(
        mapAll(
            json.fields().entrySet(),
            field -> field(field.getKey(), field.getValue()).at(field.getValue()::path)));
  }

  private Term field(String name, JsonInput json) {
    return switch (name) {
      case "and" -> read(json);
      case "or" -> {
        if (!json.node().isArray()) {
          throw json.expected("a list of conditions");
        }
        yield Terms.or(mapAll(json.items(), this::read));
      }
      case "not" -> Terms.not(read(json));
      case "exists" -> Terms.exists(expressions.subquery(json));
      default -> {
        Term alias = aliases.get(Names.fold(name));
        Term tested = alias != null ? alias : expressions.column(name, json);
        boolean isValue =
            !json.node().isContainerNode()
                || json.has("column")
                || json.has("param")
                || json.has("value");
        yield isValue
            ? test("eq", json).apply(tested)
            : json.node().isArray() ? in(json).apply(tested) : tests(tested, json, List.of());
      }
    };
  }

  private Term tests(Term tested, JsonInput json, List<String> otherFields) {
    List<String> given =
        keepIf(
            json.allowing(concat(TESTS, otherFields).toArray(new String[0])).fields().keySet(),
            TESTS::contains);
    if (given.isEmpty()) {
      throw json.error("expected at least one of " + TESTS);
    }
    // The operands are read now and not when the term is resolved, since they may follow paths.
    List<UnaryOperator<Term>> tests =
        mapAll(
            given,
            name -> {
              JsonInput operand = json.get(name);
              UnaryOperator<Term> test = test(name, operand);
              return value -> test.apply(value).at(operand::path);
            });
    return tests.size() == 1
        ? tests.get(0).apply(tested)
        : tested.once(value -> Terms.and(mapAll(tests, test -> test.apply(value))));
  }

  private UnaryOperator<Term> test(String name, JsonInput json) {
    return switch (name) {
      case "eq" -> json.node().isNull() ? Term::isNull : comparison(Comparison.Comparator.EQ, json);
      case "ne" ->
          json.node().isNull() ? Term::isNotNull : comparison(Comparison.Comparator.NEQ, json);
      case "distinctFrom" -> comparison(Comparison.Comparator.DISTINCT, json);
      case "in" -> in(json);
      case "notIn" -> in(json).andThen(Terms::not)::apply;
      case "like" -> {
        Term pattern = expressions.value(json);
        yield value -> value.like(pattern);
      }
      case "between" -> {
        List<Term> ends = mapAll(json.items(), expressions::value);
        if (ends.size() != 2) {
          throw json.error("expected a list of the lowest and the highest value");
        }
        yield value -> value.between(ends.get(0), ends.get(1));
      }
      case "isNull" -> {
        if (!json.node().isBoolean()) {
          throw json.expected("true or false");
        }
        yield json.node().booleanValue() ? Term::isNull : Term::isNotNull;
      }
      default -> comparison(Comparison.Comparator.valueOf(name.toUpperCase(Locale.ROOT)), json);
    };
  }

  private UnaryOperator<Term> comparison(Comparison.Comparator comparator, JsonInput json) {
    Term other = expressions.value(json);
    return value -> value.compare(comparator, other);
  }

  private UnaryOperator<Term> in(JsonInput json) {
    if (json.has("query")) {
      Terms.Subquery rows = expressions.subquery(json.allowing("query").get("query"));
      return value -> value.in(rows);
    }
    if (!json.node().isArray() && !json.has("param")) {
      throw json.expected("a list, a parameter or a query");
    }
    if (json.has("param")) {
      return expressions.parameters().among(json);
    }
    List<?> items = mapAll(json.items(), expressions::value);
    return value -> value.in(items);
  }
}
