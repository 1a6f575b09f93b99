package dev.shardplan.optimizer.normalize;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.type.Type;
import java.util.List;
import java.util.stream.IntStream;

/** Small questions about conditions that several rules ask. */
public final class Predicates {
  private Predicates() {}

  /** The columns pairwise equal, with NULLs equal too. */
  public static Expression allNotDistinct(List<Column> left, List<Column> right) {
    return Junction.and(
        IntStream.range(0, left.size())
            .mapToObj(i -> Comparison.notDistinct(left.get(i), right.get(i)))
            .toList());
  }

  /**
   * The test of a value against constants that it has been compared with one by one. A written list
   * would be rounded to reals, which these must not be.
   */
  static Expression in(Expression operand, List<Literal> items) {
    boolean needsDoubles =
        operand.type().equals(Type.REAL)
            && !Iterables.all(items, item -> item.type().equals(Type.REAL));
    return Typing.in(
        operand, mapAll(items, item -> needsDoubles ? Typing.convert(item, Type.DOUBLE) : item));
  }

  /** The equality with the same three truth values, in a form that no join takes for a key. */
  static Expression asResidual(Expression equality) {
    return Comparison.equal(equality, Literal.TRUE);
  }

  /** Whether the conjunct equates something of some inputs with something of others. */
  public static boolean isJoinKey(Expression conjunct, List<LogicalNode> inputs) {
    return conjunct instanceof Comparison equality
        && equality.isEquality()
        && !equality.isVolatile()
        && !equality.left().columns().isEmpty()
        && !equality.right().columns().isEmpty()
        && !Iterables.any(
            inputs,
            input ->
                equality.left().readsAny(input.columns())
                    && equality.right().readsAny(input.columns()));
  }
}
