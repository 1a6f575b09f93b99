package dev.shardplan.algebra.expression;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.type.Type;
import java.util.List;

/** Matches text against a {@link LikePattern}, whose escape character is the backslash. */
public final class Like extends Expression {
  public Like(Expression operand, Expression pattern) {
    super(Type.BOOLEAN, "like", ImmutableList.of(operand, pattern), false, !isWellFormed(pattern));
  }

  private static boolean isWellFormed(Expression pattern) {
    return pattern instanceof Literal literal
        ? !(literal.value() instanceof String text && LikePattern.endsInEscape(text))
        : pattern.hasParameters() && pattern.isConstant();
  }

  public Expression operand() {
    return operands().get(0);
  }

  public Expression pattern() {
    return operands().get(1);
  }

  @Override
  Expression withOperands(List<Expression> replacements) {
    return new Like(replacements.get(0), replacements.get(1));
  }

  @Override
  public <R> R accept(Visitor<R> visitor) {
    return visitor.like(this);
  }
}
