package dev.shardplan.algebra.type;

import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.internal.Immutables;
import dev.shardplan.algebra.type.Type.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;

/** How two types relate: what both become where they meet, and when no conversion is needed. */
final class Coercion {
  private Coercion() {}

  static Optional<Type> commonType(Type first, Type second) {
    if (first.equals(second) || second.kind() == Kind.NULL) {
      return Optional.of(first);
    }
    if (first.kind() == Kind.NULL) {
      return Optional.of(second);
    }
    if (haveOneShape(first, second)) {
      List<Type> parts = new ArrayList<>();
      for (int i = 0; i < first.fields().size(); i++) {
        commonType(part(first, i), part(second, i)).ifPresent(parts::add);
      }
      return parts.size() == first.fields().size()
          ? Optional.of((isAnonymous(first) ? second : first).withParts(parts))
          : Optional.empty();
    }
    if (first.equals(Type.OPAQUE) || second.equals(Type.OPAQUE)) {
      // An empty list has no type that other lists could be read as.
      return Optional.of(first.equals(Type.OPAQUE) ? second : first)
          .filter(Coercion::isReadFromOpaque)
          .map(known -> known.contains(Type.NULL::equals) ? Type.OPAQUE : known.unlimited());
    }
    if (first.kind() == Kind.TIMESTAMPTZ && second.kind() == Kind.TIMESTAMPTZ) {
      return Optional.of(first.equals(Type.TIMESTAMPTZ) ? second : first);
    }
    if (first.kind() == Kind.ENUM && second.kind() == Kind.ENUM) {
      return first.labels().equals(second.labels()) || namesLabelsOf(second, first)
          ? Optional.of(first)
          : Optional.of(second).filter(labelled -> namesLabelsOf(first, labelled));
    }
    boolean related =
        (first.isNumber() && second.isNumber())
            || (isTextOrCitext(first) && isTextOrCitext(second))
            || (first.isPointInTime() && second.isPointInTime());
    return related
        ? Optional.of((first.kind().compareTo(second.kind()) > 0 ? first : second).unlimited())
        : Optional.empty();
  }

  /** Whether one enum is the other as Java spells it, in capitals. */
  private static boolean namesLabelsOf(Type constants, Type labelled) {
    return Collections.disjoint(constants.labels(), labelled.labels())
        && constants.labels().stream()
            .allMatch(
                name ->
                    name.equals(name.toUpperCase(Locale.ROOT))
                        && EnumValue.match(name, labelled.labels()).isPresent());
  }

  /**
   * The types whose values a column declared as opaque may well hold. Where the two meet, each
   * opaque value is checked to be one.
   */
  static boolean isReadFromOpaque(Type type) {
    return switch (type.kind()) {
      case UUID, BYTEA, TIME, TIMESTAMPTZ, INET, JSONB, ENUM, ARRAY, STRUCT, MAP ->
          type.hasEquality();
      default -> false;
    };
  }

  static boolean fits(Type type, Type other) {
    if (type.isInteger() && other.isInteger()) {
      return type.kind().compareTo(other.kind()) <= 0;
    }
    if (type.isText() && other.isText()) {
      return other.precision() == 0
          || (type.precision() > 0 && type.precision() <= other.precision());
    }
    if (type.isNested()) {
      return allParts(type, other, Coercion::fits);
    }
    if (type.kind() == Kind.ENUM && other.kind() == Kind.ENUM) {
      return type.labels().equals(other.labels());
    }
    return type.equals(other)
        || type.kind() == Kind.NULL
        || (type.kind() == Kind.DECIMAL && other.equals(Type.DECIMAL));
  }

  /** Whether the two types hold and show a value that both have in the same way. */
  static boolean representAlike(Type first, Type second) {
    if (first.isNested()) {
      return allParts(first, second, Coercion::representAlike);
    }
    if (first.kind() == Kind.DECIMAL) {
      return second.kind() == Kind.DECIMAL && first.scale() == second.scale();
    }
    return fits(first, second) || fits(second, first);
  }

  /** Whether both are nested alike, and the test holds of each pair of their parts. */
  static boolean allParts(Type first, Type second, BiPredicate<Type, Type> test) {
    return haveOneShape(first, second)
        && IntStream.range(0, first.fields().size())
            .allMatch(i -> test.test(part(first, i), part(second, i)));
  }

  private static boolean haveOneShape(Type first, Type second) {
    return first.isNested()
        && first.kind() == second.kind()
        && first.fields().size() == second.fields().size()
        && (names(first).equals(names(second)) || isAnonymous(first) || isAnonymous(second));
  }

  /** A struct whose fields are f1, f2 and so on, like PostgreSQL's record, matches by position. */
  private static boolean isAnonymous(Type type) {
    List<String> names = names(type);
    return IntStream.range(0, names.size()).allMatch(i -> names.get(i).equals("f" + (i + 1)));
  }

  private static List<String> names(Type type) {
    return Immutables.mapAll(type.fields(), field -> Names.fold(field.name()));
  }

  private static Type part(Type type, int index) {
    return type.fields().get(index).type();
  }

  static boolean isTextOrCitext(Type type) {
    return type.isText() || type.kind() == Kind.CITEXT;
  }
}
