package dev.shardplan.sql.parser;

import com.google.common.base.Ascii;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.LimitExceededException;
import dev.shardplan.algebra.Limits;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.antlr.v4.runtime.CharStream;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.Token;

/** Cuts a text into the tokens of each statement, and refuses one that is too long or too deep. */
final class Tokenizer {
  private final Source source;
  private final CharStream input;
  private int count;
  private int depth;
  private int nameParts;
  private boolean followsDot;

  private Tokenizer(Source source) {
    this.source = source;
    this.input = CharStreams.fromString(source.text());
  }

  /** None of them is empty. */
  static List<List<Token>> statements(Source source) {
    return new Tokenizer(source).statements();
  }

  private List<List<Token>> statements() {
    SqlLexer lexer = new SqlLexer(input);
    List<List<Token>> statements = new ArrayList<>();
    List<Token> tokens = new ArrayList<>();
    while (true) {
      CommonToken token = (CommonToken) lexer.nextToken();
      int type = token.getType();
      if (type == SqlLexer.COMMENT_START) {
        skipComment(token);
      } else if (type != SqlLexer.SEMICOLON && type != Token.EOF) {
        finish(token);
        checkLimits(token);
        if (type == SqlLexer.COLON && opensSubscript(tokens)) {
          token.setType(SqlLexer.SLICE);
        }
        tokens.add(token);
      } else if (!tokens.isEmpty()) {
        statements.add(tokens);
        tokens = new ArrayList<>();
        depth = 0;
      }
      if (type == Token.EOF) {
        return statements;
      }
    }
  }

  /** Whether the last token is a bracket that follows a value, rather than starts an array. */
  private static boolean opensSubscript(List<Token> tokens) {
    int last = tokens.size() - 1;
    return last > 0
        && tokens.get(last).getType() == SqlLexer.OPEN_BRACKET
        && !Set.of(SqlLexer.ARRAY, SqlLexer.OPEN_BRACKET, SqlLexer.COMMA)
            .contains(tokens.get(last - 1).getType());
  }

  private void finish(CommonToken token) {
    switch (token.getType()) {
      case SqlLexer.WORD -> {
        token.setText(token.getText());
        token.setType(Keywords.tokenOf(token.getText()));
        checkLetters(token);
      }
      case SqlLexer.DOLLAR_QUOTE -> {
        int[] quote = token.getText().codePoints().toArray();
        while (!skip(quote)) {
          advance(token, "a text in dollar quotes");
        }
        token.setStopIndex(input.index() - 1);
        token.setType(SqlLexer.TEXT);
      }
      case SqlLexer.NUMBER_AND_WORD -> {
        checkLetters(token);
        throw source.error(token, "a letter follows a number directly");
      }
      case SqlLexer.STRAY -> {
        switch (token.getText()) {
          case "'", "\"" -> throw source.error(token, "a quote is not closed");
          case "`" -> throw source.unsupported(token, "MySQL's `name` (write double quotes)");
          default -> throw notSql(token, token.getText().codePointAt(0));
        }
      }
      default -> {}
    }
  }

  /** PostgreSQL takes these for letters, but they come from a word processor or a web page. */
  private void checkLetters(Token word) {
    String text = word.getText();
    for (int i = 0; i < text.length(); i++) {
      char letter = text.charAt(i);
      if (letter > Ascii.MAX && isSpaceOrPunctuation(letter)) {
        CommonToken stray = new CommonToken(word);
        stray.setStartIndex(word.getStartIndex() + text.codePointCount(0, i));
        throw notSql(stray, letter);
      }
    }
  }

  private static boolean isSpaceOrPunctuation(char letter) {
    return switch (Character.getType(letter)) {
      case Character.INITIAL_QUOTE_PUNCTUATION,
          Character.FINAL_QUOTE_PUNCTUATION,
          Character.START_PUNCTUATION,
          Character.END_PUNCTUATION,
          Character.DASH_PUNCTUATION,
          Character.OTHER_PUNCTUATION,
          Character.MATH_SYMBOL,
          Character.CONTROL,
          Character.FORMAT ->
          true;
      default -> Character.isSpaceChar(letter);
    };
  }

  private InvalidInputException notSql(Token token, int character) {
    return source.error(
        token,
        String.format(
            Locale.ROOT,
            "the character U+%04X (%s) is not SQL",
            character,
            Objects.toString(Character.getName(character), "unassigned")));
  }

  private void skipComment(Token start) {
    for (int open = 1; open > 0; ) {
      if (skip('*', '/')) {
        open--;
      } else if (skip('/', '*')) {
        open++;
      } else {
        advance(start, "a comment");
      }
    }
  }

  private boolean skip(int... characters) {
    for (int i = 0; i < characters.length; i++) {
      if (input.LA(i + 1) != characters[i]) {
        return false;
      }
    }
    input.seek(input.index() + characters.length);
    return true;
  }

  private void advance(Token start, String what) {
    if (input.LA(1) == CharStream.EOF) {
      throw source.error(start, what + " is not closed");
    }
    input.consume();
  }

  private void checkLimits(Token token) {
    int type = token.getType();
    // After a dot, CASE and END are the names of columns.
    if (type == SqlLexer.OPEN
        || type == SqlLexer.OPEN_BRACKET
        || (type == SqlLexer.CASE && !followsDot)) {
      depth++;
    } else if (type == SqlLexer.CLOSE
        || type == SqlLexer.CLOSE_BRACKET
        || (type == SqlLexer.END && !followsDot)) {
      depth = Math.max(0, depth - 1);
    }
    nameParts = type == SqlLexer.DOT ? nameParts + 1 : followsDot ? nameParts : 1;
    followsDot = type == SqlLexer.DOT;
    try {
      Limits.SQL_TOKENS.check(++count);
      Limits.SQL_BRACKETS.check(depth);
      Limits.NAME_PARTS.check(nameParts);
      Limits.DIGITS.check(
          type == SqlLexer.NUMBER ? token.getStopIndex() - token.getStartIndex() + 1 : 0);
    } catch (LimitExceededException e) {
      throw e.at(source.placeOf(token).get());
    }
  }
}
