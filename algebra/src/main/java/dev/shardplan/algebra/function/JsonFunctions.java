package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.expression.Signature.Parameter.ANY;
import static dev.shardplan.algebra.function.Definitions.require;
import static dev.shardplan.algebra.function.Definitions.total;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.expression.Signature.Instance;
import dev.shardplan.algebra.type.JsonText;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The functions that json and jsonb have alike. A jsonb is built by reading the text of a json. */
final class JsonFunctions {
  private JsonFunctions() {}

  static List<ScalarFunction> all() {
    List<ScalarFunction> all =
        new ArrayList<>(
            extractors(
                Type.JSON,
                (json, step) -> orNull(JsonText.get(json.toString(), step)),
                (json, path) -> orNull(JsonText.at(json.toString(), path)),
                json -> JsonText.asText(json.toString())));
    all.add(
        total(
            "json_typeof",
            Signature.ofTypes(Type.VARCHAR, Type.JSON),
            in -> JsonText.typeOf(in.value(0).toString())));
    all.add(
        new ScalarFunction(
            "json_array_length",
            Signature.ofTypes(Type.INTEGER, Type.JSON),
            in -> JsonText.arrayLength(in.value(0).toString())));
    all.add(total("row_to_json", ofKind(Type.Kind.STRUCT), in -> JsonText.of(written(in, 0))));
    all.add(total("array_to_json", ofKind(Type.Kind.ARRAY), in -> JsonText.of(written(in, 0))));
    for (Type type : List.of(Type.JSON, Type.JSONB)) {
      String name = nameOf(type);
      all.add(total("to_" + name, Signature.of(type, ANY), in -> type.fromText(written(in, 0))));
      for (Signature signature :
          List.of(Signature.of(type), Signature.of(type, ANY).repeatingLast())) {
        all.add(
            total(name + "_build_array", signature, in -> type.fromText(array(in)))
                .acceptingNulls());
        all.add(
            new ScalarFunction(name + "_build_object", signature, in -> type.fromText(object(in)))
                .acceptingNulls()
                .failingOnly(arguments -> !hasConstantKeys(arguments)));
      }
    }
    return all;
  }

  static String nameOf(Type type) {
    return type.equals(Type.JSON) ? "json" : "jsonb";
  }

  /** Each way to take a part, once as a document and once as text. */
  static List<ScalarFunction> extractors(
      Type type,
      BiFunction<Object, Object, @Nullable Object> byStep,
      BiFunction<Object, List<? extends @Nullable Object>, @Nullable Object> byPath,
      Function<Object, @Nullable String> asText) {
    List<ScalarFunction> all = new ArrayList<>();
    for (Type result : List.of(type, Type.VARCHAR)) {
      boolean isText = result.isText();
      Function<@Nullable Object, @Nullable Object> finish =
          part -> isText && part != null ? asText.apply(part) : part;
      for (Type step : List.of(Type.VARCHAR, Type.INTEGER)) {
        all.add(
            total(
                isText ? "->>" : "->",
                Signature.ofTypes(result, type, step),
                in -> finish.apply(byStep.apply(in.value(0), in.value(1)))));
      }
      all.add(
          total(
              isText ? "#>>" : "#>",
              Signature.ofTypes(result, type, Type.arrayOf(Type.VARCHAR)),
              in -> finish.apply(byPath.apply(in.value(0), in.array(1)))));
      all.add(
          total(
              nameOf(type) + "_extract_path" + (isText ? "_text" : ""),
              withSteps(result, type),
              in -> finish.apply(byPath.apply(in.value(0), Definitions.values(in, 1)))));
    }
    return all;
  }

  private static Signature withSteps(Type result, Type document) {
    return Signature.byRule(
        nameOf(document) + ", text, ...",
        arguments -> {
          Type[] types = new Type[Math.max(arguments.size(), 2)];
          Arrays.setAll(types, i -> i == 0 ? document : Type.VARCHAR);
          return requireNonNull(Signature.ofTypes(result, types).rule())
              .instance()
              .apply(arguments);
        });
  }

  private static Signature ofKind(Type.Kind kind) {
    return Signature.byRule(
        Names.of(kind),
        arguments ->
            arguments.size() == 1 && arguments.get(0).type().kind() == kind
                ? new Instance(List.of(arguments.get(0).type()), Type.JSON)
                : null);
  }

  private static @Nullable Object orNull(@Nullable String json) {
    return json == null ? null : JsonText.of(json);
  }

  static String written(Arguments in, int index) {
    return JsonText.write(in.orNull(index), in.type(index));
  }

  /** The key at the index, and the value after it. */
  static String member(Arguments in, int index) {
    return JsonText.key(in.orNull(index), in.type(index)) + " : " + written(in, index + 1);
  }

  private static String array(Arguments in) {
    return IntStream.range(0, in.count())
        .mapToObj(i -> written(in, i))
        .collect(joining(", ", "[", "]"));
  }

  private static String object(Arguments in) {
    require(
        in.count() % 2 == 0,
        "a JSON object is built from keys and values in turn, and the last key has no value");
    return IntStream.range(0, in.count() / 2)
        .mapToObj(i -> member(in, 2 * i))
        .collect(joining(", ", "{", "}"));
  }

  private static boolean hasConstantKeys(List<? extends Expression> arguments) {
    return arguments.size() % 2 == 0
        && IntStream.range(0, arguments.size() / 2)
            .allMatch(i -> Definitions.isConstant(arguments.get(2 * i), String.class, key -> true));
  }
}
