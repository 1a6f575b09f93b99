package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.expression.Signature.Parameter.INTEGER;
import static dev.shardplan.algebra.expression.Signature.Parameter.TEXT;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.expression.Signature.Instance;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The signatures whose arrays and elements must agree in their type. */
final class ArraySignatures {
  /** What an argument is to the common element type. */
  enum Role {
    ARRAY,
    /** An array of any depth, whose innermost elements count. */
    DEEP_ARRAY,
    ELEMENT,
    INTEGER,
    TEXT
  }

  private ArraySignatures() {}

  /**
   * The result's type follows from the element type, and is null if the function does not take
   * that.
   */
  static Signature of(Function<Type, @Nullable Type> result, Role... roles) {
    return Signature.byRule(
        String.join(
            ", ",
            mapAll(List.of(roles), role -> Names.of(role == Role.DEEP_ARRAY ? Role.ARRAY : role))),
        arguments -> instance(arguments, List.of(roles), result));
  }

  /** The result of a function that looks for equal elements. */
  static Function<Type, @Nullable Type> equating(UnaryOperator<Type> result) {
    return element -> element.hasEquality() ? result.apply(element) : null;
  }

  static @Nullable Instance instance(
      List<? extends Expression> arguments,
      List<Role> roles,
      Function<Type, @Nullable Type> result) {
    Type element = arguments.size() == roles.size() ? elementType(arguments, roles) : null;
    Type type = element == null ? null : result.apply(element);
    if (element == null || type == null) {
      return null;
    }
    List<Type> parameters = new ArrayList<>();
    for (Role role : roles) {
      Type given = arguments.get(parameters.size()).type();
      parameters.add(
          switch (role) {
            case ARRAY -> Type.arrayOf(element);
            case DEEP_ARRAY ->
                given.kind() == Type.Kind.ARRAY
                    ? withLeaves(given, element)
                    : Type.arrayOf(element);
            case ELEMENT -> element;
            case INTEGER -> given.isInteger() ? given : Type.INTEGER;
            case TEXT -> Type.VARCHAR;
          });
    }
    return new Instance(parameters, type);
  }

  private static @Nullable Type elementType(
      List<? extends Expression> arguments, List<Role> roles) {
    Type common = Type.NULL;
    for (int i = 0; common != null && i < roles.size(); i++) {
      Type own =
          Typing.isUntyped(arguments.get(i))
              ? Type.NULL
              : elementOf(arguments.get(i).type(), roles.get(i));
      common = own == null ? null : common.commonWith(own).orElse(null);
    }
    return common == null ? null : common.equals(Type.NULL) ? Type.VARCHAR : common.unlimited();
  }

  /**
   * The type of NULL where the argument says nothing of the elements; null where it does not fit.
   */
  private static @Nullable Type elementOf(Type type, Role role) {
    boolean isArray = type.kind() == Type.Kind.ARRAY;
    return switch (role) {
      case ARRAY -> isArray ? type.element() : null;
      case DEEP_ARRAY -> isArray ? leafOf(type) : null;
      case ELEMENT -> type;
      case INTEGER -> type.isNumber() ? Type.NULL : null;
      case TEXT -> type.isText() || type.equals(Type.CITEXT) ? Type.NULL : null;
    };
  }

  static Type leafOf(Type type) {
    return type.kind() == Type.Kind.ARRAY ? leafOf(type.element()) : type;
  }

  static Type withLeaves(Type type, Type leaf) {
    return type.kind() == Type.Kind.ARRAY ? Type.arrayOf(withLeaves(type.element(), leaf)) : leaf;
  }
}
