package dev.shardplan.query.json;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.graph.Traverser;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.UnknownNameException;
import dev.shardplan.algebra.builder.Operand;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.json.JsonInput;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A query's parameters. Each is a constant or a list of constants, and is never read as anything
 * else.
 */
final class Parameters {
  private record Value(List<Literal> items, boolean isList) {}

  private final Map<String, Value> values = new LinkedHashMap<>();

  Parameters(JsonInput document, Map<String, ? extends @Nullable Object> given) {
    document
        .optional("params")
        .map(JsonInput::fields)
        .orElse(ImmutableMap.of())
        .forEach(
            (name, json) ->
                values.put(
                    name,
                    new Value(mapAll(json.items(), Parameters::constant), json.node().isArray())));
    // A misspelt name would leave the query's own value in force.
    Set<String> known = namesIn(document.node());
    for (String name : given.keySet()) {
      if (!known.contains(name)) {
        throw new UnknownNameException("parameter", name, known);
      }
    }
    given.forEach(
        (name, value) ->
            values.put(
                name,
                value instanceof Collection<?> items
                    ? new Value(mapAll(items, item -> constant(name, item)), true)
                    : new Value(List.of(constant(name, value)), false)));
  }

  /** Those that the query reads, or has a value for. */
  static ImmutableSet<String> namesIn(JsonNode document) {
    ImmutableSet.Builder<String> names =
        ImmutableSet.<String>builder().addAll(document.path("params").fieldNames());
    for (JsonNode node : Traverser.<JsonNode>forTree(parent -> parent).breadthFirst(document)) {
      if (node.path("param").isTextual()) {
        names.add(node.get("param").textValue());
      }
    }
    return names.build();
  }

  /** A bare JSON value. */
  static Literal constant(JsonInput json) {
    if (!json.node().isValueNode()) {
      throw json.expected("text, a number, true, false or null");
    }
    return json.literal();
  }

  private static Literal constant(String name, @Nullable Object value) {
    if (value instanceof Map
        || value instanceof Collection
        || value instanceof JsonNode
        || value instanceof Operand) {
      throw new InvalidQueryException(
          "the parameter \"" + name + "\" must be a value or a list of values");
    }
    return Literal.of(value);
  }

  /** The value of {@code {param: name}}. */
  Term one(JsonInput reference) {
    return isOpen(reference) ? open(reference) : Terms.of(get(reference, false).get(0));
  }

  /** The test whether a value is among those of {@code {param: name}}. */
  UnaryOperator<Term> among(JsonInput reference) {
    if (isOpen(reference)) {
      return value -> value.inArray(open(reference));
    }
    List<Literal> items = get(reference, true);
    return value -> value.in(items);
  }

  /** A limit or an offset. */
  Term count(JsonInput json) {
    if (!json.has("param")) {
      return Terms.of(json.count());
    }
    if (!isOpen(json) && !(get(json, false).get(0).value() instanceof Long count && count >= 0)) {
      throw json.error("expected a parameter that is a whole number and not negative");
    }
    return one(json);
  }

  /** One with no value stays in the plan, which is then generic. */
  private boolean isOpen(JsonInput reference) {
    return !values.containsKey(reference.allowing("param").get("param").name());
  }

  private static Term open(JsonInput reference) {
    return Terms.parameter(reference.get("param").name());
  }

  private List<Literal> get(JsonInput reference, boolean isList) {
    JsonInput name = reference.allowing("param").get("param");
    Value value = requireNonNull(values.get(name.name()));
    if (value.isList != isList) {
      throw name.error(
          "expected a parameter that is "
              + (isList ? "a list" : "one value")
              + ", but \""
              + name.text()
              + "\" is not");
    }
    return value.items;
  }
}
