package dev.shardplan.algebra.expression;

import dev.shardplan.algebra.type.Type;
import java.util.List;

/** The first operand that is not NULL. Later ones are not evaluated. */
public final class Coalesce extends Expression {
  public Coalesce(Type type, List<? extends Expression> operands) {
    super(type, "coalesce", operands);
  }

  @Override
  Expression withOperands(List<Expression> replacements) {
    return new Coalesce(type(), replacements);
  }

  @Override
  public <R> R accept(Visitor<R> visitor) {
    return visitor.coalesce(this);
  }
}
