package dev.shardplan.sql.parser;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.base.Splitter;
import com.google.common.base.Utf8;
import com.google.common.primitives.Bytes;
import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a quoted text or name stands for. */
final class Quoting {
  private static final Pattern BACKSLASH =
      Pattern.compile(
          "(?s)(?<bytes>(?:\\\\(?:[0-7]{1,3}|x\\p{XDigit}{1,2}))++)|\\\\(?:(?:u(?<short>\\p{XDigit}{4})|U(?<long>\\p{XDigit}{8}))|(?<other>.))");
  private static final Pattern UNICODE =
      Pattern.compile(
          "(?s)\\\\(?:(?<short>\\p{XDigit}{4})|\\+(?<long>\\p{XDigit}{6})|(?<other>.?))");

  private Quoting() {}

  /**
   * @throws IllegalArgumentException if an escape gives no character
   */
  static String unquoted(String token) {
    String text =
        switch (token.charAt(0)) {
          case '$' -> {
            int quote = token.indexOf('$', 1) + 1;
            yield token.substring(quote, token.length() - quote);
          }
          case 'e', 'E' -> unescaped(content(token, 1, true), BACKSLASH);
          case 'u', 'U' -> unescaped(content(token, 2, false), UNICODE);
          case 'n', 'N' -> content(token, 1, false);
          default -> content(token, 0, false);
        };
    checkArgument(text.indexOf(0) < 0, "a text cannot hold a NUL character");
    return text;
  }

  /** What is within the quotes, of all the parts of a text that goes on over several lines. */
  private static String content(String token, int start, boolean hasBackslashes) {
    char quote = token.charAt(start);
    if (!hasBackslashes && token.indexOf(quote, start + 1) == token.length() - 1) {
      return token.substring(start + 1, token.length() - 1);
    }
    StringBuilder content = new StringBuilder();
    for (int i = start + 1; i < token.length() - 1; i++) {
      char next = token.charAt(i);
      if (next != quote) {
        content.append(next);
        if (hasBackslashes && next == '\\') {
          content.append(token.charAt(++i));
        }
      } else if (token.charAt(i + 1) == quote) {
        content.append(token.charAt(++i));
      } else {
        i = token.indexOf(quote, i + 1);
      }
    }
    return content.toString();
  }

  private static String unescaped(String content, Pattern escapes) {
    Matcher escape = escapes.matcher(content);
    String text = escape.replaceAll(found -> Matcher.quoteReplacement(meaning(escape)));
    checkArgument(
        StandardCharsets.UTF_8.newEncoder().canEncode(text),
        "an escape gives half a surrogate pair");
    return text;
  }

  private static String meaning(Matcher escape) {
    String digits = escape.group("short") == null ? escape.group("long") : escape.group("short");
    if (digits != null) {
      long code = Long.parseLong(digits, 16);
      checkArgument(code <= Character.MAX_CODE_POINT, "%s is no character", escape.group());
      return Character.toString((int) code);
    }
    String other = escape.group("other");
    if (other == null) {
      return utf8(escape.group("bytes"));
    }
    checkArgument(
        escape.pattern() == UNICODE ? other.equals("\\") : !other.equalsIgnoreCase("u"),
        "an escape lacks its hexadecimal digits");
    int control = "bfnrt".indexOf(other);
    return control < 0 ? other : "\b\f\n\r\t".substring(control, control + 1);
  }

  private static String utf8(String escapes) {
    byte[] bytes =
        Bytes.toArray(
            mapAll(
                Splitter.on('\\').omitEmptyStrings().splitToList(escapes),
                digits ->
                    digits.startsWith("x")
                        ? Integer.parseInt(digits.substring(1), 16)
                        : Integer.parseInt(digits, 8)));
    checkArgument(Utf8.isWellFormed(bytes), "the bytes of an escape are not UTF-8");
    return new String(bytes, StandardCharsets.UTF_8);
  }
}
