package dev.shardplan.algebra.expression;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.type.Casts;
import dev.shardplan.algebra.type.Type;
import java.util.List;
import java.util.Optional;

/** Converts a value to another type, by the rules of {@link Casts}. */
public final class Cast extends Expression {
  public Cast(Expression operand, Type type) {
    super(type, type.kind(), ImmutableList.of(operand), false, Casts.canFail(operand.type(), type));
  }

  public Expression operand() {
    return operands().get(0);
  }

  /** How the result follows the operand, if it keeps order. */
  public Optional<Monotony> monotony() {
    Type from = operand().type();
    Type to = type();
    if (from.isPointInTime() && to.isPointInTime()) {
      boolean isInstant = from.kind() == Type.Kind.TIMESTAMPTZ;
      return Optional.of(
          isInstant == (to.kind() == Type.Kind.TIMESTAMPTZ)
              ? Monotony.RISING
              : Monotony.risingIn((isInstant ? from : to).zone()));
    }
    return (from.isNumber() && to.isNumber()) || keepsValue()
        ? Optional.of(Monotony.RISING)
        : Optional.empty();
  }

  /** Whether the result equals the operand, unless the cast fails. */
  public boolean keepsValue() {
    Type from = operand().type();
    Type to = type();
    return switch (to.kind()) {
      case SMALLINT, INTEGER, BIGINT -> from.isInteger();
      case DECIMAL ->
          from.isInteger()
              || (from.kind() == Type.Kind.DECIMAL
                  && (to.precision() == 0 || (from.precision() > 0 && from.scale() <= to.scale())));
      case DOUBLE ->
          from.isFloatingPoint() || (from.isInteger() && from.kind() != Type.Kind.BIGINT);
      default -> from.isText() && to.isText() && Casts.changesNothing(from, to);
    };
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
