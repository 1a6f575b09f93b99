package dev.shardplan.algebra.function;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import com.google.common.primitives.Ints;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.type.Values;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A template such as {@code FM9,990.00}, by which a number is written. */
final class NumberPattern {
  private static final int REAL_DIGITS = 6;
  private static final int DOUBLE_DIGITS = 15;
  private static final String TEXT = "([ $%#()/:]*)";
  private static final Pattern FORM =
      Pattern.compile("(FM)?" + TEXT + "(S)?([90,G]*)(?:([.D])([90]*))?" + TEXT);

  private final boolean padded;
  private final String prefix;
  private final boolean showsPlus;
  private final String whole;
  private final boolean hasPoint;
  private final String fraction;
  private final String suffix;

  NumberPattern(String template) {
    Matcher form = FORM.matcher(template.toUpperCase(Locale.ROOT));
    if (!form.matches() || CharMatcher.anyOf("90").matchesNoneOf(template)) {
      throw new EvaluationException(
          "the number pattern \""
              + template
              + "\" is not supported; write one such as \"FM9,990.00\"");
    }
    padded = form.group(1) == null;
    prefix = form.group(2);
    showsPlus = form.group(3) != null;
    whole = form.group(4).replace('G', ',');
    hasPoint = form.group(5) != null;
    fraction = Objects.toString(form.group(6), "");
    suffix = form.group(7);
  }

  /**
   * A real or a double is rounded from its binary value, and shows only the digits that are
   * certain.
   */
  String format(Number number) {
    BigDecimal decimal = Values.toDecimal(number);
    if (!(number instanceof Double || number instanceof Float)) {
      BigDecimal rounded = decimal.setScale(fraction.length(), RoundingMode.HALF_UP);
      return format(rounded, rounded.signum() < 0, fraction);
    }
    BigDecimal exact = new BigDecimal(number.doubleValue());
    int room =
        (number instanceof Float ? REAL_DIGITS : DOUBLE_DIGITS)
            - exact.setScale(0, RoundingMode.HALF_EVEN).precision();
    int places = Ints.constrainToRange(room, 0, fraction.length());
    return format(
        exact.setScale(places, RoundingMode.HALF_EVEN),
        Math.copySign(1, number.doubleValue()) < 0,
        fraction.substring(0, places));
  }

  private String format(BigDecimal rounded, boolean isNegative, String fraction) {
    String digits = rounded.abs().toPlainString();
    String before =
        digits.substring(0, digits.length() - (fraction.isEmpty() ? 0 : fraction.length() + 1));
    String after = digits.substring(digits.length() - fraction.length());
    if (!padded) {
      after =
          Strings.padEnd(
              CharMatcher.is('0').trimTrailingFrom(after), fraction.lastIndexOf('0') + 1, '0');
    }
    if (before.equals("0") && !after.isEmpty()) {
      before = "";
    }
    String body =
        before.length() > whole.replace(",", "").length()
            ? (whole + (hasPoint ? "." : "") + fraction).replaceAll("\\d", "#")
            : wholePart(before) + (hasPoint && !fraction.isEmpty() ? "." : "") + after;
    String signed = (isNegative ? "-" : showsPlus ? "+" : "") + body;
    int width = 1 + whole.length() + (fraction.isEmpty() ? 0 : 1 + fraction.length());
    return prefix
        + Strings.padStart(signed, padded ? Math.max(width, 1 + body.length()) : 0, ' ')
        + suffix;
  }

  /** Fills the places from the right, for as long as digits or a place marked 0 remain. */
  private String wholePart(String digits) {
    StringBuilder reversed = new StringBuilder();
    int remaining = digits.length();
    int firstZero = whole.contains("0") ? whole.indexOf('0') : whole.length();
    for (int place = whole.length() - 1; remaining > 0 || place >= firstZero; place--) {
      reversed.append(
          whole.charAt(place) == ',' ? ',' : remaining > 0 ? digits.charAt(--remaining) : '0');
    }
    return reversed.reverse().toString();
  }
}
