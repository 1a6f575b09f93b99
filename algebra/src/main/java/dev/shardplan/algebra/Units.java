package dev.shardplan.algebra;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableSet;
import com.google.common.primitives.Ints;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;

/** Amounts as people read them, with three significant digits. */
public final class Units {
  private static final MathContext THREE_DIGITS = new MathContext(3);

  private Units() {}

  public static String bytes(double bytes) {
    return scaled(bytes, " B", " kB", " MB", " GB", " TB", " PB");
  }

  public static String rows(double rows) {
    return count(rows) + (Math.rint(rows) == 1 ? " row" : " rows");
  }

  public static String count(double count) {
    return scaled(count, "", "k", "M", "G", "T");
  }

  public static String seconds(double seconds) {
    if (seconds >= 7200) {
      return digits(seconds / 3600) + " h";
    }
    if (seconds >= 120) {
      return digits(seconds / 60) + " min";
    }
    return seconds == 0 ? "0 s" : scaled(Math.max(1, seconds * 1e6), " us", " ms", " s");
  }

  /** Such as {@code 0.25×}. */
  public static String ratio(double factor) {
    return (factor < 100 ? digits(factor) : count(factor)) + "×";
  }

  private static String scaled(double amount, String... units) {
    int unit = 0;
    for (amount = Math.rint(amount); amount >= 999.5 && unit < units.length - 1; unit++) {
      amount /= 1000;
    }
    return digits(amount) + units[unit];
  }

  private static String digits(double amount) {
    if (!(amount < 1e6)) {
      return String.format(Locale.ROOT, "%.1e", amount);
    }
    return BigDecimal.valueOf(amount).round(THREE_DIGITS).stripTrailingZeros().toPlainString();
  }

  /** Names with each run of consecutive numbers shortened, as in {@code worker-1..8}. */
  public static String machines(Collection<String> machines) {
    List<String> names = ImmutableSet.copyOf(machines).asList();
    StringJoiner runs = new StringJoiner(", ");
    for (int start = 0; start < names.size(); ) {
      String stem = CharMatcher.inRange('0', '9').trimTrailingFrom(names.get(start));
      Integer first = Ints.tryParse(names.get(start).substring(stem.length()));
      int end = start + 1;
      while (first != null
          && end < names.size()
          && names.get(end).equals(stem + (first + end - start))) {
        end++;
      }
      runs.add(
          names.get(start)
              + (end > start + 1 ? ".." + names.get(end - 1).substring(stem.length()) : ""));
      start = end;
    }
    return runs.toString();
  }
}
