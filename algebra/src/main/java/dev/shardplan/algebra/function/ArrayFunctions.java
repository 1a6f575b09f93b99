package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.expression.Signature.Parameter.TEXT;
import static dev.shardplan.algebra.function.ArraySignatures.equating;
import static dev.shardplan.algebra.function.Definitions.total;
import static dev.shardplan.algebra.internal.Immutables.concat;

import com.google.common.base.Splitter;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.expression.Signature.Instance;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.function.ArraySignatures.Role;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Functions and operators on arrays, whose positions count from 1. */
final class ArrayFunctions {
  private static final Type TEXTS = Type.arrayOf(Type.VARCHAR);

  private ArrayFunctions() {}

  static List<ScalarFunction> all() {
    return concat(building(), concat(reading(), concat(searching(), onText())));
  }

  private static List<ScalarFunction> building() {
    return List.of(
        total(
                "array",
                Signature.byRule("element, ...", ArrayFunctions::constructor),
                in -> array(Definitions.values(in, 0)))
            .acceptingNulls(),
        total(
                "array_cat",
                ArraySignatures.of(Type::arrayOf, Role.ARRAY, Role.ARRAY),
                in -> in.orNull(0) == null ? in.orNull(1) : joined(in.array(0), orEmpty(in, 1)))
            .acceptingNulls(),
        total(
                "array_append",
                ArraySignatures.of(Type::arrayOf, Role.ARRAY, Role.ELEMENT),
                in -> joined(orEmpty(in, 0), Collections.singletonList(in.orNull(1))))
            .acceptingNulls(),
        total(
                "array_prepend",
                ArraySignatures.of(Type::arrayOf, Role.ELEMENT, Role.ARRAY),
                in -> joined(Collections.singletonList(in.orNull(0)), orEmpty(in, 1)))
            .acceptingNulls());
  }

  private static List<ScalarFunction> reading() {
    Signature dimension = ArraySignatures.of(element -> Type.INTEGER, Role.ARRAY, Role.INTEGER);
    return List.of(
        total(
            "subscript",
            ArraySignatures.of(element -> element, Role.ARRAY, Role.INTEGER),
            in ->
                in.integer(1) >= 1 && in.integer(1) <= in.array(0).size()
                    ? in.array(0).get((int) in.integer(1) - 1)
                    : null),
        total(
            "slice",
            ArraySignatures.of(Type::arrayOf, Role.ARRAY, Role.INTEGER, Role.INTEGER),
            ArrayFunctions::slice),
        total(
            "cardinality",
            ArraySignatures.of(element -> Type.INTEGER, Role.ARRAY),
            in -> (long) leaves(in.array(0)).size()),
        total("array_length", dimension, ArrayFunctions::length),
        total("array_upper", dimension, ArrayFunctions::length),
        total("array_lower", dimension, in -> length(in) == null ? null : 1L));
  }

  private static List<ScalarFunction> searching() {
    Signature test =
        ArraySignatures.of(equating(element -> Type.BOOLEAN), Role.DEEP_ARRAY, Role.DEEP_ARRAY);
    return List.of(
        total("@>", test, in -> leaves(in.array(1)).stream().allMatch(isIn(in.array(0)))),
        total("<@", test, in -> leaves(in.array(0)).stream().allMatch(isIn(in.array(1)))),
        total("&&", test, in -> leaves(in.array(0)).stream().anyMatch(isIn(in.array(1)))),
        search(
            "array_position",
            element -> Type.INTEGER,
            in -> positions(in).findFirst().orElse(null),
            Role.ARRAY,
            Role.ELEMENT),
        search(
            "array_positions",
            element -> Type.arrayOf(Type.INTEGER),
            in -> positions(in).toList(),
            Role.ARRAY,
            Role.ELEMENT),
        search(
            "array_remove",
            Type::arrayOf,
            in -> in.array(0).stream().filter(item -> !isSought(item, in)).toList(),
            Role.ARRAY,
            Role.ELEMENT),
        search(
            "array_replace",
            Type::arrayOf,
            in ->
                in.array(0).stream()
                    .<@Nullable Object>map(item -> isSought(item, in) ? in.orNull(2) : item)
                    .toList(),
            Role.ARRAY,
            Role.ELEMENT,
            Role.ELEMENT));
  }

  private static List<ScalarFunction> onText() {
    return List.of(
        total(
            "array_to_string",
            ArraySignatures.of(element -> Type.VARCHAR, Role.ARRAY, Role.TEXT),
            ArrayFunctions::toText),
        total(
                "array_to_string",
                ArraySignatures.of(element -> Type.VARCHAR, Role.ARRAY, Role.TEXT, Role.TEXT),
                ArrayFunctions::toText)
            .acceptingNulls(),
        total("string_to_array", Signature.of(TEXTS, TEXT, TEXT), ArrayFunctions::split)
            .acceptingNulls(),
        total("string_to_array", Signature.of(TEXTS, TEXT, TEXT, TEXT), ArrayFunctions::split)
            .acceptingNulls());
  }

