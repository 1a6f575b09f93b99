package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.function.Definitions.total;
import static dev.shardplan.algebra.internal.Immutables.concat;

import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.type.Jsonb;
import dev.shardplan.algebra.type.JsonbOperations;
import dev.shardplan.algebra.type.Type;
import java.util.List;

/** The operators and functions that read and change a jsonb. */
final class JsonbFunctions {
  private static final Type TEXTS = Type.arrayOf(Type.VARCHAR);

  private JsonbFunctions() {}

  static List<ScalarFunction> all() {
    return concat(
        JsonFunctions.extractors(
            Type.JSONB,
            (json, step) -> JsonbOperations.get((Jsonb) json, step),
            (json, path) -> JsonbOperations.at((Jsonb) json, path),
            json -> JsonbOperations.asText((Jsonb) json)),
        concat(reading(), changing()));
  }

  private static Signature on(Type result, Type second) {
    return Signature.ofTypes(result, Type.JSONB, second);
  }

  private static List<ScalarFunction> reading() {
    ScalarFunction.Body subscript =
        in -> JsonbOperations.at(in.jsonb(0), List.of(in.value(1).toString()));
    return List.of(
        total("subscript", on(Type.JSONB, Type.VARCHAR), subscript),
        total("subscript", on(Type.JSONB, Type.INTEGER), subscript),
        total(
            "@>",
            on(Type.BOOLEAN, Type.JSONB),
            in -> JsonbOperations.contains(in.jsonb(0), in.jsonb(1))),
        total(
            "<@",
            on(Type.BOOLEAN, Type.JSONB),
            in -> JsonbOperations.contains(in.jsonb(1), in.jsonb(0))),
        total(
            "?",
            on(Type.BOOLEAN, Type.VARCHAR),
            in -> JsonbOperations.has(in.jsonb(0), in.text(1))),
        total(
            "?|",
            on(Type.BOOLEAN, TEXTS),
            in ->
                in.array(1).stream()
                    .anyMatch(
                        key ->
                            key instanceof String text && JsonbOperations.has(in.jsonb(0), text))),
        total(
            "?&",
            on(Type.BOOLEAN, TEXTS),
            in ->
                in.array(1).stream()
                    .allMatch(
                        key ->
                            !(key instanceof String text)
                                || JsonbOperations.has(in.jsonb(0), text))),
        total(
            "jsonb_typeof",
            Signature.ofTypes(Type.VARCHAR, Type.JSONB),
            in -> JsonbOperations.typeOf(in.jsonb(0))),
        new ScalarFunction(
            "jsonb_array_length",
            Signature.ofTypes(Type.INTEGER, Type.JSONB),
            in -> JsonbOperations.arrayLength(in.jsonb(0))));
  }

  private static List<ScalarFunction> changing() {
    ScalarFunction.Body set =
        in ->
            JsonbOperations.set(
                in.jsonb(0), in.array(1), in.jsonb(2), in.count() == 3 || in.truth(3));
    return List.of(
        total(
            "||",
            on(Type.JSONB, Type.JSONB),
            in -> JsonbOperations.concat(List.of(in.jsonb(0), in.jsonb(1)))),
        new ScalarFunction(
            "-",
            on(Type.JSONB, Type.VARCHAR),
            in -> JsonbOperations.without(in.jsonb(0), List.of(in.text(1)))),
        new ScalarFunction(
            "-", on(Type.JSONB, TEXTS), in -> JsonbOperations.without(in.jsonb(0), in.array(1))),
        new ScalarFunction(
            "-",
            on(Type.JSONB, Type.INTEGER),
            in -> JsonbOperations.without(in.jsonb(0), in.integer(1))),
        new ScalarFunction(
            "#-",
            on(Type.JSONB, TEXTS),
            in -> JsonbOperations.set(in.jsonb(0), in.array(1), null, false)),
        new ScalarFunction(
            "jsonb_set", Signature.ofTypes(Type.JSONB, Type.JSONB, TEXTS, Type.JSONB), set),
        new ScalarFunction(
            "jsonb_set",
            Signature.ofTypes(Type.JSONB, Type.JSONB, TEXTS, Type.JSONB, Type.BOOLEAN),
            set),
        total(
            "jsonb_strip_nulls",
            Signature.ofTypes(Type.JSONB, Type.JSONB),
            in -> JsonbOperations.withoutNulls(in.jsonb(0))));
  }
}
