package dev.shardplan.cost.rows;

import com.google.common.base.Strings;
import dev.shardplan.algebra.type.Values;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;

/** Places values on a line, so that one can interpolate between them. */
final class NumberLine {
  private static final int LEADING_CHARACTERS = 6;
  private static final double TEXT_RADIX = 128;

  private NumberLine() {}

  static boolean isDiscrete(Object value) {
    return value instanceof Long || value instanceof LocalDate;
  }

  /** Whether distances on the line say how many values can lie between. */
  static boolean isMeasurable(Object value) {
    return value instanceof Number number
        ? Double.isFinite(number.doubleValue())
        : value instanceof LocalDate || value instanceof LocalDateTime;
  }

  /** The value's place on the line, on which neighbouring integers or dates are 1 apart. */
  static double position(Object value) {
    if (value instanceof Number number) {
      return number.doubleValue();
    }
    if (value instanceof LocalDate date) {
      return (double) date.toEpochDay();
    }
    if (value instanceof LocalDateTime time) {
      return (double) time.toEpochSecond(ZoneOffset.UTC);
    }
    return position(value.toString(), 0);
  }

  private static double position(String text, int from) {
    double position = 0;
    for (int i = from; i < from + LEADING_CHARACTERS; i++) {
      position =
          position * TEXT_RADIX
              + (i < text.length() ? Math.min(text.charAt(i), TEXT_RADIX - 1) : 0);
    }
    return position;
  }

  /** How far, from 0 to 1, a value lies along the way from one bound to the next. */
  static double share(Object low, Object value, Object high) {
    double share;
    if (low instanceof String first && high instanceof String last) {
      int skipped = Strings.commonPrefix(first, last).length();
      share =
          (position((String) value, skipped) - position(first, skipped))
              / (position(last, skipped) - position(first, skipped));
    } else {
      share = (position(value) - position(low)) / (position(high) - position(low));
    }
    return share >= 0 && share <= 1 ? share : 0.5;
  }

  /** The value that lies a share of the way between two, or the nearer one if none can be made. */
  static Object between(Object low, Object high, double share) {
    double position = position(low) + share * (position(high) - position(low));
    if (low instanceof Long) {
      return Math.round(position);
    }
    if (low instanceof Double) {
      return position;
    }
    if (low instanceof BigDecimal decimal && Double.isFinite(position)) {
      return BigDecimal.valueOf(position).setScale(decimal.scale(), RoundingMode.HALF_UP);
    }
    if (low instanceof LocalDate) {
      return LocalDate.ofEpochDay(Math.round(position));
    }
    if (low instanceof LocalDateTime) {
      return LocalDateTime.ofEpochSecond(Math.round(position), 0, ZoneOffset.UTC);
    }
    return share < 0.5 ? low : high;
  }

  /** How many of the sorted values are below this one, or at or below it. */
  static int countBelow(Object[] sorted, Object value, boolean inclusive) {
    int low = 0;
    int high = sorted.length;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (Values.compare(sorted[middle], value) < (inclusive ? 1 : 0)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
