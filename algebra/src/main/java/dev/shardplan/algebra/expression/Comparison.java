package dev.shardplan.algebra.expression;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.type.Type;
import java.util.List;

/** Compares two values of one family. */
public final class Comparison extends Expression {
  /** The comparisons. The last two treat NULL as a value, and so are never NULL themselves. */
  public enum Comparator {
    EQ("="),
    NEQ("<>"),
    LT("<"),
    LTE("<="),
    GT(">"),
    GTE(">="),
    NOT_DISTINCT("IS NOT DISTINCT FROM"),
    DISTINCT("IS DISTINCT FROM");

    private final String symbol;

    Comparator(String symbol) {
      this.symbol = symbol;
    }

    public String symbol() {
      return symbol;
    }

    public boolean isNullSafe() {
      return this == NOT_DISTINCT || this == DISTINCT;
    }

    public boolean needsOrder() {
      return this == LT || this == LTE || this == GT || this == GTE;
    }

    public Comparator negated() {
      return switch (this) {
        case EQ -> NEQ;
        case NEQ -> EQ;
        case LT -> GTE;
        case LTE -> GT;
        case GT -> LTE;
        case GTE -> LT;
        case NOT_DISTINCT -> DISTINCT;
        case DISTINCT -> NOT_DISTINCT;
      };
    }

    /** The comparison that holds when the two sides change places. */
    public Comparator mirrored() {
      return switch (this) {
        case LT -> GT;
        case LTE -> GTE;
        case GT -> LT;
        case GTE -> LTE;
        case EQ, NEQ, NOT_DISTINCT, DISTINCT -> this;
      };
    }

    /** The outcome on two values, neither of them NULL. */
    public boolean holds(Object left, Object right) {
      return holds(Type.OPAQUE, left, right);
    }

    public boolean holds(Type type, Object left, Object right) {
      return switch (this) {
        case EQ, NOT_DISTINCT -> type.equal(left, right);
        case NEQ, DISTINCT -> !type.equal(left, right);
        case LT -> type.compare(left, right) < 0;
        case LTE -> type.compare(left, right) <= 0;
        case GT -> type.compare(left, right) > 0;
        case GTE -> type.compare(left, right) >= 0;
      };
    }
  }

  private final Comparator comparator;

  public Comparison(Comparator comparator, Expression left, Expression right) {
    super(Type.BOOLEAN, comparator, ImmutableList.of(left, right));
    this.comparator = comparator;
  }

  public static Comparison equal(Expression left, Expression right) {
    return new Comparison(Comparator.EQ, left, right);
  }

  public static Comparison notDistinct(Expression left, Expression right) {
    return new Comparison(Comparator.NOT_DISTINCT, left, right);
  }

  public Comparator comparator() {
    return comparator;
  }

  public Expression left() {
    return operands().get(0);
  }

  public Expression right() {
    return operands().get(1);
  }

  /** Whether this is an equality, null-safe or not, on which rows could be hashed. */
  public boolean isEquality() {
    return comparator == Comparator.EQ || comparator == Comparator.NOT_DISTINCT;
  }

  /**
   * Whether this is an {@code =} whose sides may stand for each other in another. An integer and a
   * double may not: the one can be compared with a decimal as it is, and the other cannot.
   */
  public boolean isTransitiveEquality() {
    return comparator == Comparator.EQ
        && left().type().isFloatingPoint() == right().type().isFloatingPoint();
  }

  public Comparison mirrored() {
    return new Comparison(comparator.mirrored(), /* left= */ right(), /* right= */ left());
  }

  @Override
  Expression withOperands(List<Expression> replacements) {
    return new Comparison(comparator, replacements.get(0), replacements.get(1));
  }

  @Override
  public <R> R accept(Visitor<R> visitor) {
    return visitor.comparison(this);
  }
}
