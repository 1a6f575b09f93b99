package dev.shardplan.algebra.function;

import static dev.shardplan.algebra.expression.Signature.Parameter.EQUATABLE;
import static dev.shardplan.algebra.expression.Signature.Parameter.ORDERED;
import static dev.shardplan.algebra.function.Definitions.total;

import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.type.Values;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Functions that give one of their arguments. None of them is strict. */
final class Choices {
  private Choices() {}

  static List<ScalarFunction> all() {
    return List.of(
        extreme("greatest", Values.ORDER),
        extreme("least", Values.ORDER.reversed()),
        total("nullif", Signature.likeFirst(EQUATABLE, EQUATABLE), Choices::nullIf)
            .acceptingNulls());
  }

  private static ScalarFunction extreme(String name, Comparator<Object> order) {
    return total(
            name,
            Signature.of(Definitions::commonType, ORDERED).repeatingLast(),
            in -> present(in).max(order).orElse(null))
        .acceptingNulls();
  }

  private static Stream<Object> present(Arguments in) {
    return IntStream.range(0, in.count()).filter(i -> in.orNull(i) != null).mapToObj(in::value);
  }

  private static @Nullable Object nullIf(Arguments in) {
    boolean equal =
        in.orNull(0) != null && in.orNull(1) != null && Values.equal(in.value(0), in.value(1));
    return equal ? null : in.orNull(0);
  }
}
