package dev.shardplan.sql;

import dev.shardplan.algebra.LimitExceededException;
import net.sf.jsqlparser.parser.CCJSqlParser;
import net.sf.jsqlparser.parser.Token;
import net.sf.jsqlparser.parser.feature.FeatureConfiguration;

/**
 * JSqlParser, allowed only so much looking ahead for each token. That is counted, not timed, so a
 * text is accepted or refused alike on every machine.
 */
final class RationedParser extends CCJSqlParser {
  private static final int TRIES_OF_ANY_TEXT = 200_000;
  private static final int TRIES_OF_A_TOKEN = 20;

  private final Tokens tokens;
  private long tries;

  RationedParser(Tokens tokens) {
    super(tokens);
    this.tokens = tokens;
    withAllowComplexParsing(tokens.isThorough).withDollarQuotedStringTags(true);
  }

  /** The inherited method fails for a parser that is given its lexer. */
  @Override
  public FeatureConfiguration getConfiguration() {
    return token_source.configuration;
  }

  /** The grammar asks this of nearly every value that it tries to read. */
  @Override
  protected boolean isFunctionAhead() {
    if (++tries > TRIES_OF_ANY_TEXT + (long) TRIES_OF_A_TOKEN * tokens.given()) {
      throw new LimitExceededException(
              "the parser backtracks too much here; look for a syntax error, or nest less deeply")
          .at(Syntax.placeOf(getToken(1)));
    }
    return super.isFunctionAhead();
  }

  /**
   * Whether a call's first argument ends in a keyword. The inherited method is quadratic in its
   * length.
   */
  @Override
  protected boolean isNamedExprListAhead() {
    int depth = 0;
    for (Token next = getToken(1); next.kind != EOF && depth >= 0; next = after(next)) {
      if (depth == 0
          && (next.kind == K_FROM
              || next.kind == K_IN
              || next.kind == K_PLACING
              || next.image.equals(","))) {
        return !next.image.equals(",");
      }
      depth += next.kind == OPENING_BRACKET ? 1 : next.kind == CLOSING_BRACKET ? -1 : 0;
    }
    return false;
  }

  private Token after(Token previous) {
    if (previous.next == null) {
      previous.next = tokens.getNextToken();
    }
    return previous.next;
  }

  /** PostgreSQL has no {@code ? :}, and the search for its colon is quadratic. */
  @Override
  protected boolean isTernaryAhead() {
    return false;
  }
}
