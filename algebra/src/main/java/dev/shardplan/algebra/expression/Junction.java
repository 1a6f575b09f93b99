package dev.shardplan.algebra.expression;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.type.Type;
import java.util.Collection;
import java.util.List;

/** An AND or an OR of two or more operands, evaluated from the left. */
public final class Junction extends Expression {
  /** AND or OR. */
  public enum Connective {
    AND,
    OR;

    public Connective dual() {
      return this == AND ? OR : AND;
    }

    /** The operand that changes nothing. */
    public Literal identity() {
      return this == AND ? Literal.TRUE : Literal.FALSE;
    }

    /** Joins the operands, flattening nested junctions of this kind and leaving out identities. */
    public Expression of(Collection<? extends Expression> operands) {
      if (operands.isEmpty()) {
        return identity();
      }
      ImmutableList.Builder<Expression> flat =
          ImmutableList.builderWithExpectedSize(operands.size());
      for (Expression operand : operands) {
        flat.addAll(split(operand));
      }
      ImmutableList<Expression> all = flat.build();
      return all.isEmpty() ? identity() : all.size() == 1 ? all.get(0) : new Junction(this, all);
    }

    /** The operands that {@link #of} would join into this expression. */
    public ImmutableList<Expression> split(Expression expression) {
      if (expression instanceof Junction junction && junction.connective == this) {
        return junction.operands();
      }
      return expression.equals(identity()) ? ImmutableList.of() : ImmutableList.of(expression);
    }
  }

  private final Connective connective;

  private Junction(Connective connective, List<Expression> operands) {
    super(Type.BOOLEAN, connective, operands);
    this.connective = connective;
  }

  public static Expression and(Collection<? extends Expression> operands) {
    return Connective.AND.of(operands);
  }

  public static Expression and(Expression first, Expression second) {
    return and(ImmutableList.of(first, second));
  }

  public static Expression or(Collection<? extends Expression> operands) {
    return Connective.OR.of(operands);
  }

  public static ImmutableList<Expression> conjuncts(Expression predicate) {
    return Connective.AND.split(predicate);
  }

  public static ImmutableList<Expression> disjuncts(Expression predicate) {
    return Connective.OR.split(predicate);
  }

  public Connective connective() {
    return connective;
  }

  @Override
  Expression withOperands(List<Expression> replacements) {
    return connective.of(replacements);
  }

  @Override
  public <R> R accept(Visitor<R> visitor) {
    return visitor.junction(this);
  }
}
