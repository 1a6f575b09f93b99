package dev.shardplan.algebra.expression;

import dev.shardplan.algebra.type.TimeZones;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * How a result follows one argument while the others stay as they are. Between two bounds of the
 * argument, each result lies between those of the bounds, wherever neither fails. NaN counts as
 * above all numbers, and must give NaN or fail.
 *
 * @param rises whether a greater argument gives no smaller result; if not, it gives no greater one
 * @param margin for a function that is out of order in some places, as where clocks are set back
 * @param within for one that starts again, as the month does each year: whether it does not do so
 *     between two values
 */
public record Monotony(boolean rises, Margin margin, @Nullable BiPredicate<Object, Object> within) {
  public static final Monotony RISING = new Monotony(true, (bound, isUpper) -> bound, null);
  public static final Monotony FALLING = new Monotony(false, (bound, isUpper) -> bound, null);

  private static final int MOST_DAYS_MOVED = 10;

  /** Moves a bound outwards, to a value whose result does bound those of all within. */
  @FunctionalInterface
  public interface Margin {
    /** Null if there is none. */
    @Nullable Object beyond(Object bound, boolean isUpper);
  }

  /** What a function says of itself. */
  @FunctionalInterface
  public interface Rule {
    /**
     * Null if the result follows no order.
     *
     * @param varying the position of the one argument that has no value; no other is NULL
     */
    @Nullable Monotony of(int varying, Arguments constants);
  }

  /** Rising around each date or time that passes the test, as one every few days does. */
  public static Monotony risingAround(Predicate<Object> isInOrder) {
    return new Monotony(
        true, (bound, isUpper) -> nearest((Temporal) bound, isUpper ? 1 : -1, isInOrder), null);
  }

  /** That of a step between instants and the local times of a zone. */
  public static Monotony risingIn(ZoneId zone) {
    return risingAround(time -> TimeZones.isSteady(time, zone));
  }

  private static @Nullable Object nearest(Temporal start, int step, Predicate<Object> test) {
    try {
      Temporal time = start;
      for (int days = 0; days < MOST_DAYS_MOVED; days++) {
        if (test.test(time)) {
          return time;
        }
        time = time.plus(step, ChronoUnit.DAYS);
      }
      return null;
    } catch (DateTimeException | ArithmeticException e) {
      return null;
    }
  }

  /** This, but only between two values that pass the test. */
  public Monotony onlyWithin(BiPredicate<Object, Object> test) {
    return new Monotony(rises, margin, test);
  }
}
