package dev.shardplan.algebra.expression;

import java.util.Iterator;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * A function that gives rows. It is called on NULL arguments too, may fail, and must give the same
 * rows for the same arguments.
 *
 * @param signature its result is the type of the one column or, for several, a struct of them
 * @param expectedRows how many rows a call with these arguments is expected to give
 */
public record TableFunction(
    String name, Signature signature, Body body, ToDoubleFunction<List<Expression>> expectedRows)
    implements FunctionDefinition {
  /** Gives a value of the result's type for each row. The arguments stay valid. */
  @FunctionalInterface
  public interface Body {
    Iterator<? extends @Nullable Object> apply(Arguments arguments);
  }

  /** One that is expected to give so many rows, whatever its arguments. */
  public TableFunction(String name, Signature signature, Body body, double expectedRows) {
    this(name, signature, body, arguments -> expectedRows);
  }

  @Override
  public String toString() {
    return name;
  }
}
