package dev.shardplan.algebra.expression;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.EvaluationException;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** An expression made ready to run on rows. Constant folding and execution both use it. */
@FunctionalInterface
public interface Evaluator {
  /**
   * The value on one row, or null for NULL.
   *
   * @throws EvaluationException if the expression fails on this row
   */
  @Nullable Object evaluate(@Nullable Object[] row);

  /** Compiles an expression for rows that hold each column at the given position. */
  static Evaluator of(Expression expression, ToIntFunction<Column> positions) {
    return expression.accept(new EvaluatorCompiler(positions, false));
  }

  /**
   * As {@link #of}, for use while planning, which must stay quick: it also fails where a function
   * would take or give a very long value.
   */
  static Evaluator frugal(Expression expression, ToIntFunction<Column> positions) {
    return expression.accept(new EvaluatorCompiler(positions, true));
  }

  /**
   * Compiles a condition. Its conjuncts run in order and the first that is not TRUE ends the test,
   * so each one guards those after it.
   */
  static Predicate<@Nullable Object[]> condition(
      Expression predicate, ToIntFunction<Column> positions) {
    Evaluator[] conjuncts =
        mapAll(Junction.conjuncts(predicate), conjunct -> of(conjunct, positions))
            .toArray(new Evaluator[0]);
    return row -> {
      for (Evaluator conjunct : conjuncts) {
        if (!(conjunct.evaluate(row) instanceof Boolean truth && truth)) {
          return false;
        }
      }
      return true;
    };
  }

  /**
   * The value of an expression, unless it reads a column or a parameter, is volatile, fails or is
   * not {@link #frugal}.
   */
  static Optional<Literal> constant(Expression expression) {
    if (expression instanceof Literal literal) {
      return Optional.of(literal);
    }
    if (!expression.isConstant() || expression.hasParameters()) {
      return Optional.empty();
    }
    try {
      return Optional.of(
          new Literal(frugal(expression, column -> 0).evaluate(new Object[0]), expression.type()));
    } catch (EvaluationException e) {
      // The error belongs to run time, and only if a row reaches the expression.
      return Optional.empty();
    }
  }
}
