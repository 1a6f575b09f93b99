package dev.shardplan.substrait;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import com.google.protobuf.TextFormat;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.type.Values;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.optimizer.Optimizer;
import io.substrait.proto.Plan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Spells plans in protobuf's text form, as another producer might make them, and runs them. */
final class Plans {
  static final String I32 = "i32 {}";
  static final String I64 = "i64 {}";
  static final String BOOL = "bool {}";
  static final String TEXT = "string {}";

  static final Cluster CLUSTER =
      Cluster.parse(
          """
      {"machines": [{"name": "m", "count": 3}],
       "tables": [
        {"name": "l", "placement": {"type": "hash", "columns": ["k"]},
         "columns": [{"name": "k", "type": "integer"}, {"name": "s", "type": "char(4)"}],
         "source": {"type": "inline", "rows": [[1, "a"], [2, "a\\\\b"], [2, "cd"], [null, null]]}},
        {"name": "r", "columns": [{"name": "k", "type": "integer"}],
         "source": {"type": "inline", "rows": [[1], [3], [null]]}},
        {"name": "odd", "columns": [{"name": "id", "type": "opaque"}, {"name": "n", "type": "decimal"},
          {"name": "k", "type": "bigint"}, {"name": "at", "type": "timestamp"}],
         "source": {"type": "inline", "rows": [["x", 1.5, 7, "2024-01-31 10:20:30.5"]]}}]}
      """);

  /** The table {@code l}, whose fields are {@code k} and {@code s}. */
  static final String LEFT =
      "read { named_table { names: 'L' } base_schema { names: ['K', 'S'] struct { types { i32 {} } types { fixed_char { length: 4 } } } } }";

  static final String RIGHT =
      "read { named_table { names: 'r' } base_schema { names: 'k' struct { types { i32 {} } } } }";
  static final String ONE_ROW = "read { virtual_table { expressions {} } }";

  private static final Pattern FUNCTION = Pattern.compile("@(\\w+)");

  private Plans() {}

  static String field(int position) {
    return "selection { direct_reference { struct_field { field: "
        + position
        + " } } root_reference {} }";
  }

  static String outer(int position, int steps) {
    return field(position)
        .replace("root_reference {}", "outer_reference { steps_out: " + steps + " }");
  }

  static String integer(int value) {
    return "literal { i32: " + value + " }";
  }

  static String text(String value) {
    return "literal { string: '" + value + "' }";
  }

  static String none(String type) {
    return "literal { null { " + type + " } }";
  }

  static String decimal(int precision, int scale) {
    return "decimal { precision: %d scale: %d }".formatted(precision, scale);
  }

  static String cast(String value, String type) {
    return "cast { input { %s } type { %s } }".formatted(value, type);
  }

  static String option(String name, String... choices) {
    return "options { name: '%s' preference: ['%s'] }"
        .formatted(name, String.join("', '", choices));
  }

  static String word(String enumeration) {
    return "arguments { enum: '" + enumeration + "' }";
  }

  static String call(String function, String result, String... parts) {
    return "scalar_function { " + invocation(function, result, parts) + " }";
  }

  /** The parts are expressions, or whatever else a call has. */
  static String invocation(String function, String result, String... parts) {
    return Arrays.stream(parts)
        .map(
            part ->
                part.matches(
                        "(options|arguments|phase|invocation|sorts|\\w+_bound|bounds_type)\\b.*")
                    ? part
                    : "arguments { value { " + part + " } }")
        .collect(
            joining(
                " ", "function_reference: @" + function + " output_type { " + result + " } ", ""));
  }

  /** Just these values of the input, which has so many fields. */
  static String select(String input, int width, String... values) {
    return "project { input { %s } %s common { emit { output_mapping: %s } } }"
        .formatted(
            input,
            Arrays.stream(values)
                .map(value -> "expressions { " + value + " }")
                .collect(joining(" ")),
            IntStream.range(width, width + values.length).boxed().toList());
  }

  static String where(String input, String condition) {
    return "filter { input { %s } condition { %s } }".formatted(input, condition);
  }

  static String aggregate(String input, String invocation) {
    return "aggregate { input { %s } measures { measure { %s } } }".formatted(input, invocation);
  }

  /** A plan of a root and the relations after it, which declares each {@code @function} in them. */
  static Plan plan(String root, String... others) {
    List<String> functions = new ArrayList<>();
    String relations =
        FUNCTION
            .matcher(
                "relations { root { input { "
                    + root
                    + " } } }"
                    + Arrays.stream(others)
                        .map(other -> " relations { rel { " + other + " } }")
                        .collect(joining()))
            .replaceAll(
                name -> {
                  functions.add(name.group(1));
                  return String.valueOf(functions.size());
                });
    Plan.Builder plan = Plan.newBuilder();
    try {
      TextFormat.merge(relations, plan);
    } catch (TextFormat.ParseException e) {
      throw new IllegalArgumentException(relations, e);
    }
    functions.forEach(
        name ->
            plan.addExtensionsBuilder()
                .getExtensionFunctionBuilder()
                .setFunctionAnchor(plan.getExtensionsCount())
                .setName(name));
    return plan.build();
  }

  /** The rows, each as text with its values between bars. */
  static List<String> rows(String root, String... others) {
    return rows(Substrait.read(plan(root, others), CLUSTER));
  }

  static List<String> rows(LogicalPlan query) {
    return mapAll(
        EmbeddedExecutor.forCluster(CLUSTER)
            .run(Optimizer.forCluster(CLUSTER).optimize(query))
            .rows(),
        row ->
            row.stream()
                .map(value -> value == null ? "null" : Values.toText(value))
                .collect(joining("|")));
  }

  static String value(String expression) {
    return Iterables.getOnlyElement(rows(select(ONE_ROW, 0, expression)));
  }
}
