package dev.shardplan.algebra.builder;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The {@link Typed} terms that only some types have, and lambdas. Meant for static import. */
public final class TypedTerms {
  private static final JavaType<Long> LONG = JavaType.of(Long.class);

  private TypedTerms() {}

  public static <T> Typed<T> constant(Class<T> javaClass, @Nullable T value) {
    JavaType<T> type = JavaType.of(javaClass);
    return new Typed<>(Terms.of(new Literal(type.toSql(value), type.sqlType())), type);
  }

  public static <N extends Number> Typed<N> plus(Typed<N> left, Typed<N> right) {
    return arithmetic("+", left, right);
  }

  public static <N extends Number> Typed<N> plus(Typed<N> left, N right) {
    return plus(left, left.constant(right));
  }

  public static <N extends Number> Typed<N> minus(Typed<N> left, Typed<N> right) {
    return arithmetic("-", left, right);
  }

  public static <N extends Number> Typed<N> minus(Typed<N> left, N right) {
    return minus(left, left.constant(right));
  }

  public static <N extends Number> Typed<N> times(Typed<N> left, Typed<N> right) {
    return arithmetic("*", left, right);
  }

  public static <N extends Number> Typed<N> times(Typed<N> left, N right) {
    return times(left, left.constant(right));
  }

  public static <N extends Number> Typed<N> divide(Typed<N> left, Typed<N> right) {
    return arithmetic("/", left, right);
  }

  public static <N extends Number> Typed<N> divide(Typed<N> left, N right) {
    return divide(left, left.constant(right));
  }

  private static <N> Typed<N> arithmetic(String operator, Typed<N> left, Typed<N> right) {
    return new Typed<>(Terms.call(operator, left, right), left.type());
  }

  public static Condition like(Typed<String> text, String pattern) {
    return new Condition(text.term().like(pattern));
  }

  public static Condition not(Typed<Boolean> condition) {
    return new Condition(Terms.not(condition.term()));
  }

  public static <T> Typed<T> when(Typed<Boolean> condition, Typed<T> then, Typed<T> otherwise) {
    return new Typed<>(Terms.when(condition.term(), then, otherwise), then.type());
  }

  public static TypedCall<Long> count() {
    return new TypedCall<>(Invocation.of("count"), LONG);
  }

  public static TypedCall<Long> count(Typed<?> value) {
    return new TypedCall<>(Invocation.of("count", value), LONG);
  }

  /**
   * A sum in its values' own class, and an error if it does not fit. To widen it, cast the values.
   */
  public static <N extends Number> TypedCall<N> sum(Typed<N> value) {
    return keepingType("sum", value);
  }

  public static TypedCall<Double> avg(Typed<? extends Number> value) {
    return new TypedCall<>(Invocation.of("avg", value), JavaType.of(Double.class));
  }

  public static <T extends Comparable<? super T>> TypedCall<T> min(Typed<T> value) {
    return keepingType("min", value);
  }

  public static <T extends Comparable<? super T>> TypedCall<T> max(Typed<T> value) {
    return keepingType("max", value);
  }

  public static Typed<Long> rowNumber(Over window) {
    return new TypedCall<>(Invocation.of("row_number").over(window), LONG);
  }

  public static Typed<Long> rank(Over window) {
    return new TypedCall<>(Invocation.of("rank").over(window), LONG);
  }

  public static <T> Typed<T> lag(Typed<T> value, Over window) {
    return keepingType("lag", value).over(window);
  }

  public static <T> Typed<T> lead(Typed<T> value, Over window) {
    return keepingType("lead", value).over(window);
  }

  private static <T> TypedCall<T> keepingType(String function, Typed<T> value) {
    return new TypedCall<>(Invocation.of(function, value), value.type());
  }

  /**
   * A condition that a lambda decides; in a join, the row has both sides' fields. See {@link
   * #computing}.
   */
  public static Condition matching(Predicate<Row> test, Field<?>... reads) {
    return new Condition(computing(Boolean.class, test::test, reads).term());
  }

  /**
   * A value that a lambda computes. The optimizer cannot look inside, so its operator stays in the
   * caller's process, and its plan cannot be written as JSON.
   *
   * @param reads the only fields that the lambda reads, so that no others are fetched for it; with
   *     none, it can read all
   */
  public static <T> Typed<T> computing(
      Class<T> javaClass, Function<Row, ? extends @Nullable T> lambda, Field<?>... reads) {
    JavaType<T> type = JavaType.of(javaClass);
    List<Field<?>> fields = ImmutableList.copyOf(reads);
    return new Typed<>(
        new Term(
            binding -> {
              Scope scope =
                  fields.isEmpty()
                      ? binding.scope()
                      : Scope.of(mapAll(fields, binding.scope()::get));
              Header header = new Header(scope);
              ScalarFunction function =
                  new ScalarFunction(
                      "lambda",
                      Signature.of(type.sqlType(), Signature.Parameter.ANY).repeatingLast(),
                      arguments -> {
                        @Nullable Object[] values = new Object[arguments.count()];
                        Arrays.setAll(values, arguments::orNull);
                        return type.toSql(lambda.apply(header.row(values)));
                      });
              return new Call(function.acceptingNulls().inCallersProcess(), scope.visibleColumns());
            }),
        type);
  }
}
