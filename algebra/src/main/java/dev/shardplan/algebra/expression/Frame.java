package dev.shardplan.algebra.expression;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.TypeMismatchException;
import dev.shardplan.algebra.type.Interval;
import dev.shardplan.algebra.type.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows around the current one that a window function sees. */
public record Frame(Unit unit, Bound start, Bound end, Exclusion exclusion) {
  /** From the start of the partition to the last row that ties with the current one. */
  public static final Frame DEFAULT =
      new Frame(Unit.RANGE, Bound.UNBOUNDED_PRECEDING, Bound.CURRENT_ROW);

  /** What an offset counts: rows, a distance in the one sort key, or groups of tied rows. */
  public enum Unit {
    ROWS,
    RANGE,
    GROUPS
  }

  /** Where a bound lies, from the first row to the last. */
  public enum Direction {
    UNBOUNDED_PRECEDING,
    PRECEDING,
    CURRENT_ROW,
    FOLLOWING,
    UNBOUNDED_FOLLOWING
  }

  /** Which rows between the bounds are left out. The group is the current row and its ties. */
  public enum Exclusion {
    NO_OTHERS,
    CURRENT_ROW,
    GROUP,
    TIES
  }

  /**
   * One end of a frame.
   *
   * @param offset a number or an {@link Interval} for PRECEDING and FOLLOWING, else null
   */
  public record Bound(Direction direction, @Nullable Object offset) {
    public static final Bound UNBOUNDED_PRECEDING = new Bound(Direction.UNBOUNDED_PRECEDING, null);
    public static final Bound CURRENT_ROW = new Bound(Direction.CURRENT_ROW, null);
    public static final Bound UNBOUNDED_FOLLOWING = new Bound(Direction.UNBOUNDED_FOLLOWING, null);

    public Bound {
      offset = Literal.of(offset).value();
      boolean isDistance =
          (offset instanceof Number number && number.doubleValue() >= 0)
              || (offset instanceof Interval interval && interval.totalMicros().signum() >= 0);
      boolean needsOffset = direction == Direction.PRECEDING || direction == Direction.FOLLOWING;
      if (needsOffset ? !isDistance : offset != null) {
        throw new InvalidQueryException(
            "PRECEDING and FOLLOWING, and only they, take a constant offset that is not negative");
      }
    }
  }

  public Frame {
    if (start.direction == Direction.UNBOUNDED_FOLLOWING
        || end.direction == Direction.UNBOUNDED_PRECEDING
        || start.direction.compareTo(end.direction) > 0) {
      throw new InvalidQueryException("a window frame cannot start after it ends");
    }
  }

  /** A frame that leaves no row out. */
  public Frame(Unit unit, Bound start, Bound end) {
    this(unit, start, end, Exclusion.NO_OTHERS);
  }

  /** Checks that the offsets can be measured along the window's order. */
  public void checkAgainst(List<SortKey> order) {
    for (Bound bound : ImmutableList.of(start, end)) {
      if (bound.offset == null) {
        continue;
      }
      if (unit != Unit.RANGE) {
        if (!(bound.offset instanceof Long)) {
          throw new TypeMismatchException("a " + unit + " offset must be a whole number");
        }
      } else if (order.size() != 1) {
        throw new InvalidQueryException(
            "a RANGE frame with an offset needs exactly one ORDER BY column");
      } else {
        Type key = order.get(0).column().type();
        if (!(bound.offset instanceof Interval ? key.isPointInTime() : key.isNumber())) {
          throw new TypeMismatchException(
              "the RANGE offset " + bound.offset + " does not fit an order of type " + key);
        }
      }
    }
  }
}
