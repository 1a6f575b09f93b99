package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.FunctionDefinition;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.expression.TableCall;
import dev.shardplan.algebra.expression.TableFunction;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.type.JsonText;
import dev.shardplan.algebra.type.Struct;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The functions that give the parts of an array, a document or a text as rows. */
final class TableFunctions {
  /** Of a value that is not known while planning. */
  private static final double USUAL_PARTS = 10;

  private TableFunctions() {}

  static List<TableFunction> all() {
    List<TableFunction> all = new ArrayList<>();
    all.add(
        new TableFunction(
            "unnest",
            Signature.byRule("array, ...", TableFunctions::ofArrays),
            (TableCall.Total) TableFunctions::unnest,
            TableFunctions::elementsExpected));
    all.add(
        strict(
            "generate_subscripts",
            Signature.byRule("array, integer", TableFunctions::ofSubscripts),
            TableFunctions::subscripts));
    for (Type type : List.of(Type.JSON, Type.JSONB)) {
      String name = JsonFunctions.nameOf(type);
      all.add(
          strict(
              name + "_object_keys",
              Signature.ofTypes(Type.VARCHAR, type),
              in -> mapAll(JsonText.members(in.value(0).toString()), Map.Entry::getKey)));
      for (Type result : List.of(type, Type.VARCHAR)) {
        String suffix = result.isText() ? "_text" : "";
        Function<String, @Nullable Object> value =
            json -> result.isText() ? JsonText.asText(json) : type.fromText(json);
        all.add(
            strict(
                name + "_array_elements" + suffix,
                Signature.ofTypes(result, type),
                in -> Lists.transform(JsonText.elements(in.value(0).toString()), value::apply)));
        all.add(
            strict(
                name + "_each" + suffix,
                Signature.ofTypes(
                    Type.structOf(
                        List.of(
                            new Type.Field("key", Type.VARCHAR), new Type.Field("value", result))),
                    type),
                in ->
                    mapAll(
                        JsonText.members(in.value(0).toString()),
                        member ->
                            new Struct(
                                Arrays.asList(member.getKey(), value.apply(member.getValue()))))));
      }
    }
    all.addAll(asRows("string_to_table", ArrayFunctions.all(), "string_to_array"));
    all.addAll(asRows("regexp_split_to_table", RegexFunctions.onArrays(), "regexp_split_to_array"));
    return all;
  }

  /** One that gives no rows for a NULL argument. */
  private static TableFunction strict(
      String name,
      Signature signature,
      Function<Arguments, List<? extends @Nullable Object>> rows) {
    return new TableFunction(
        name,
        signature,
        in ->
            Definitions.values(in, 0).contains(null)
                ? Collections.emptyIterator()
                : rows.apply(in).iterator(),
        USUAL_PARTS);
  }

  /** The elements of the array of texts that a scalar function gives. */
  private static List<TableFunction> asRows(
      String name, List<? extends FunctionDefinition> family, String scalar) {
    return mapAll(
        keepIf(family, function -> function.name().equals(scalar)),
        function -> {
          Signature.Rule rule = function.signature().rule();
          Signature signature =
              rule == null
                  ? new Signature(
                      function.signature().parameters(),
                      function.signature().variadic(),
                      types -> Type.VARCHAR)
                  : Signature.byRule(
                      rule.form(),
                      arguments -> {
                        Signature.Instance instance = rule.instance().apply(arguments);
                        return instance == null
                            ? null
                            : new Signature.Instance(instance.parameters(), Type.VARCHAR);
                      });
          return new TableFunction(
              name,
              signature,
              in -> {
                List<Expression> texts =
                    IntStream.range(0, in.count())
                        .<Expression>mapToObj(i -> new Literal(in.orNull(i), Type.VARCHAR))
                        .toList();
                Object parts =
                    Evaluator.of(new Call((ScalarFunction) function, texts), column -> 0)
                        .evaluate(new Object[0]);
                return parts == null ? Collections.emptyIterator() : ((List<?>) parts).iterator();
              },
              USUAL_PARTS);
        });
  }

  private static Signature.@Nullable Instance ofArrays(List<? extends Expression> arguments) {
    List<Type> arrays = mapAll(arguments, Expression::type);
    if (arrays.isEmpty() || Iterables.any(arrays, type -> type.kind() != Type.Kind.ARRAY)) {
      return null;
    }
    List<Type.Field> fields = new ArrayList<>();
    for (Type type : arrays) {
      Type leaf = type;
      while (leaf.kind() == Type.Kind.ARRAY) {
        leaf = leaf.element();
      }
      fields.add(
          new Type.Field(fields.isEmpty() ? "unnest" : "unnest" + (fields.size() + 1), leaf));
    }
    return new Signature.Instance(
        arrays, fields.size() == 1 ? fields.get(0).type() : Type.structOf(fields));
  }

  /** Several arrays go side by side, and the shorter ones are filled up with NULLs. */
  private static Iterator<? extends @Nullable Object> unnest(Arguments in) {
    List<List<? extends @Nullable Object>> arrays = new ArrayList<>();
    for (int i = 0; i < in.count(); i++) {
      arrays.add(in.orNull(i) == null ? List.of() : ArrayFunctions.leaves(in.array(i)));
    }
    return arrays.size() == 1
        ? arrays.get(0).iterator()
        : IntStream.range(0, arrays.stream().mapToInt(List::size).max().orElseThrow())
            .mapToObj(
                row ->
                    new Struct(
                        arrays.stream()
                            .<@Nullable Object>map(array -> Iterables.get(array, row, null))
                            .toList()))
            .iterator();
  }

  private static double elementsExpected(List<Expression> arguments) {
    return Evaluator.constant(arguments.get(0))
        .map(
            array ->
                array.value() instanceof List<?> elements
                    ? (double) ArrayFunctions.leaves(elements).size()
                    : 0)
        .orElse(USUAL_PARTS);
  }

  private static Signature.@Nullable Instance ofSubscripts(List<? extends Expression> arguments) {
    return arguments.size() == 2
            && arguments.get(0).type().kind() == Type.Kind.ARRAY
            && (arguments.get(1).type().isInteger() || Typing.isUntyped(arguments.get(1)))
        ? new Signature.Instance(List.of(arguments.get(0).type(), Type.BIGINT), Type.INTEGER)
        : null;
  }

  private static List<Long> subscripts(Arguments in) {
    Object level = in.value(0);
    for (long depth = 1; depth < in.integer(1) && level != null; depth++) {
      level = level instanceof List<?> items ? Iterables.getFirst(items, null) : null;
    }
    return in.integer(1) >= 1 && level instanceof List<?> items
        ? LongStream.rangeClosed(1, items.size()).boxed().toList()
        : List.of();
  }
}
