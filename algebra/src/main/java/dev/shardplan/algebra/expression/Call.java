package dev.shardplan.algebra.expression;

import dev.shardplan.algebra.type.Type;
import java.util.List;

/** A function or an arithmetic operator applied to its operands. */
public final class Call extends Expression {
  private final ScalarFunction function;

  /** The arguments must already have the types of the function's parameters. */
  public Call(ScalarFunction function, List<? extends Expression> arguments) {
    this(function, arguments, function.signature().resultType(arguments));
  }

  private Call(ScalarFunction function, List<? extends Expression> arguments, Type type) {
    super(type, function, arguments, function.isVolatile(), function.canFailOn(arguments));
    this.function = function;
  }

  public ScalarFunction function() {
    return function;
  }

  @Override
  Expression withOperands(List<Expression> replacements) {
    return new Call(function, replacements, type());
  }

  @Override
  public <R> R accept(Visitor<R> visitor) {
    return visitor.call(this);
  }
}
