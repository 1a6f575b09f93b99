package dev.shardplan.substrait;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * The parts of lists, structs and maps. Substrait's types have no names in them: a schema or a root
 * lists those of its fields and of all structs inside them, depth first.
 */
final class NestedTypes {
  private NestedTypes() {}

  static Type part(Type type, int index) {
    return type.fields().get(index).type();
  }

  /** The type with another in place of each part. One without parts stays. */
  static Type withParts(Type type, IntFunction<Type> parts) {
    return switch (type.kind()) {
      case ARRAY -> Type.arrayOf(parts.apply(0));
      case MAP -> Type.mapOf(parts.apply(0), parts.apply(1));
      case STRUCT ->
          Type.structOf(
              IntStream.range(0, type.fields().size())
                  .mapToObj(i -> new Type.Field(type.fields().get(i).name(), parts.apply(i)))
                  .toList());
      default -> type;
    };
  }

  /** A struct whose fields are known by position, and so meets any other of its width. */
  static Type anonymous(List<Type> fields) {
    return Type.structOf(
        IntStream.range(0, fields.size())
            .mapToObj(i -> new Type.Field("f" + (i + 1), fields.get(i)))
            .toList());
  }

  static Type withoutNames(Type type) {
    return type.kind() == Type.Kind.STRUCT
        ? anonymous(mapAll(type.fields(), field -> withoutNames(field.type())))
        : withParts(type, i -> withoutNames(part(type, i)));
  }

  static ImmutableList<String> names(List<Type.Field> fields) {
    ImmutableList.Builder<String> names = ImmutableList.builder();
    fields.forEach(field -> addNames(field.type(), names.add(field.name())));
    return names.build();
  }

  private static void addNames(Type type, ImmutableList.Builder<String> names) {
    for (Type.Field part : type.fields()) {
      addNames(part.type(), type.kind() == Type.Kind.STRUCT ? names.add(part.name()) : names);
    }
  }

  /** Fields of these types, under the names that the owner lists. */
  static List<Type.Field> named(List<Type> types, List<String> names, String owner, String what) {
    int expected = names(mapAll(types, type -> new Type.Field("", type))).size();
    if (names.size() != expected) {
      throw new InvalidQueryException(
          owner + " has " + names.size() + " names for " + expected + " " + what);
    }
    return named(types, names.iterator());
  }

  private static List<Type.Field> named(List<Type> types, Iterator<String> names) {
    List<Type.Field> fields = new ArrayList<>();
    types.forEach(type -> fields.add(new Type.Field(names.next(), named(type, names))));
    return fields;
  }

  private static Type named(Type type, Iterator<String> names) {
    return type.kind() == Type.Kind.STRUCT
        ? Type.structOf(named(mapAll(type.fields(), Type.Field::type), names))
        : withParts(type, i -> named(part(type, i), names));
  }
}
