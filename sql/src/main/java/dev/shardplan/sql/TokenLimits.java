package dev.shardplan.sql;

import static net.sf.jsqlparser.parser.CCJSqlParserConstants.K_CASE;
import static net.sf.jsqlparser.parser.CCJSqlParserConstants.K_END;
import static net.sf.jsqlparser.parser.CCJSqlParserConstants.S_DOUBLE;
import static net.sf.jsqlparser.parser.CCJSqlParserConstants.S_LONG;

import dev.shardplan.algebra.LimitExceededException;
import dev.shardplan.algebra.Limits;
import net.sf.jsqlparser.parser.Token;

/** Refuses text that is too long or too deep as it is lexed, before the parser recurses into it. */
final class TokenLimits {
  private int tokens;
  private int brackets;
  private int cases;
  private int nameParts = 1;
  private boolean followsDot;

  void count(Token token) {
    char sign = token.image.length() == 1 ? token.image.charAt(0) : ' ';
    switch (sign) {
      case '(', '[', '{' -> brackets++;
      case ')', ']', '}' -> brackets = Math.max(0, brackets - 1);
      case ';' -> cases = 0;
      default -> {
        // After a dot, CASE and END are the names of columns.
        if (!followsDot) {
          cases = Math.max(0, cases + (token.kind == K_CASE ? 1 : token.kind == K_END ? -1 : 0));
        }
      }
    }
    nameParts = sign == '.' ? nameParts + 1 : followsDot ? nameParts : 1;
    followsDot = sign == '.';
    try {
      Limits.SQL_TOKENS.check(++tokens);
      Limits.SQL_BRACKETS.check((long) brackets + cases);
      Limits.NAME_PARTS.check(nameParts);
      Limits.DIGITS.check(
          token.kind == S_LONG || token.kind == S_DOUBLE ? token.image.length() : 0);
    } catch (LimitExceededException e) {
      throw e.at(Syntax.placeOf(token));
    }
  }
}
