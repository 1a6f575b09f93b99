package dev.shardplan.algebra;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import java.text.Normalizer;
import java.util.Locale;
import java.util.stream.IntStream;

/** Names match without regard to case; a misspelt one is answered with its nearest neighbour. */
public final class Names {
  private static final int LONGEST_COMPARED = 100;

  private Names() {}

  /** The form in which two names are compared. */
  public static String fold(String name) {
    String lower = name.toLowerCase(Locale.ROOT);
    // An accent may be typed apart from its letter, and a dotted capital I leaves its dot behind.
    return CharMatcher.ascii().matchesAllOf(lower)
        ? lower
        : Normalizer.normalize(lower.replace("i\u0307", "i"), Normalizer.Form.NFC);
  }

  /**
   * How a constant is spelt in files and reports: {@code ORDERED_GATHER} as {@code ordered-gather}.
   */
  public static String of(Enum<?> constant) {
    return fold(constant.name()).replace('_', '-');
  }

  /** The message for a name that is not among the known ones. */
  public static String unknown(String what, String name, Iterable<String> known) {
    String message = "unknown " + what + " \"" + name + "\"";
    String nearest = null;
    int least = Integer.MAX_VALUE;
    for (String candidate : known) {
      // A bare name may be meant for one that stands under a schema.
      String meant =
          name.contains(".") ? candidate : candidate.substring(candidate.lastIndexOf('.') + 1);
      int distance = editDistance(comparable(name), comparable(meant));
      if (distance < least) {
        least = distance;
        nearest = candidate;
      }
    }
    return nearest == null ? message : message + "; the nearest is \"" + nearest + "\"";
  }

  /** Whether two names fold alike. */
  public static boolean same(String name, String other) {
    for (int i = 0; i < Math.max(name.length(), other.length()); i++) {
      int one = i < name.length() ? Ascii.toLowerCase(name.charAt(i)) : -1;
      int another = i < other.length() ? Ascii.toLowerCase(other.charAt(i)) : -1;
      if (one != another) {
        return Math.max(one, another) > Ascii.MAX && fold(name).equals(fold(other));
      }
    }
    return true;
  }

  private static String comparable(String name) {
    return fold(name.substring(0, Math.min(name.length(), LONGEST_COMPARED)));
  }

  private static int editDistance(String from, String to) {
    int[] row = IntStream.rangeClosed(0, to.length()).toArray();
    for (int i = 1; i <= from.length(); i++) {
      int diagonal = row[0];
      row[0] = i;
      for (int j = 1; j <= to.length(); j++) {
        int replaced = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[to.length()];
  }
}
