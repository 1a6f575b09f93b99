package dev.shardplan.algebra.logical;

import com.google.common.math.LongMath;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.TypeMismatchException;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.ParameterValues;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.type.Type;
import java.util.List;

/** An offset and a limit, which read no column. NULL skips no row, and keeps all. */
public record Slice(Expression offset, Expression limit) {
  /** What a parameter is priced as: about a page of rows. */
  private static final long ASSUMED_COUNT = 100;

  public Slice {
    for (Expression count : List.of(offset, limit)) {
      if (!count.isConstant() || (!count.hasParameters() && Evaluator.constant(count).isEmpty())) {
        throw new InvalidQueryException("a limit or an offset must be a constant or a parameter");
      }
      if (!count.type().isInteger() && !Typing.isUntyped(count)) {
        throw new TypeMismatchException(
            "a limit or an offset must be a whole number, but is " + count);
      }
    }
    offset = checked(offset);
    limit = checked(limit);
  }

  public static Slice of(long offset, long limit) {
    return new Slice(Literal.of(offset), Literal.of(limit));
  }

  private static Expression checked(Expression count) {
    Expression whole = Typing.convert(count, Type.BIGINT);
    return whole.hasParameters()
        ? whole
        : count.type().kind() == Type.Kind.NULL || Evaluator.constant(whole).orElseThrow().isNull()
            ? new Literal(null, Type.BIGINT)
            : Literal.of(ParameterValues.inOrder().count(whole, 0));
  }

  public boolean hasParameters() {
    return offset.hasParameters() || limit.hasParameters();
  }

  public long assumedOffset() {
    return assumed(offset, 0);
  }

  public long assumedLimit() {
    return assumed(limit, Sort.NO_LIMIT);
  }

  private static long assumed(Expression count, long ifNull) {
    return count.hasParameters() ? ASSUMED_COUNT : ParameterValues.inOrder().count(count, ifNull);
  }

  /** These rows of the input, in the order of the keys. */
  public LogicalNode of(LogicalNode input, List<SortKey> keys) {
    return hasParameters()
        ? new GenericLimit(input, keys, this)
        : new Sort(input, keys, assumedOffset(), assumedLimit());
  }

  public Slice bind(ParameterValues values) {
    return of(values.count(offset, 0), values.count(limit, Sort.NO_LIMIT));
  }

  /** Whether the row of this number, counted from 1, comes after those that are skipped. */
  public Expression isPastOffset(Column number) {
    return new Comparison(Comparison.Comparator.GT, number, orElse(offset, 0));
  }

  /** Whether the row of this number is skipped or kept, and not left over. */
  public Expression isWithinEnd(Column number) {
    // A decimal, since the sum of two counts may not be a bigint.
    Functions.Resolved sum =
        Functions.standard()
            .resolve(
                "+",
                List.of(
                    Typing.cast(orElse(offset, 0), Type.DECIMAL), orElse(limit, Sort.NO_LIMIT)));
    return new Comparison(
        Comparison.Comparator.LTE,
        number,
        hasParameters()
            ? new Call((ScalarFunction) sum.function(), sum.arguments())
            : Literal.of(LongMath.saturatedAdd(assumedOffset(), assumedLimit())));
  }

  /** Whether any row is kept. */
  public Expression keepsRows() {
    return new Comparison(Comparison.Comparator.GT, orElse(limit, 1), Literal.of(0));
  }

  private static Expression orElse(Expression count, long ifNull) {
    return count.hasParameters()
        ? Typing.coalesce(List.of(count, Literal.of(ifNull)))
        : Literal.of(assumed(count, ifNull));
  }
}
