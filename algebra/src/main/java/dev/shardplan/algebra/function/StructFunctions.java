package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.expression.Signature.Parameter.ANY;
import static dev.shardplan.algebra.function.Definitions.total;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.UnknownNameException;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.expression.Signature.Instance;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.type.Struct;
import dev.shardplan.algebra.type.Type;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes structs, and reads their fields and the entries of maps. */
final class StructFunctions {
  private StructFunctions() {}

  static List<ScalarFunction> all() {
    return List.of(
        total(
                "row",
                Signature.of(types -> struct(types, i -> "f" + (i + 1)), ANY).repeatingLast(),
                in -> new Struct(Definitions.values(in, 0)))
            .acceptingNulls(),
        total(
                "named_struct",
                Signature.byRule("name, value, ...", StructFunctions::named),
                in -> new Struct(everyOther(Definitions.values(in, 0), 1)))
            .acceptingNulls(),
        total(
            "field",
            Signature.byRule("struct, name", StructFunctions::field),
            in -> ((Struct) in.value(0)).values().get(position(in.type(0), in.text(1)))),
        total(
            "subscript",
            Signature.byRule("map, key", StructFunctions::entry),
            in -> ((Map<?, ?>) in.value(0)).get(in.value(1))),
        total("num_nulls", Signature.of(Type.INTEGER, ANY).repeatingLast(), in -> nulls(in))
            .acceptingNulls(),
        total(
                "num_nonnulls",
                Signature.of(Type.INTEGER, ANY).repeatingLast(),
                in -> in.count() - nulls(in))
            .acceptingNulls());
  }

  private static long nulls(Arguments in) {
    return Collections.frequency(Definitions.values(in, 0), null);
  }

  private static Type struct(List<Type> types, IntFunction<String> names) {
    return Type.structOf(
        IntStream.range(0, types.size())
            .mapToObj(i -> new Type.Field(names.apply(i), types.get(i).unlimited()))
            .toList());
  }

  private static <T extends @Nullable Object> List<T> everyOther(List<T> items, int first) {
    return IntStream.range(0, items.size() / 2).mapToObj(i -> items.get(2 * i + first)).toList();
  }

  private static Optional<String> constantName(Expression name) {
    return name instanceof Literal literal && literal.value() instanceof String text
        ? Optional.of(text)
        : Optional.empty();
  }

  private static @Nullable Instance named(List<? extends Expression> arguments) {
    List<Optional<String>> names = mapAll(everyOther(arguments, 0), StructFunctions::constantName);
    List<Type> types = mapAll(arguments, Expression::type);
    return arguments.size() % 2 == 1 || names.contains(Optional.empty())
        ? null
        : new Instance(types, struct(everyOther(types, 1), i -> names.get(i).orElseThrow()));
  }

  private static @Nullable Instance field(List<? extends Expression> arguments) {
    if (arguments.size() != 2 || arguments.get(0).type().kind() != Type.Kind.STRUCT) {
      return null;
    }
    Type struct = arguments.get(0).type();
    return constantName(arguments.get(1))
        .map(
            name ->
                new Instance(
                    List.of(struct, Type.VARCHAR),
                    struct.fields().get(position(struct, name)).type()))
        .orElse(null);
  }

  /** The field of this very name, or else the first that has it in another case. */
  private static int position(Type struct, String name) {
    int exact = Iterables.indexOf(struct.fields(), field -> field.name().equals(name));
    int position =
        exact >= 0
            ? exact
            : Iterables.indexOf(struct.fields(), field -> Names.same(field.name(), name));
    if (position < 0) {
      throw new UnknownNameException("field", name, mapAll(struct.fields(), Type.Field::name));
    }
    return position;
  }

  private static @Nullable Instance entry(List<? extends Expression> arguments) {
    if (arguments.size() != 2 || arguments.get(0).type().kind() != Type.Kind.MAP) {
      return null;
    }
    Type map = arguments.get(0).type();
    Type key = map.keyType().unlimited();
    Expression given = arguments.get(1);
    // Numbers compare exactly across their types.
    if (key.isNumber() && given.type().isNumber()) {
      return new Instance(List.of(map, given.type()), map.valueType());
    }
    return Typing.isUntyped(given) || key.commonWith(given.type()).equals(Optional.of(key))
        ? new Instance(List.of(map, key), map.valueType())
        : null;
  }
}
