package dev.shardplan.algebra.expression;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.type.Type;
import java.util.List;

/** Negation; NOT NULL is NULL. */
public final class Not extends Expression {
  public Not(Expression operand) {
    super(Type.BOOLEAN, "not", ImmutableList.of(operand));
  }

  public Expression operand() {
    return operands().get(0);
  }

  @Override
  Expression withOperands(List<Expression> replacements) {
    return new Not(replacements.get(0));
  }

  @Override
  public <R> R accept(Visitor<R> visitor) {
    return visitor.not(this);
  }
}
