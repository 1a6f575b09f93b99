package dev.shardplan.jdbc.analyze;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.InvalidInputException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A statement or a piece of one, read from left to right. What stands in brackets is passed as a
 * whole, so no default, check or name is ever taken for a keyword or a comma.
 */
final class Clause {
  private static final Token END = new Token(Token.Kind.END, "", false);
  private static final int LONGEST_SHOWN = 80;

  private final List<Token> tokens;
  private int position;

  Clause(List<Token> tokens) {
    this.tokens = tokens;
  }

  boolean isEmpty() {
    return position == tokens.size();
  }

  Token peek(int ahead) {
    return position + ahead < tokens.size() ? tokens.get(position + ahead) : END;
  }

  /** What has not been read yet. */
  List<Token> rest() {
    return tokens.subList(position, tokens.size());
  }

  /** Whether these keywords or symbols come next. */
  boolean isAt(String... words) {
    for (int i = 0; i < words.length; i++) {
      if (!peek(i).is(words[i])) {
        return false;
      }
    }
    return true;
  }

  /** Passes these keywords or symbols if they come next, and tells whether they did. */
  @CanIgnoreReturnValue
  boolean take(String... words) {
    boolean isThere = isAt(words);
    position += isThere ? words.length : 0;
    return isThere;
  }

  @CanIgnoreReturnValue
  boolean takeAny(String... words) {
    return peek(0).isAny(words) && take(peek(0).text());
  }

  /** Passes one token, or a bracket with all that is in it, and gives the first token. */
  @CanIgnoreReturnValue
  Token next() {
    Token first = peek(0);
    for (int depth = 0; !isEmpty(); ) {
      depth += tokens.get(position++).nesting();
      if (depth <= 0) {
        break;
      }
    }
    return first;
  }

  /** Passes all that stands before one of these keywords, and gives it. */
  @CanIgnoreReturnValue
  Clause until(String... words) {
    int start = position;
    while (!isEmpty() && !peek(0).isAny(words)) {
      next();
    }
    return new Clause(tokens.subList(start, position));
  }

  /** What follows these keywords, if they stand anywhere ahead. This clause stays where it is. */
  Optional<Clause> after(String... words) {
    for (Clause ahead = new Clause(rest()); !ahead.isEmpty(); ahead.next()) {
      if (ahead.take(words)) {
        return Optional.of(ahead);
      }
    }
    return Optional.empty();
  }

  boolean has(String... words) {
    return after(words).isPresent();
  }

  /** Passes the rest, and gives what stands between its commas. */
  List<Clause> items() {
    List<Clause> items = new ArrayList<>();
    for (boolean isMore = !isEmpty(); isMore; isMore = take(",")) {
      items.add(until(","));
    }
    return items;
  }

  /** Passes a list in parentheses, and gives its items. */
  List<Clause> list() {
    if (!isAt("(")) {
      throw expected("a list in parentheses");
    }
    int start = position;
    next();
    if (!tokens.get(position - 1).is(")")) {
      throw expected("a closing parenthesis");
    }
    return new Clause(tokens.subList(start + 1, position - 1)).items();
  }

  /** The name with which each item of a list starts; none if no list comes next. */
  List<String> names() {
    return isAt("(") ? mapAll(list(), Clause::name) : List.of();
  }

  String name() {
    if (!peek(0).isName() || peek(0).value().isBlank()) {
      throw expected("a name");
    }
    return next().checkedValue();
  }

  /** A name that may stand under a schema. Its schema is empty if it does not. */
  ScriptName qualifiedName() {
    String schema = "";
    while (peek(1).is(".")) {
      schema = name();
      take(".");
    }
    boolean isQuoted = peek(0).kind() == Token.Kind.QUOTED_NAME;
    return new ScriptName(schema, name(), isQuoted);
  }

  /** A text literal's value. */
  String literal() {
    if (!peek(0).isText()) {
      throw expected("text in quotes");
    }
    return next().checkedValue();
  }

  InvalidInputException expected(String what) {
    return new InvalidInputException("expected " + what + ", but found \"" + this + "\"");
  }

  /** As it is written, on one line. */
  static String text(List<Token> tokens) {
    return tokens.stream()
        .map(token -> (token.isSpaced() ? " " : "") + token.text())
        .collect(joining())
        .strip();
  }

  /** Its start, for a message. */
  @Override
  public String toString() {
    return Ascii.truncate(text(tokens), LONGEST_SHOWN, "...");
  }
}
