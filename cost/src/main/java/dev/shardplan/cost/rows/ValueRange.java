package dev.shardplan.cost.rows;

import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.type.NumberLine;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/** The values that comparisons with constants allow. A null end is open. */
record ValueRange(
    @Nullable Object low, boolean includesLow, @Nullable Object high, boolean includesHigh) {
  static final ValueRange ALL = new ValueRange(null, false, null, false);

  /** The range that a test allows its left side, or null if it is no bound by a constant. */
  static @Nullable ValueRange of(Expression test) {
    if (!(test instanceof Comparison bound && bound.right() instanceof Literal literal)
        || literal.value() == null) {
      return null;
    }
    return switch (bound.comparator()) {
      case LT -> new ValueRange(null, false, literal.value(), false);
      case LTE -> new ValueRange(null, false, literal.value(), true);
      case GT -> new ValueRange(literal.value(), false, null, false);
      case GTE -> new ValueRange(literal.value(), true, null, false);
      default -> null;
    };
  }

  /** The texts that start so. */
  static ValueRange startingWith(String prefix) {
    return new ValueRange(
        prefix, true, prefix + Character.toString(Character.MAX_CODE_POINT), true);
  }

  ValueRange and(ValueRange other) {
    ValueRange lower =
        other.low == null
                || (low != null && Values.compare(low, other.low) >= (includesLow ? 1 : 0))
            ? this
            : other;
    ValueRange upper =
        other.high == null
                || (high != null && Values.compare(other.high, high) >= (includesHigh ? 1 : 0))
            ? this
            : other;
    return new ValueRange(lower.low, lower.includesLow, upper.high, upper.includesHigh);
  }

  static boolean isDiscrete(Type type) {
    return type.isInteger() || type.equals(Type.DATE);
  }

  /** How many values of a type fit into it, which is infinite but for whole numbers and days. */
  double room(Type type) {
    if (low == null
        || high == null
        || !isDiscrete(type)
        || !isOnLineOf(type, low)
        || !isOnLineOf(type, high)) {
      return Double.POSITIVE_INFINITY;
    }
    double from = NumberLine.position(low);
    double to = NumberLine.position(high);
    return (includesHigh ? Math.floor(to) : Math.ceil(to) - 1)
        - (includesLow ? Math.ceil(from) : Math.floor(from) + 1)
        + 1;
  }

  private static boolean isOnLineOf(Type type, Object value) {
    return NumberLine.isMeasurable(value) && (type.isInteger() || value instanceof LocalDate);
  }

  /** How many of the sorted values come before the range. */
  int countBefore(Object[] sorted) {
    return low == null ? 0 : NumberLine.countBelow(sorted, low, !includesLow);
  }

  /** How many of the sorted values do not come after the range. */
  int countUpTo(Object[] sorted) {
    return high == null ? sorted.length : NumberLine.countBelow(sorted, high, includesHigh);
  }
}
