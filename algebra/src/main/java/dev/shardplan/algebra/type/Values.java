package dev.shardplan.algebra.type;

import com.google.common.base.Ascii;
import java.math.BigDecimal;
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
