package dev.shardplan.algebra.function;

import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.expression.Arguments;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.ScalarFunction.Body;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.type.Type;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What the families of functions share in declaring their members. */
final class Definitions {
  private Definitions() {}

  /** A strict function that has a value for all arguments. */
  static ScalarFunction total(String name, Signature signature, Body body) {
    return new ScalarFunction(name, signature, body).neverFailing();
  }

  /** A strict function that cannot fail if the argument at the index is a constant that is safe. */
  static <T> ScalarFunction safeIf(
      ScalarFunction function, int index, Class<T> kind, Predicate<T> isSafe) {
    return function.failingOnly(arguments -> !isConstant(arguments.get(index), kind, isSafe));
  }

  /** Whether the argument is a constant that the test accepts without raising an error. */
  static <T> boolean isConstant(Expression argument, Class<T> kind, Predicate<T> test) {
    try {
      return argument instanceof Literal literal
          && kind.isInstance(literal.value())
          && test.test(kind.cast(literal.value()));
    } catch (EvaluationException | ArithmeticException e) {
      return false;
    }
  }

  /** The arguments from a position on. */
  static List<@Nullable Object> values(Arguments in, int first) {
    return IntStream.range(first, in.count()).<@Nullable Object>mapToObj(in::orNull).toList();
  }

  static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new EvaluationException(otherwise);
    }
  }

  /** The entry of a table of fields or units, by its name in any case. */
  static <T> T lookUp(Map<String, T> table, String what, String name) {
    T found = table.get(Names.fold(name));
    if (found == null) {
      throw new EvaluationException(Names.unknown(what, name, table.keySet()));
    }
    return found;
  }

  /** The type of a result that is any one of several arguments, which have a common type. */
  static Type commonType(List<Type> types) {
    return types.stream().reduce(Type.NULL, (a, b) -> a.commonWith(b).orElseThrow());
  }
}
