package dev.shardplan.algebra.expression;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.type.Type;
import java.util.Optional;

/**
 * What a cluster state says of a function that only its sources have. It is the handle of a {@link
 * ScalarFunction#foreign} function or aggregate.
 *
 * @param cost a call's work, in operations such as one comparison
 * @param sources the kinds of source that have the function, such as {@code postgresql}
 */
public record Declaration(
    String name,
    ImmutableList<Type> parameters,
    Type result,
    int cost,
    ImmutableSet<String> sources) {

  public static Optional<Declaration> of(FunctionDefinition function) {
    Optional<Object> handle =
        function instanceof ScalarFunction scalar
            ? scalar.handle()
            : function instanceof AggregateFunction aggregate
                ? aggregate.handle()
                : Optional.empty();
    return handle.filter(Declaration.class::isInstance).map(Declaration.class::cast);
  }

  /** Whether the expression calls a declared function, so that only a source can compute it. */
  public static boolean isCalledBy(Expression expression) {
    return (expression instanceof Call call && of(call.function()).isPresent())
        || Iterables.any(expression.operands(), Declaration::isCalledBy);
  }

  /** The error of running any foreign function. */
  static EvaluationException refusal(String name, Object handle) {
    return new EvaluationException(
        handle instanceof Declaration declared
            ? "the function "
                + name
                + " is only declared, so Shardplan cannot run it, and this call of it is not pushed to a source that has it ("
                + (declared.sources.isEmpty() ? "none does" : String.join(", ", declared.sources))
                + ")"
            : "only the engine that owns the function " + name + " can run it");
  }
}
