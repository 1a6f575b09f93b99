package dev.shardplan.algebra.type;

/** Places values on a line, so that statistics can interpolate between them. */
public final class NumberLine {
  /** What distances on the line mean. */
  enum Spacing {
    UNKNOWN,
    CONTINUOUS,
    /** Neighbouring values are 1 apart. */
    DISCRETE
  }

  private NumberLine() {}

  /** Whether neighbouring values are 1 apart, as integers and dates are. */
  public static boolean isDiscrete(Object value) {
    return TypeOperators.ofValue(value).spacing(value) == Spacing.DISCRETE;
  }

  /** Whether distances on the line say how many values can lie between. */
  public static boolean isMeasurable(Object value) {
    return TypeOperators.ofValue(value).spacing(value) != Spacing.UNKNOWN;
  }

  /** The value's place on the line. All values of a type that has no line are at 0. */
  public static double position(Object value) {
    return TypeOperators.ofValue(value).position(value).orElse(0);
  }

  /** How far, from 0 to 1, a value lies along the way from one bound to the next. */
  public static double share(Object low, Object value, Object high) {
    double share = TypeOperators.ofValue(low).share(low, value, high);
    return share >= 0 && share <= 1 ? share : 0.5;
  }

  /** The value that lies a share of the way between two, or the nearer one if none can be made. */
  public static Object between(Object low, Object high, double share) {
    double position = position(low) + share * (position(high) - position(low));
    Object made = TypeOperators.ofValue(low).valueAt(position, low);
    return made != null ? made : share < 0.5 ? low : high;
  }

  /** How many of the sorted values are below this one, or at or below it. */
  public static int countBelow(Object[] sorted, Object value, boolean inclusive) {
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
