package dev.shardplan.algebra.type;

import com.google.common.base.Ascii;
import java.math.BigDecimal;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.Comparator;

/**
 * Order, equality and text form for values whose {@link Type} is not at hand. Each is treated as
 * the family that its class belongs to.
 */
public final class Values {
  /** Orders values of one family. Numbers compare exactly across their types. */
  public static final Comparator<Object> ORDER = Values::compare;

  private static final int LONGEST_SHOWN = 60;

  private Values() {}

  /** Numbers by value with NaN above all, text by code point, the rest as in PostgreSQL. */
  public static int compare(Object left, Object right) {
    return TypeOperators.ofValue(left).compare(left, right);
  }

  /** SQL equality of two values, neither of them NULL. */
  public static boolean equal(Object left, Object right) {
    return TypeOperators.ofValue(left).equal(left, right);
  }

  /**
   * A stand-in whose {@code equals} and {@code hashCode} follow SQL equality, for hash tables. A
   * fractional double and a decimal differ here; a plan casts one of them before they meet.
   */
  public static Object key(Object value) {
    return TypeOperators.ofValue(value).key(value);
  }

  /** As {@link Type#toText}, with instants in UTC. */
  public static String toText(Object value) {
    return Type.OPAQUE.toText(value);
  }

  /** A number's value as a decimal; a real or a double gives the digits that it prints with. */
  public static BigDecimal toDecimal(Number number) {
    return NumberOperators.toDecimal(number);
  }

  /** Whether this is a time that is finer than the microseconds which can be stored or sent. */
  public static boolean hasNanoseconds(Object value) {
    return value instanceof Temporal time
        && time.isSupported(ChronoField.NANO_OF_SECOND)
        && time.get(ChronoField.NANO_OF_SECOND) % TemporalOperators.NANOS_PER_MICRO != 0;
  }

  /** Ends the message that a value does not fit a type. */
  public static String reasonNotToFit(Object value) {
    return hasNanoseconds(value) ? ", which holds microseconds" : "";
  }

  /** Names a value in a message, without printing much of it. */
  public static String describe(Object value) {
    if (TypeOperators.ofValue(value) instanceof NestedOperators) {
      // It may be a whole row.
      return "a nested value";
    }
    return "the value \""
        + shortened(toText(value))
        + "\" ("
        + value.getClass().getSimpleName()
        + ")";
  }

  static String shortened(String text) {
    return Ascii.truncate(text, LONGEST_SHOWN, "...");
  }
}
