package dev.shardplan.jdbc.analyze;

import com.google.common.base.Ascii;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.jdbc.analyze.Token.Kind;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a script into tokens as it streams by. Each character stands for one byte, since the rows of
 * a MySQL dump hold raw binary values. PostgreSQL's rules hold until something shows up that only
 * MySQL writes; its dumps start with such a thing.
 */
final class ScriptLexer {
  private static final int BUFFER = 1 << 16;
  private static final int LONGEST_TAG = 256;

  /** A value is copied a few times on its way. */
  private static final long LONGEST_TOKEN = Runtime.getRuntime().maxMemory() / 16;

  private final InputStream input;
  private final Consumer<String> remarks;
  private final byte[] buffer = new byte[BUFFER];
  private final StringBuilder text = new StringBuilder();
  private int position;
  private int limit;
  private long line = 1;
  private long statementLine = 1;
  private boolean isInStatement;
  private boolean isMySql;
  private boolean isInVersionedComment;
  private String delimiter = ";";
  private Token previous = new Token(Kind.END, "", false);

  /** The remarks are the line comments and the commands of psql, with their marks. */
  ScriptLexer(InputStream input, Consumer<String> remarks) {
    this.input = input;
    this.remarks = remarks;
  }

  boolean isMySql() {
    return isMySql;
  }

  /** Whether a statement may hold semicolons, as after MySQL's DELIMITER. */
  boolean hasOwnDelimiter() {
    return !delimiter.equals(";");
  }

  /** The line on which the latest statement starts. */
  long statementLine() {
    return statementLine;
  }

  /** The first token of the next statement; null if there is none. */
  @Nullable Token startStatement() {
    while (true) {
      isInStatement = false;
      Token first = next();
      if (first.is("DELIMITER")) {
        isMySql = true;
        delimiter = restOfLine().strip();
        if (delimiter.isEmpty() || delimiter.length() > LONGEST_TAG) {
          throw new InvalidInputException("expected a mark after DELIMITER");
        }
      } else if (first.kind() != Kind.END) {
        return first;
      } else if (first.text().isEmpty()) {
        return null;
      }
    }
  }

  /** At a delimiter that is a token of the kind END, and at the script's end an empty one. */
  Token next() {
    boolean isSpaced = skipBlanks();
    if (!isInStatement) {
      statementLine = line;
      isInStatement = true;
    }
    text.setLength(0);
    Token token = new Token(scan(), text.toString(), isSpaced);
    isMySql |= isOnlyMySql(token);
    previous = token;
    return token;
  }

  /**
   * These words may be names anywhere, but no name stands after a column's type or a table's list.
   */
  private boolean isOnlyMySql(Token token) {
    if (token.is("ENGINE")) {
      return previous.is(")") && (isAt("=") || isAt(" ="));
    }
    return token.isAny("AUTO_INCREMENT", "UNSIGNED")
        && previous.isAny(
            ")", "NULL", "TINYINT", "SMALLINT", "MEDIUMINT", "INT", "INTEGER", "BIGINT");
  }

  private Kind scan() {
    int first = peek(0);
    if (first < 0 || isAt(delimiter)) {
      take(first < 0 ? 0 : delimiter.length());
      return Kind.END;
    }
    isMySql |= first == '`';
    if (first == '\'' || first == '"' || first == '`') {
      boolean escapes = isMySql && first == '\'';
      quoted(escapes || (isMySql && first == '"'));
      return first != '\'' ? Kind.QUOTED_NAME : escapes ? Kind.ESCAPED_TEXT : Kind.TEXT;
    }
    if ((first == 'e' || first == 'E') && peek(1) == '\'') {
      take(1);
      quoted(true);
      return Kind.ESCAPED_TEXT;
    }
    if (first == '$' && !isMySql && dollarQuoted()) {
      return Kind.DOLLAR_TEXT;
    }
    if (!isInWord(first)) {
      take(isAt("::") ? 2 : 1);
      return Kind.SYMBOL;
    }
    boolean isNumber = isDigit(first);
    while ((isInWord(peek(0)) || peek(0) == '$' || (isNumber && peek(0) == '.'))
        && !isAt(delimiter)) {
      take(1);
    }
    return isNumber ? Kind.NUMBER : Kind.WORD;
  }

  private static boolean isDigit(int character) {
    return character >= '0' && character <= '9';
  }

