package dev.shardplan.catalyst;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.catalyst.trees.Scala.list;
import static dev.shardplan.catalyst.trees.Scala.seq;

import com.google.common.math.LongMath;
import dev.shardplan.catalyst.trees.Scala;
import dev.shardplan.catalyst.trees.Trees;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Abs;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BitwiseAnd;
import org.apache.spark.sql.catalyst.expressions.CheckOverflow;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.DecimalAddNoOverflowCheck;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.MakeDecimal;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.ShiftRight;
import org.apache.spark.sql.catalyst.expressions.Subtract;
import org.apache.spark.sql.catalyst.expressions.UnscaledValue;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Adds decimals up as longs, with the same result. Spark does so itself only for those of up to 8
 * digits, and makes a {@code BigDecimal} for each row of any other.
 *
 * <p>A value's digits are cut into parts of 21 bits, and each part has a sum of its own, with room
 * for four trillion rows. Sums, differences and products of decimals are computed as longs too, in
 * the rows where they are sure to fit. Spark's own sum takes the other rows.
 */
final class SumDecimalsAsLongs {
  private static final int BITS = 21;
  private static final int DIGITS_OF_A_LONG = 19;
  private static final int DIGITS_OF_A_WEIGHT = 13;

  /**
   * The upper of two parts then has 29 bits, and so room for as many of the largest values as
   * Spark's own sum has.
   */
  private static final int DIGITS_OF_TWO_PARTS = 15;

  /**
   * Half of what a long holds, which leaves room for the rounding of doubles, and for adding two.
   */
  private static final double LARGEST = 0x1p62;

  /**
   * A decimal's digits as a long, which may be computed only where the bound is below {@link
   * #LARGEST}.
   *
   * @param bound a double, no less than the size of the value or of any step towards it
   */
  private record Unscaled(Expression value, Expression bound) {}

  private SumDecimalsAsLongs() {}

  /** The very operator, unless it is a grouping that has such a sum or average. */
  static LogicalPlan apply(LogicalPlan node) {
    if (!(node instanceof Aggregate)) {
      return node;
    }
    LogicalPlan faster =
        node.mapExpressions(
            expression ->
                Trees.replace(
                    expression,
                    part ->
                        part instanceof AggregateExpression call
                                && !call.isDistinct()
                                && call.deterministic()
                                && call.filter().forall(Expression::deterministic)
                            ? rewritten(call)
                            : null));
    return faster == node || isCompiled((Aggregate) faster) ? faster : node;
  }

  /** Spark compiles no grouping whose groups have too many fields. */
  private static boolean isCompiled(Aggregate grouping) {
    Set<Expression> calls = new HashSet<>();
    Scala.<Expression>list(grouping.expressions())
        .forEach(
            result ->
                result.foreach(
                    part -> {
                      if (part instanceof AggregateExpression) {
                        calls.add(part.canonicalized());
                      }
                      return scala.runtime.BoxedUnit.UNIT;
                    }));
    int fields =
        calls.stream()
            .mapToInt(
                call ->
                    ((AggregateExpression) call).aggregateFunction().aggBufferAttributes().size())
            .sum();
    return grouping.groupingExpressions().size() + fields <= SQLConf.get().wholeStageMaxNumFields();
  }

  private static @Nullable Expression rewritten(AggregateExpression call) {
    Expression function = call.aggregateFunction();
    if (!(function instanceof Sum || function instanceof Average)) {
      return null;
    }
    Expression argument = function.children().head();
    if (function instanceof Sum) {
      return total(call, argument);
    }
    // A value that is computed would be computed again, and slowly, only to be counted.
    Expression total = argument instanceof Attribute ? total(call, argument) : null;
    Expression count =
        new Count(seq(List.of(argument))).toAggregateExpression(false, call.filter());
    return total == null
        ? null
        : Trees.replace(
            ((Average) function).evaluateExpression(),
            part ->
                part instanceof Attribute buffer
                    ? (buffer.dataType() instanceof DecimalType ? total : count)
                    : null);
  }

  private static @Nullable Expression total(AggregateExpression call, Expression argument) {
    Unscaled digits = unscaled(argument);
    if (digits == null || !(new Sum(argument).dataType() instanceof DecimalType type)) {
      return null;
    }
    boolean isNullOnOverflow =
        !Trees.modeOf(call.aggregateFunction()).equals(Optional.of(EvalMode.ANSI()));
    int precision = ((DecimalType) argument.dataType()).precision();
    if (precision <= Decimal.MAX_LONG_DIGITS()) {
      return new CheckOverflow(
          joined(
              parts(digits.value, precision <= DIGITS_OF_TWO_PARTS ? 2 : 3, call.filter()), type),
          type,
          isNullOnOverflow);
    }
    // Without an error, an overflow in the other rows could not be told from there being none.
    if (isNullOnOverflow) {
      return null;
    }
    Expression fits = new LessThan(digits.bound, new Literal(LARGEST, DataTypes.DoubleType));
    // Spark computes what two aggregates share ahead of their filters, but not ahead of an IF.
    Expression small =
        joined(
            parts(
                new If(fits, digits.value, new Literal(null, DataTypes.LongType)),
                3,
                call.filter()),
            type);
    Expression slowly = new If(fits, new Literal(null, argument.dataType()), argument);
    Expression filter =
        call.filter().isEmpty() ? new Not(fits) : new And(call.filter().get(), new Not(fits));
    Sum own = (Sum) call.aggregateFunction().withNewChildren(seq(List.of(slowly)));
    Expression large =
        new CheckOverflow(
            own.toAggregateExpression(false, Option.apply(filter)),
            (DecimalType) small.dataType(),
            false);
    return new CheckOverflow(
        new Coalesce(
            seq(
                List.of(
                    new DecimalAddNoOverflowCheck(small, large, small.dataType()), small, large))),
        type,
        false);
  }

