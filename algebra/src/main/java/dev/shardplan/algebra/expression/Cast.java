package dev.shardplan.algebra.expression;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.type.Casts;
import dev.shardplan.algebra.type.Type;
import java.util.List;

/** Converts a value to another type, by the rules of {@link Casts}. */
public final class Cast extends Expression {
  public Cast(Expression operand, Type type) {
    super(type, type.kind(), ImmutableList.of(operand), false, Casts.canFail(operand.type(), type));
  }

  public Expression operand() {
    return operands().get(0);
  }

  @Override
  Expression withOperands(List<Expression> replacements) {
    return new Cast(replacements.get(0), type());
  }

  @Override
  public <R> R accept(Visitor<R> visitor) {
    return visitor.cast(this);
  }
}
