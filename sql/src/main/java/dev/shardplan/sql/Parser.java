package dev.shardplan.sql;

import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Limits;
import dev.shardplan.algebra.internal.TextFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.parser.CCJSqlParser;
import net.sf.jsqlparser.parser.CCJSqlParserConstants;
import net.sf.jsqlparser.parser.ParseException;
import net.sf.jsqlparser.parser.Token;
import net.sf.jsqlparser.parser.TokenMgrException;
import net.sf.jsqlparser.statement.Statement;

/** Runs JSqlParser on the calling thread, and restates its errors. */
public final class Parser {
  private static final Pattern LEXICAL_PLACE = Pattern.compile("line \\d+, column \\d+");
  private static final Pattern STRAY_CHARACTER = Pattern.compile("\\((\\d+)\\) after: \"\"$");
  private static final Pattern TESTS = Pattern.compile("(?i)IS|IN|BETWEEN|I?LIKE|=");

  /** A rule of the grammar. */
  private interface Production<T> {
    T read(CCJSqlParser parser) throws ParseException;
  }

  private Parser() {}

  /** At least one statement. */
  public static List<Statement> parse(String text) {
    return parse(text, Parser::statements);
  }

  static Expression parseExpression(String text) {
    return parse(
        text,
        parser -> {
          Expression expression = parser.Expression();
          if (parser.getToken(1).kind != CCJSqlParserConstants.EOF) {
            throw unexpected(parser.getToken(1));
          }
          return expression;
        });
  }

  private static <T> T parse(String text, Production<T> production) {
    Limits.SQL_CHARACTERS.check(text.length());
    return Limits.withinStack(() -> read(TextFiles.withoutByteOrderMark(text), production));
  }

  private static <T> T read(String sql, Production<T> production) {
    try {
      try {
        return production.read(new RationedParser(new Tokens(sql, false)));
      } catch (ParseException e) {
        // The thorough way is slower, and few texts need it.

        return production.read(new RationedParser(new Tokens(sql, true)));
      }
    } catch (ParseException e) {
      throw e.currentToken == null || e.currentToken.next == null
          ? new SqlSyntaxException(String.valueOf(e.getMessage()))
          : unexpected(e.currentToken.next);
    } catch (TokenMgrException e) {
      Matcher place = LEXICAL_PLACE.matcher(String.valueOf(e.getMessage()));
      Matcher stray = STRAY_CHARACTER.matcher(String.valueOf(e.getMessage()).strip());
      throw new SqlSyntaxException(
              stray.find()
                  ? "the character " + nameOf(Integer.parseInt(stray.group(1))) + " is not SQL"
                  : "a quote or comment is not closed, or a character is not SQL")
          .at(place.find() ? place.group() : null);
    } catch (InvalidInputException e) {
      throw e;
    } catch (RuntimeException e) {
      // The parser's nodes check their own parts, and throw whatever comes to hand.
      throw new SqlSyntaxException("syntax error: " + e.getMessage());
    }
  }

  private static List<Statement> statements(CCJSqlParser parser) throws ParseException {
    List<Statement> statements = new ArrayList<>();
    for (boolean isSeparated = true; parser.getToken(1).kind != CCJSqlParserConstants.EOF; ) {
      if (parser.getToken(1).image.equals(";")) {
        parser.getNextToken();
        isSeparated = true;
      } else if (isSeparated) {
        statements.add(parser.SingleStatement());
        isSeparated = false;
      } else {
        ParseException unfinished = new ParseException("unfinished statement");
        unfinished.currentToken = parser.token;
        throw unfinished;
      }
    }
    if (statements.isEmpty()) {
      throw new SqlSyntaxException("there is no statement");
    }
    return statements;
  }

  private static InvalidInputException unexpected(Token token) {
    return new SqlSyntaxException(
            "syntax error at "
                + (token.kind == CCJSqlParserConstants.EOF
                    ? "the end of the text"
                    : "\"" + token.image.strip() + "\"")
                + (TESTS.matcher(token.image).matches()
                    ? "; a test of another test's result needs parentheses"
                    : ""))
        .at(Syntax.placeOf(token));
  }

  private static String nameOf(int character) {
    return String.format(
        Locale.ROOT,
        "U+%04X (%s)",
        character,
        Objects.toString(Character.getName(character), "unassigned"));
  }
}