  /** An empty array has no element type, and so fits any array. */
  private static Instance constructor(List<? extends Expression> items) {
    Type common = Typing.commonType(items, "combine in an array").unlimited();
    Type element = common.equals(Type.NULL) && !items.isEmpty() ? Type.VARCHAR : common;
    return new Instance(Collections.nCopies(items.size(), element), Type.arrayOf(element));
  }

  /** A function that looks for its second argument, which may be NULL. */
  private static ScalarFunction search(
      String name, UnaryOperator<Type> result, ScalarFunction.Body body, Role... roles) {
    return total(
            name,
            ArraySignatures.of(equating(result), roles),
            in -> in.orNull(0) == null ? null : body.apply(in))
        .acceptingNulls();
  }

  static List<@Nullable Object> array(List<? extends @Nullable Object> items) {
    return Collections.unmodifiableList(new ArrayList<>(items));
  }

  private static List<@Nullable Object> joined(
      List<? extends @Nullable Object> first, List<? extends @Nullable Object> second) {
    List<@Nullable Object> items = new ArrayList<>(first);
    items.addAll(second);
    return Collections.unmodifiableList(items);
  }

  private static List<? extends @Nullable Object> orEmpty(Arguments in, int index) {
    return in.orNull(index) == null ? List.of() : in.array(index);
  }

  /** The innermost elements, which are all that most of PostgreSQL's functions see. */
  static List<@Nullable Object> leaves(List<? extends @Nullable Object> array) {
    List<@Nullable Object> leaves = new ArrayList<>(array.size());
    for (Object item : array) {
      if (item instanceof List<?> inner) {
        leaves.addAll(leaves(inner));
      } else {
        leaves.add(item);
      }
    }
    return leaves;
  }

  private static Object slice(Arguments in) {
    long from = Math.max(in.integer(1), 1) - 1;
    long to = Math.min(in.integer(2), in.array(0).size());
    return from >= to ? List.of() : array(in.array(0).subList((int) from, (int) to));
  }

  /** An empty array has no dimensions. */
  private static @Nullable Long length(Arguments in) {
    Object level = in.integer(1) < 1 ? null : in.value(0);
    for (long depth = 1; level instanceof List<?> items && !items.isEmpty(); depth++) {
      if (depth == in.integer(1)) {
        return (long) items.size();
      }
      level = items.get(0);
    }
    return null;
  }

  /** NULL is in no array. */
  private static Predicate<@Nullable Object> isIn(List<? extends @Nullable Object> array) {
    Set<Object> keys = new HashSet<>();
    for (Object item : leaves(array)) {
      if (item != null) {
        keys.add(Values.key(item));
      }
    }
    return item -> item != null && keys.contains(Values.key(item));
  }

  private static boolean isSought(@Nullable Object item, Arguments in) {
    Object sought = in.orNull(1);
    return item == null ? sought == null : sought != null && Values.equal(item, sought);
  }

  private static Stream<Long> positions(Arguments in) {
    return IntStream.range(0, in.array(0).size())
        .filter(i -> isSought(in.array(0).get(i), in))
        .mapToObj(i -> i + 1L);
  }

  private static @Nullable String toText(Arguments in) {
    if (in.orNull(0) == null || in.orNull(1) == null) {
      return null;
    }
    Type type = ArraySignatures.leafOf(in.type(0));
    StringJoiner text = new StringJoiner(in.text(1));
    for (Object item : leaves(in.array(0))) {
      if (item != null) {
        text.add(TextFunctions.output(item, type));
      } else if (in.count() > 2 && in.orNull(2) != null) {
        text.add(in.text(2));
      }
    }
    return text.toString();
  }

  /** With NULL for a separator, each character is an element. */
  private static @Nullable Object split(Arguments in) {
    if (!(in.orNull(0) instanceof String text)) {
      return null;
    }
    List<String> pieces =
        in.orNull(1) == null || text.isEmpty()
            ? text.codePoints().mapToObj(Character::toString).toList()
            : in.text(1).isEmpty() ? List.of(text) : Splitter.on(in.text(1)).splitToList(text);
    Object absent = in.count() > 2 ? in.orNull(2) : null;
    return pieces.stream()
        .<@Nullable String>map(piece -> piece.equals(absent) ? null : piece)
        .toList();
  }
}
