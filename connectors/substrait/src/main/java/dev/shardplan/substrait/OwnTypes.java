package dev.shardplan.substrait;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.type.Type;
import io.substrait.proto.Type.Parameter;
import java.util.List;

/**
 * The types of our extension {@code types.yaml}. Written as strings, they would compare and sort
 * differently in a consumer, which can only refuse a type that it does not know.
 */
final class OwnTypes {
  static final ImmutableList<Type.Kind> KINDS =
      ImmutableList.of(Type.Kind.INET, Type.Kind.CITEXT, Type.Kind.JSONB, Type.Kind.ENUM);

  private OwnTypes() {}

  static boolean includes(Type type) {
    return KINDS.contains(type.kind());
  }

  /** The same in every plan that we write. */
  static int anchor(Type.Kind kind) {
    return KINDS.indexOf(kind) + 1;
  }

  static List<Parameter> parameters(Type type) {
    return type.kind() != Type.Kind.ENUM
        ? List.of()
        : mapAll(
            concat(List.of(type.name()), type.labels()),
            text -> Parameter.newBuilder().setString(text).build());
  }

  static Type of(Type.Kind kind, List<Parameter> parameters) {
    if (kind != Type.Kind.ENUM) {
      return new Type(kind, 0, 0);
    }
    if (parameters.isEmpty() || !parameters.stream().allMatch(Parameter::hasString)) {
      throw new InvalidQueryException("an enum's parameters are its name and labels, as strings");
    }
    List<String> texts = mapAll(parameters, Parameter::getString);
    return Type.enumOf(texts.get(0), texts.subList(1, texts.size()));
  }
}
