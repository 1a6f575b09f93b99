package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.internal.Immutables.keepIf;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.Comparison.Comparator;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.LikePattern;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.expression.Signature.Instance;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.function.ArraySignatures.Role;
import dev.shardplan.algebra.type.Citext;
import dev.shardplan.algebra.type.Type;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** {@code x < ANY (array)} is {@code compare_any('<', x, array)}, and likewise for ALL. */
final class Quantifiers {
  private static final ImmutableMap<String, Comparator> COMPARATORS =
      Maps.uniqueIndex(
          keepIf(List.of(Comparator.values()), comparator -> !comparator.isNullSafe()),
          Comparator::symbol);
  private static final ImmutableSet<String> MATCHES = ImmutableSet.of("like", "ilike");

  private Quantifiers() {}

  static List<ScalarFunction> all() {
    return List.of(define("compare_any", true), define("compare_all", false));
  }

  private static ScalarFunction define(String name, boolean decisive) {
    return new ScalarFunction(
            name,
            Signature.byRule("operator, element, array", Quantifiers::instance),
            in -> test(in, decisive))
        .acceptingNulls()
        .failingOnly(
            arguments ->
                MATCHES.contains(operator(arguments)) && !hasValidPatterns(arguments.get(2)));
  }

  private static String operator(List<? extends Expression> arguments) {
    return !arguments.isEmpty()
            && arguments.get(0) instanceof Literal literal
            && literal.value() instanceof String symbol
        ? symbol
        : "";
  }

  private static boolean hasValidPatterns(Expression array) {
    return Definitions.isConstant(
        Evaluator.constant(array).map(Expression.class::cast).orElse(array),
        List.class,
        patterns ->
            ArrayFunctions.leaves((List<?>) patterns).stream()
                .allMatch(
                    pattern -> new LikePattern(String.valueOf(pattern)).fixedCharacters() >= 0));
  }

  private static @Nullable Instance instance(List<? extends Expression> arguments) {
    String operator = operator(arguments);
    Instance instance =
        ArraySignatures.instance(
            arguments,
            List.of(Role.TEXT, Role.ELEMENT, Role.DEEP_ARRAY),
            element -> applies(operator, element) ? Type.BOOLEAN : null);
    if (instance != null
        && arguments.get(1).type().kind() == Type.Kind.CHAR
        && Typing.isUntyped(arguments.get(2))
        && !MATCHES.contains(operator)) {
      Type unpadded = new Type(Type.Kind.CHAR, 0, 0);
      return new Instance(
          List.of(Type.VARCHAR, Type.VARCHAR, Type.arrayOf(unpadded)), Type.BOOLEAN);
    }
    if (instance == null
        || !instance.parameters().get(1).equals(Type.REAL)
        || arguments.stream()
            .skip(1)
            .allMatch(side -> Typing.isUntyped(side) || side.type().contains(Type.REAL::equals))) {
      return instance;
    }
    // A real meets any other number as a double.
    return new Instance(
        List.of(
            Type.VARCHAR,
            Type.DOUBLE,
            ArraySignatures.withLeaves(instance.parameters().get(2), Type.DOUBLE)),
        Type.BOOLEAN);
  }

  private static boolean applies(String operator, Type element) {
    Comparator comparator = COMPARATORS.get(operator);
    if (comparator == null) {
      return MATCHES.contains(operator) && (element.isText() || element.equals(Type.CITEXT));
    }
    return comparator.needsOrder() ? element.isOrdered() : element.hasEquality();
  }

  /** As an OR, or an AND, of the single tests. */
  private static @Nullable Boolean test(Arguments in, boolean decisive) {
    if (in.orNull(2) == null) {
      return null;
    }
    Comparator comparator = COMPARATORS.get(in.text(0));
    Object value = in.orNull(1);
    boolean isUnknown = false;
    for (Object item : ArrayFunctions.leaves(in.array(2))) {
      if (value == null || item == null) {
        isUnknown = true;
      } else if (decisive
          == (comparator == null ? matches(in, item) : comparator.holds(in.type(1), value, item))) {
        return decisive;
      }
    }
    return isUnknown ? null : !decisive;
  }

  private static boolean matches(Arguments in, Object pattern) {
    Function<Object, String> text =
        in.text(0).equals("ilike") || pattern instanceof Citext
            ? value -> new Citext(value.toString()).folded()
            : Object::toString;
    return new LikePattern(text.apply(pattern)).matches(text.apply(in.value(1)));
  }
}
