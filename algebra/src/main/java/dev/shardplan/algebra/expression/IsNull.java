package dev.shardplan.algebra.expression;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.type.Type;
import java.util.List;

/** Tests for NULL. */
public final class IsNull extends Expression {
  public IsNull(Expression operand) {
    super(Type.BOOLEAN, "is null", ImmutableList.of(operand));
  }

  public Expression operand() {
    return operands().get(0);
  }

  @Override
  Expression withOperands(List<Expression> replacements) {
    return new IsNull(replacements.get(0));
  }

  @Override
  public <R> R accept(Visitor<R> visitor) {
    return visitor.isNull(this);
  }
}