  private static boolean isInWord(int character) {
    return character > Ascii.MAX || character == '_' || Character.isLetterOrDigit(character);
  }

  private void quoted(boolean escapes) {
    int quote = peek(0);
    take(1);
    while (peek(0) != quote || peek(1) == quote) {
      int next = peek(0);
      if (next < 0) {
        throw new InvalidInputException("a quote is not closed");
      }
      take(next == quote || (escapes && next == '\\' && peek(1) >= 0) ? 2 : 1);
    }
    take(1);
  }

  private boolean dollarQuoted() {
    int length = 1;
    while (length < LONGEST_TAG && isInWord(peek(length))) {
      length++;
    }
    if (peek(length) != '$' || isDigit(peek(1))) {
      return false;
    }
    take(length + 1);
    String tag = text.toString();
    while (!isAt(tag)) {
      if (peek(0) < 0) {
        throw new InvalidInputException("the quote " + tag + " is not closed");
      }
      take(1);
    }
    take(tag.length());
    return true;
  }

  private boolean skipBlanks() {
    for (boolean isSpaced = false; ; isSpaced = true) {
      int next = peek(0);
      if (next >= 0 && next <= ' ') {
        skip(1);
      } else if (isAt("\u00c2\u00a0")) {
        // A no-break space, which comes along when SQL is copied from a web page.
        skip(2);
      } else if (isAt("--") || next == '\\' || (next == '#' && (isMySql || !isInStatement))) {
        remarks.accept(Token.decode(restOfLine()));
      } else if (isAt("/*")) {
        comment();
      } else if (isInVersionedComment && isAt("*/")) {
        isInVersionedComment = false;
        skip(2);
      } else {
        return isSpaced;
      }
    }
  }

  /** MySQL runs what stands in a comment that starts with a version, and dumps views that way. */
  private void comment() {
    skip(2);
    isMySql |= isAt("M!") && isDigit(peek(2));
    if (peek(0) == '!' && (isMySql || isDigit(peek(1)))) {
      isMySql = true;
      isInVersionedComment = true;
      do {
        skip(1);
      } while (isDigit(peek(0)));
      return;
    }
    long start = line;
    for (int depth = 1; depth > 0; ) {
      if (peek(0) < 0) {
        statementLine = start;
        throw new InvalidInputException("a comment is not closed");
      }
      int change = isAt("*/") ? -1 : !isMySql && isAt("/*") ? 1 : 0;
      depth += change;
      skip(change == 0 ? 1 : 2);
    }
  }

  /** Up to the next line break, which is passed; null at the script's end. */
  @Nullable String readLine() {
    return peek(0) < 0 ? null : restOfLine();
  }

  private String restOfLine() {
    text.setLength(0);
    while (peek(0) >= 0 && peek(0) != '\n' && peek(0) != '\r') {
      take(1);
    }
    skip(isAt("\r\n") ? 2 : peek(0) < 0 ? 0 : 1);
    return text.toString();
  }

  private boolean isAt(String mark) {
    for (int i = 0; i < mark.length(); i++) {
      if (peek(i) != mark.charAt(i)) {
        return false;
      }
    }
    return true;
  }

  /** Adds bytes that have been peeked at to the token. */
  private void take(int count) {
    for (int i = 0; i < count; i++) {
      text.append((char) Byte.toUnsignedInt(buffer[position + i]));
    }
    skip(count);
    if (text.length() > LONGEST_TOKEN) {
      throw new InvalidInputException(
          "a quote is not closed, or a value is too large for this heap; raise -Xmx");
    }
  }

  private void skip(int count) {
    for (int i = 0; i < count; i++) {
      line += buffer[position++] == '\n' ? 1 : 0;
    }
  }

  /** Negative beyond the end. */
  private int peek(int ahead) {
    if (position + ahead >= limit) {
      fill();
    }
    return position + ahead < limit ? Byte.toUnsignedInt(buffer[position + ahead]) : -1;
  }

  private void fill() {
    if (Thread.currentThread().isInterrupted()) {
      throw new ShardplanException("the analysis was interrupted");
    }
    System.arraycopy(buffer, position, buffer, 0, limit - position);
    limit -= position;
    position = 0;
    try {
      limit += input.readNBytes(buffer, limit, BUFFER - limit);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