  /** The sums of the value's parts, from the lowest. The highest has the sign. */
  private static List<Expression> parts(Expression value, int count, Option<Expression> filter) {
    return IntStream.range(0, count)
        .<Expression>mapToObj(
            part -> {
              Expression shifted =
                  new ShiftRight(value, new Literal(BITS * part, DataTypes.IntegerType));
              return new Sum(
                      part == count - 1
                          ? shifted
                          : new BitwiseAnd(shifted, Trees.constant((1L << BITS) - 1)))
                  .toAggregateExpression(false, filter);
            })
        .toList();
  }

  /** Most totals fit a long. The others are put together from decimals, which is slow. */
  private static Expression joined(List<Expression> parts, DecimalType type) {
    List<Expression> sizes = new ArrayList<>();
    List<Expression> longs = new ArrayList<>();
    List<Expression> decimals = new ArrayList<>();
    for (Expression part : parts) {
      long weight = 1L << (BITS * longs.size());
      sizes.add(new Multiply(sizeOf(part), new Literal((double) weight, DataTypes.DoubleType)));
      longs.add(new Multiply(part, Trees.constant(weight)));
      Decimal factor = Decimal.apply(BigDecimal.valueOf(weight, type.scale()));
      // The product has at most 38 digits, so Spark rounds none of them away.
      decimals.add(
          new Multiply(
              Trees.cast(part, new DecimalType(DIGITS_OF_A_LONG, 0)),
              new Literal(
                  factor,
                  new DecimalType(Math.max(DIGITS_OF_A_WEIGHT, type.scale()), type.scale()))));
    }
    Expression fits =
        new LessThan(
            Trees.combine(sizes, Add::new),
            new Literal(Math.pow(10, Decimal.MAX_LONG_DIGITS() - 1), DataTypes.DoubleType));
    DecimalType widest = new DecimalType(DecimalType.MAX_PRECISION(), type.scale());
    return new If(
        fits,
        new CheckOverflow(
            new MakeDecimal(
                Trees.combine(longs, Add::new), Decimal.MAX_LONG_DIGITS(), type.scale(), false),
            widest,
            false),
        Trees.combine(
            mapAll(decimals, part -> new CheckOverflow(part, widest, false)),
            (one, other) -> new DecimalAddNoOverflowCheck(one, other, widest)));
  }

  private static Expression sizeOf(Expression whole) {
    return new Abs(Trees.cast(whole, DataTypes.DoubleType), false);
  }

  /** Null unless it is a decimal that fits a long, or is computed exactly from such. */
  private static @Nullable Unscaled unscaled(Expression number) {
    if (!(number.dataType() instanceof DecimalType type)
        || type.scale() < 0
        || type.scale() > Decimal.MAX_LONG_DIGITS()) {
      return null;
    }
    if (!(number instanceof Add || number instanceof Subtract || number instanceof Multiply)) {
      boolean isPlain = number instanceof Attribute || number instanceof Literal;
      Expression value = new UnscaledValue(number);
      return isPlain && type.precision() <= Decimal.MAX_LONG_DIGITS()
          ? new Unscaled(value, new Add(sizeOf(value), new Literal(1.0, DataTypes.DoubleType)))
          : null;
    }
    List<Expression> operands = list(number.children());
    List<Unscaled> sides = new ArrayList<>();
    List<Integer> scales = mapAll(operands, operand -> ((DecimalType) operand.dataType()).scale());
    for (Expression operand : operands) {
      Unscaled side = unscaled(operand);
      if (side == null) {
        return null;
      }
      long shift =
          number instanceof Multiply
              ? 1
              : LongMath.pow(10, Collections.max(scales) - scales.get(sides.size()));
      sides.add(
          shift == 1
              ? side
              : new Unscaled(
                  new Multiply(side.value, Trees.constant(shift)),
                  new Multiply(side.bound, new Literal((double) shift, DataTypes.DoubleType))));
    }
    Unscaled left = sides.get(0);
    Unscaled right = sides.get(1);
    // Spark gives a result that would have too many digits a smaller scale.
    if (type.scale()
        != (number instanceof Multiply ? scales.get(0) + scales.get(1) : Collections.max(scales))) {
      return null;
    }
    return number instanceof Multiply
        ? new Unscaled(new Multiply(left.value, right.value), new Multiply(left.bound, right.bound))
        : new Unscaled(
            number instanceof Add
                ? new Add(left.value, right.value)
                : new Subtract(left.value, right.value),
            new Add(left.bound, right.bound));
  }
}
