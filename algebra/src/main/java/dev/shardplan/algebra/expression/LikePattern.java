package dev.shardplan.algebra.expression;

import com.google.common.base.CharMatcher;
import dev.shardplan.algebra.EvaluationException;
import java.util.Arrays;

/** A LIKE pattern: {@code %} is any text, {@code _} any character, and a backslash escapes. */
public final class LikePattern {
  private static final int ANY_TEXT = -1;
  private static final int ANY_CHARACTER = -2;
  private static final char ESCAPE = '\\';

  private final int[] symbols;

  public LikePattern(String pattern) {
    if (endsInEscape(pattern)) {
      throw new EvaluationException("a LIKE pattern must not end with its escape character");
    }
    int[] parsed = new int[pattern.length()];
    int count = 0;
    boolean escaped = false;
    for (int i = 0; i < pattern.length(); i = pattern.offsetByCodePoints(i, 1)) {
      int symbol = pattern.codePointAt(i);
      if (escaped || symbol != ESCAPE) {
        parsed[count++] =
            escaped ? symbol : symbol == '%' ? ANY_TEXT : symbol == '_' ? ANY_CHARACTER : symbol;
      }
      escaped = !escaped && symbol == ESCAPE;
    }
    symbols = Arrays.copyOf(parsed, count);
  }

  static boolean endsInEscape(String pattern) {
    return (pattern.length() - CharMatcher.is(ESCAPE).trimTrailingFrom(pattern).length()) % 2 == 1;
  }

  /** Restates a pattern written with another escape character, or with none if that is empty. */
  public static String withBackslashEscape(String pattern, String escape) {
    if (escape.length() > 1) {
      throw new EvaluationException("an ESCAPE must be one character or none");
    }
    StringBuilder restated = new StringBuilder();
    boolean escaped = false;
    for (int i = 0; i < pattern.length(); i++) {
      char symbol = pattern.charAt(i);
      boolean escapes = !escaped && escape.indexOf(symbol) == 0;
      if (escapes || (symbol == ESCAPE && !escaped)) {
        restated.append(ESCAPE);
      }
      if (!escapes) {
        restated.append(symbol);
      }
      escaped = escapes;
    }
    return restated.toString();
  }

  /** The characters before the first wildcard. */
  public String prefix() {
    int length = 0;
    while (length < symbols.length && symbols[length] >= 0) {
      length++;
    }
    return new String(symbols, 0, length);
  }

  /** How many characters a match must have exactly as written. */
  public int fixedCharacters() {
    int count = 0;
    for (int symbol : symbols) {
      count += symbol >= 0 ? 1 : 0;
    }
    return count;
  }

  /** Retries only from the last {@code %}, so no pattern takes exponential time. */
  public boolean matches(String text) {
    int symbol = 0;
    int position = 0;
    int retrySymbol = -1;
    int retryPosition = 0;
    while (position < text.length()) {
      int character = text.codePointAt(position);
      if (symbol < symbols.length && symbols[symbol] == ANY_TEXT) {
        retrySymbol = ++symbol;
        retryPosition = position;
      } else if (symbol < symbols.length
          && (symbols[symbol] == character || symbols[symbol] == ANY_CHARACTER)) {
        symbol++;
        position += Character.charCount(character);
      } else if (retrySymbol < 0) {
        return false;
      } else {
        retryPosition += Character.charCount(text.codePointAt(retryPosition));
        position = retryPosition;
        symbol = retrySymbol;
      }
    }
    while (symbol < symbols.length && symbols[symbol] == ANY_TEXT) {
      symbol++;
    }
    return symbol == symbols.length;
  }
}
