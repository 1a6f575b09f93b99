package dev.shardplan.algebra.expression;

import static com.google.common.base.Preconditions.checkArgument;

import dev.shardplan.algebra.type.Type;
import java.util.List;

/** The result of the first branch whose condition is TRUE. No other result is evaluated. */
public final class Case extends Expression {
  /** The operands are each branch's condition and result in turn, and last the ELSE result. */
  public Case(Type type, List<? extends Expression> operands) {
    super(type, "case", operands);
    checkArgument(
        operands.size() >= 3 && operands.size() % 2 == 1, "a CASE needs a branch and an ELSE");
  }

  public int branchCount() {
    return operands().size() / 2;
  }

  public Expression condition(int branch) {
    return operands().get(2 * branch);
  }

  public Expression result(int branch) {
    return operands().get(2 * branch + 1);
  }

  public Expression otherwise() {
    return operands().get(operands().size() - 1);
  }

  @Override
  Expression withOperands(List<Expression> replacements) {
    return new Case(type(), replacements);
  }

  @Override
  public <R> R accept(Visitor<R> visitor) {
    return visitor.caseWhen(this);
  }
}
