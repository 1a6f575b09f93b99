package dev.shardplan.spark;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BitwiseAnd;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ShiftRight;
import org.apache.spark.sql.catalyst.expressions.UnscaledValue;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.jspecify.annotations.Nullable;

/**
 * The exact sum of decimals that fit a long, as sums of longs. Spark's own keeps a wider decimal as
 * bytes, and parses them again for each row. Here a value's bits are cut into pieces that are added
 * apart, and put together once for a group.
 *
 * @param sums those of the pieces, the lowest first
 * @param type that of Spark's own sum
 */
record DecimalSum(List<DeclarativeAggregate> sums, DecimalType type) {
  /** Leaves room for 68 billion rows of one group in one task. More is an overflow error. */
  private static final int PIECE_BITS = 27;

  static Optional<DecimalSum> of(Expression value) {
    // Each piece evaluates the value again.
    if (!value.deterministic()
        || !(value.dataType() instanceof DecimalType digits)
        || digits.precision() > Decimal.MAX_LONG_DIGITS()) {
      return Optional.empty();
    }
    int highest = (BigInteger.TEN.pow(digits.precision()).bitLength() - 1) / PIECE_BITS;
    return Optional.of(
        new DecimalSum(
            IntStream.rangeClosed(0, highest)
                .<DeclarativeAggregate>mapToObj(
                    i -> new Sum(piece(value, i, i == highest), Catalyst.EXACT))
                .toList(),
            (DecimalType) new Sum(value, Catalyst.EXACT).dataType()));
  }

  /** The highest piece keeps the sign. */
  private static Expression piece(Expression value, int position, boolean isHighest) {
    Expression shifted =
        new ShiftRight(new UnscaledValue(value), Catalyst.integer(position * PIECE_BITS));
    return isHighest
        ? shifted
        : new BitwiseAnd(shifted, Catalyst.constant((1L << PIECE_BITS) - 1, DataTypes.LongType));
  }

  /** The sum, from the results of {@link #sums}. */
  Expression total(List<Expression> pieces) {
    DecimalType result = type;
    return Catalyst.apply(row -> total(row, result), pieces, result, true);
  }

  private static @Nullable Decimal total(InternalRow pieces, DecimalType type) {
    if (pieces.isNullAt(0)) {
      return null;
    }
    // A BigDecimal works in a long for as long as that will do.
    BigDecimal unscaled = BigDecimal.ZERO;
    for (int i = pieces.numFields() - 1; i >= 0; i--) {
      unscaled =
          unscaled
              .multiply(BigDecimal.valueOf(1L << PIECE_BITS))
              .add(BigDecimal.valueOf(pieces.getLong(i)));
    }
    return unscaled.precision() <= Decimal.MAX_LONG_DIGITS()
        ? Decimal.apply(unscaled.longValue(), type.precision(), type.scale())
        : Decimal.apply(unscaled.movePointLeft(type.scale()), type.precision(), type.scale());
  }
}
