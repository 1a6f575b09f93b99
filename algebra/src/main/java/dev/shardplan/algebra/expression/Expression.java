package dev.shardplan.algebra.expression;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Limits;
import dev.shardplan.algebra.type.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A typed computation on one row. Expressions are equal when their structure is. */
public abstract sealed class Expression
    permits Column,
        Literal,
        Parameter,
        Call,
        Comparison,
        Junction,
        Not,
        IsNull,
        InList,
        Like,
        Case,
        Coalesce,
        Cast {
  private final Type type;
  private final Object detail;
  private final ImmutableList<Expression> operands;
  private final int hash;
  private final int size;
  private final int depth;
  private final boolean isVolatile;
  private final boolean canFail;
  private final boolean readsColumns;
  private final boolean hasParameters;
  // Racy but safe: every thread computes the same immutable set.
  private @Nullable ImmutableSet<Column> columns;

  /** Does something with each kind of expression. */
  public interface Visitor<R> {
    R column(Column column);

    R literal(Literal literal);

    /** Only a generic plan has parameters. */
    default R parameter(Parameter parameter) {
      throw new InvalidQueryException("the parameter " + parameter + " has no value");
    }

    R call(Call call);

    R comparison(Comparison comparison);

    R junction(Junction junction);

    R not(Not not);

    R isNull(IsNull isNull);

    R inList(InList inList);

    R like(Like like);

    R caseWhen(Case caseWhen);

    R coalesce(Coalesce coalesce);

    R cast(Cast cast);
  }

  /** The detail is whatever, beside class, type and operands, tells two expressions apart. */
  Expression(
      Type type,
      Object detail,
      List<? extends Expression> operands,
      boolean isVolatile,
      boolean canFail) {
    this.type = type;
    this.detail = detail;
    this.operands = ImmutableList.copyOf(operands);
    int combined = detail.hashCode();
    long nodes = 1;
    int deepest = 0;
    boolean anyColumn = this instanceof Column;
    boolean anyParameter = this instanceof Parameter;
    for (int i = 0; i < this.operands.size(); i++) {
      Expression operand = this.operands.get(i);
      combined = 31 * combined + operand.hash;
      nodes += operand.size;
      deepest = Math.max(deepest, operand.depth);
      isVolatile |= operand.isVolatile;
      canFail |= operand.canFail;
      anyColumn |= operand.readsColumns;
      anyParameter |= operand.hasParameters;
    }
    this.hash = combined;
    Limits.EXPRESSION_SIZE.check(nodes);
    Limits.EXPRESSION_DEPTH.check(deepest + 1L);
    this.size = (int) nodes;
    this.depth = deepest + 1;
    this.isVolatile = isVolatile;
    this.readsColumns = anyColumn;
    this.hasParameters = anyParameter;
    // What the values alone decide is worked out when they are bound, as a constant is in planning.
    this.canFail = canFail && (anyColumn || !anyParameter);
  }

  Expression(Type type, Object detail, List<? extends Expression> operands) {
    this(type, detail, operands, false, false);
  }

  public final Type type() {
    return type;
  }

  public final ImmutableList<Expression> operands() {
    return operands;
  }

  /** The number of nodes, were the expression written out. */
  public final int size() {
    return size;
  }

  /** The number of nodes on the longest way down. */
  public final int depth() {
    return depth;
  }

  /** Whether two evaluations on one row may differ. */
  public final boolean isVolatile() {
    return isVolatile;
  }

  /** Whether some row could end the query with an error. */
  public final boolean canFail() {
    return canFail;
  }

  public final boolean hasParameters() {
    return hasParameters;
  }

  /** Whether this has one value for all rows, though parameters may leave that unknown as yet. */
  public final boolean isConstant() {
    return !readsColumns && !isVolatile;
  }

  /** Whether evaluating this on more rows, or more often, cannot be noticed. */
  public final boolean isMovable() {
    return !isVolatile && !canFail;
  }

  /** The columns that this reads, in order of first use. */
  public final ImmutableSet<Column> columns() {
    ImmutableSet<Column> known = columns;
    if (known == null) {
      ImmutableSet.Builder<Column> found = ImmutableSet.builder();
      forEachColumn(found::add);
      known = found.build();
      columns = known;
    }
    return known;
  }

  /** Visits every use of a column. */
  public final void forEachColumn(Consumer<Column> action) {
    if (this instanceof Column column) {
      action.accept(column);
    }
    for (int i = 0; i < operands.size(); i++) {
      operands.get(i).forEachColumn(action);
    }
  }

  public final boolean readsAny(Set<Column> candidates) {
    if (this instanceof Column column) {
      return candidates.contains(column);
    }
    for (int i = 0; i < operands.size(); i++) {
      if (operands.get(i).readsAny(candidates)) {
        return true;
      }
    }
    return false;
  }

  public final boolean readsOnly(Set<Column> available) {
    if (this instanceof Column column) {
      return available.contains(column);
    }
    for (int i = 0; i < operands.size(); i++) {
      if (!operands.get(i).readsOnly(available)) {
        return false;
      }
    }
    return true;
  }

  /** This expression over rewritten operands, or this very object if none changed. */
  public final Expression mapOperands(UnaryOperator<Expression> rewrite) {
    Expression[] changed = null;
    for (int i = 0; i < operands.size(); i++) {
      Expression operand = rewrite.apply(operands.get(i));
      if (changed == null && operand != operands.get(i)) {
        changed = operands.toArray(new Expression[0]);
      }
      if (changed != null) {
        boolean takesItsWidth = type.isInteger() && !(this instanceof Cast);
        changed[i] = takesItsWidth ? Typing.asWideAs(operands.get(i), operand) : operand;
      }
    }
    return changed == null ? this : withOperands(Arrays.asList(changed));
  }

  /** Replaces each outermost part that is a key of the map. */
  public final Expression substitute(Map<? extends Expression, ? extends Expression> replacements) {
    Expression replacement = replacements.get(this);
    return replacement != null
        ? replacement
        : mapOperands(operand -> operand.substitute(replacements));
  }

  abstract Expression withOperands(List<Expression> replacements);

  public abstract <R> R accept(Visitor<R> visitor);

  @Override
  public final boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof Expression that
            && hash == that.hash
            && !(this instanceof Column)
            && getClass() == that.getClass()
            && detail.equals(that.detail)
            && type.equals(that.type)
            && operands.equals(that.operands));
  }

  @Override
  public final int hashCode() {
    return hash;
  }

  @Override
  public final String toString() {
    return ExpressionText.of(this, Column::name);
  }
}
