package dev.shardplan.jdbc.analyze;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import dev.shardplan.algebra.InvalidInputException;

/**
 * A word, literal or symbol of a script.
 *
 * @param text as it is written, quotes included
 * @param isSpaced whether blanks or a comment stand before it
 */
record Token(Token.Kind kind, String text, boolean isSpaced) {
  enum Kind {
    WORD,
    QUOTED_NAME,
    NUMBER,
    TEXT,
    /** Text in which a backslash escapes: PostgreSQL's E'...', and all of MySQL's. */
    ESCAPED_TEXT,
    DOLLAR_TEXT,
    SYMBOL,
    END
  }

  private static final String LETTERS = "0bfnrtZ";
  private static final String CONTROLS = "\0\b\f\n\r\t\u001a";

  /** Whether this is the keyword or symbol. */
  boolean is(String word) {
    return (kind == Kind.WORD || kind == Kind.SYMBOL) && Ascii.equalsIgnoreCase(text, word);
  }

  boolean isAny(String... words) {
    for (String word : words) {
      if (is(word)) {
        return true;
      }
    }
    return false;
  }

  boolean isName() {
    return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
  }

  boolean isText() {
    return kind == Kind.TEXT || kind == Kind.ESCAPED_TEXT || kind == Kind.DOLLAR_TEXT;
  }

  /** How many brackets it opens: 1, -1 or 0. */
  int nesting() {
    return kind != Kind.SYMBOL ? 0 : isAny("(", "[") ? 1 : isAny(")", "]") ? -1 : 0;
  }

  /** A token that was read with one character for each byte, as text. */
  Token decoded() {
    return new Token(kind, decode(text), isSpaced);
  }

  static String decode(String bytes) {
    return new String(bytes.getBytes(ISO_8859_1), UTF_8);
  }

  /** Without its quotes and escapes. */
  String value() {
    return switch (kind) {
      case QUOTED_NAME, TEXT, ESCAPED_TEXT -> unquoted();
      case DOLLAR_TEXT -> {
        int tag = text.indexOf('$', 1) + 1;
        yield text.substring(tag, text.length() - tag);
      }
      default -> text;
    };
  }

  private String unquoted() {
    char quote = text.charAt(text.length() - 1);
    StringBuilder value = new StringBuilder(text.length());
    int at = text.indexOf(quote) + 1;
    while (at < text.length() - 1) {
      char next = text.charAt(at++);
      if (next == quote) {
        at++;
      } else if (next == '\\' && kind == Kind.ESCAPED_TEXT) {
        next = text.charAt(at++);
        next = LETTERS.indexOf(next) < 0 ? next : CONTROLS.charAt(LETTERS.indexOf(next));
      }
      value.append(next);
    }
    return value.toString();
  }

  /** The value, for a place in a cluster state. */
  String checkedValue() {
    if (text.indexOf('\uFFFD') >= 0) {
      throw new InvalidInputException(
          text + " is not UTF-8 text; save the file as UTF-8, as pg_dump --encoding=UTF8 does");
    }
    return value();
  }
}
