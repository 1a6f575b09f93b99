package dev.shardplan.sql;

import static net.sf.jsqlparser.parser.CCJSqlParserConstants.CLOSING_BRACKET;
import static net.sf.jsqlparser.parser.CCJSqlParserConstants.EOF;
import static net.sf.jsqlparser.parser.CCJSqlParserConstants.K_AS;
import static net.sf.jsqlparser.parser.CCJSqlParserConstants.K_BY;
import static net.sf.jsqlparser.parser.CCJSqlParserConstants.K_CASE;
import static net.sf.jsqlparser.parser.CCJSqlParserConstants.K_COMMA;
import static net.sf.jsqlparser.parser.CCJSqlParserConstants.K_DISTINCT;
import static net.sf.jsqlparser.parser.CCJSqlParserConstants.K_END;
import static net.sf.jsqlparser.parser.CCJSqlParserConstants.K_PARTITION;
import static net.sf.jsqlparser.parser.CCJSqlParserConstants.K_SELECT;
import static net.sf.jsqlparser.parser.CCJSqlParserConstants.K_WHEN;
import static net.sf.jsqlparser.parser.CCJSqlParserConstants.K_WITH;
import static net.sf.jsqlparser.parser.CCJSqlParserConstants.OPENING_BRACKET;
import static net.sf.jsqlparser.parser.CCJSqlParserConstants.S_IDENTIFIER;
import static net.sf.jsqlparser.parser.CCJSqlParserConstants.S_LONG;
import static net.sf.jsqlparser.parser.CCJSqlParserConstants.S_QUOTED_IDENTIFIER;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.Names;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import net.sf.jsqlparser.parser.CCJSqlParserTokenManager;
import net.sf.jsqlparser.parser.SimpleCharStream;
import net.sf.jsqlparser.parser.StringProvider;
import net.sf.jsqlparser.parser.Token;

/**
 * JSqlParser's lexer, with PostgreSQL's forms that its grammar misreads or lacks respelt as forms
 * that it reads. Working on tokens and not on text keeps every line and column as it was written.
 */
final class Tokens extends CCJSqlParserTokenManager {
  /** {@code GROUPING SETS (...)} arrives as a call of this name, so it may stand in any list. */
  static final String GROUPING_SETS = "grouping sets";

  /** {@code (w ORDER BY x)} arrives as a window partitioned by this prefix and the name. */
  static final String EXTENDS = "extends ";

  /** {@code GROUP BY DISTINCT} arrives with a call of this name as its first element. */
  static final String DISTINCT_SETS = "distinct sets";

  /** Stands for a backslash, which the lexer would take to escape a quote. */
  private static final char BACKSLASH = '\0';

  private static final ImmutableSet<String> BEFORE_CONDITION =
      ImmutableSet.of(
          "",
          "(",
          ",",
          "select",
          "distinct",
          "where",
          "on",
          "having",
          "by",
          "and",
          "or",
          "not",
          "when",
          "then",
          "else");
  private static final ImmutableSet<String> AFTER_CONDITION =
      ImmutableSet.of(")", ";", "from", "end");
  private static final ImmutableSet<String> TESTS =
      ImmutableSet.of(
          "=", "<>", "!=", "<", "<=", ">", ">=", "is", "in", "like", "ilike", "between", "exists");
  private static final ImmutableSet<String> AFTER_WINDOW_NAME =
      ImmutableSet.of("order", "rows", "range", "groups", ")");

  private static final ImmutableSet<String> AFTER_QUERY_OPERAND =
      ImmutableSet.of("union", "intersect", "except", "limit", "offset", "fetch");

  /** Names in PostgreSQL, which the parser reserves for the clauses of other databases. */
  private static final ImmutableSet<String> RESERVED_ELSEWHERE =
      ImmutableSet.copyOf(
          Splitter.on(' ')
              .split(
                  "absent csv errors excludes extend file final force import includes number output pivot prior returns"
                      + " sample script semi settings statement unpivot use verify"));

  /** The tokens that are lexed but not yet given out start at {@link #given}. */
  private final List<Token> lexed = new ArrayList<>();

  private final TokenLimits limits = new TokenLimits();
  private int given;
  private String last = "";

  /** Whether to look for the rare forms that cost time to find. */
  final boolean isThorough;

  Tokens(String sql, boolean isThorough) {
    super(new SimpleCharStream(new StringProvider(sql.replace('\\', BACKSLASH) + " ")));
    this.isThorough = isThorough;
    if (sql.indexOf(BACKSLASH) >= 0) {
      throw new SqlSyntaxException("the text has a NUL character");
    }
  }

  @Override
  public Token getNextToken() {
    if (isThorough && BEFORE_CONDITION.contains(Names.fold(last))) {
      parenthesizeTestedTest();
    }
    respell(peek(0));
    Token next = peek(0);
    given++;
    last = next.image;

    return next;
  }

  /** How many tokens the parser has been given. */
  int given() {
    return given;
  }

  private void respell(Token next) {
    if (last.equalsIgnoreCase("natural") && is(0, "inner")) {
      // The parser forgets the NATURAL when it sees INNER.
      given++;
    } else if (isThorough && RESERVED_ELSEWHERE.contains(Names.fold(next.image))) {
      lexed.set(given, at(next, S_IDENTIFIER, next.image));
    } else if (is(0, "grouping") && is(1, "sets") && is(2, "(")) {
      given++;
      lexed.set(given, at(next, S_IDENTIFIER, GROUPING_SETS));
    } else if (next.kind == K_DISTINCT && last.equalsIgnoreCase("by")) {
      lexed.set(given, at(next, S_IDENTIFIER, DISTINCT_SETS));
      insert(
          1,
          at(next, OPENING_BRACKET, "("),
          at(next, CLOSING_BRACKET, ")"),
          at(next, K_COMMA, ","));
    } else if (is(0, "within") && is(1, "group") && is(2, "(")) {
      moveFilterFirst();
    } else if (next.kind == K_CASE && peek(1).kind != K_WHEN) {
      // The parser takes CASE for a column before a sign, and before some keywords.
      parenthesize(1, inCase(0, K_WHEN));
    } else if ((is(0, "substring") || is(0, "position")) && is(1, "(") && peek(2).kind == K_CASE) {
      // The parser would take a FROM or an IN within the CASE for the function's own.
      parenthesize(2, inCase(2, K_END) + 1);
    } else if (is(0, "(") && startsWithQueryOperand()) {
      // The parser looks only so far ahead to tell this from a nested join. A WITH leaves no doubt.
      insert(
          1,
          at(next, K_WITH, "WITH"),
          at(next, S_IDENTIFIER, "unread table"),
          at(next, K_AS, "AS"),
          at(next, OPENING_BRACKET, "("),
          at(next, K_SELECT, "SELECT"),
          at(next, S_LONG, "1"),
          at(next, CLOSING_BRACKET, ")"));
    } else if (is(0, "(")
        && (last.equalsIgnoreCase("over") || last.equalsIgnoreCase("as"))
        && (peek(1).kind == S_IDENTIFIER || peek(1).kind == S_QUOTED_IDENTIFIER)
        && AFTER_WINDOW_NAME.contains(Names.fold(peek(2).image))) {
      Token name = lexed.remove(given + 1);
      insert(
          1,
          at(name, K_PARTITION, "PARTITION"),
          at(name, K_BY, "BY"),
          at(name, S_IDENTIFIER, EXTENDS + name.image));
    }
  }

  /** The parser takes FILTER before WITHIN GROUP, and the standard has it after. */
  private void moveFilterFirst() {
    int filter = afterParenthesis(2);
    if (is(filter, "filter") && is(filter + 1, "(")) {
      int end = afterParenthesis(filter + 1);
      Collections.rotate(lexed.subList(given, given + end), -filter);
    }
  }

  /**
   * The parser lets no IS follow another test, so {@code a = 1 IS NULL} becomes {@code (a = 1) IS
   * NULL}.
   */
  private void parenthesizeTestedTest() {
    int lastIs = 0;
    boolean hasTest = false;
    boolean awaitsAnd = false;
    for (int i = 0; peek(i).kind != EOF; ) {
      String word = Names.fold(peek(i).image);
      boolean isPartOfTest =
          (word.equals("and") && awaitsAnd)
              || (word.equals("not")
                  && i > 0
                  && (is(i - 1, "is")
                      || (TESTS.contains(Names.fold(peek(i + 1).image)) && !is(i + 1, "exists"))));
      if (!isPartOfTest
          && !word.equals("(")
          && (BEFORE_CONDITION.contains(word) || AFTER_CONDITION.contains(word))) {
        break;
      }
      lastIs = hasTest && word.equals("is") ? i : lastIs;
      hasTest |= TESTS.contains(word);
      awaitsAnd = word.equals("between") || (awaitsAnd && !word.equals("and"));
      i =
          word.equals("(")
              ? afterParenthesis(i)
              : peek(i).kind == K_CASE ? inCase(i, K_END) + 1 : i + 1;
    }
    if (lastIs > 0) {
      parenthesize(0, lastIs);
    }
  }

  private int afterParenthesis(int start) {
    int end = start + 1;
    for (int depth = 1; depth > 0 && peek(end).kind != EOF; end++) {
      depth += is(end, "(") ? 1 : is(end, ")") ? -1 : 0;
    }
    return end;
  }

  /** Whether the parenthesis holds {@code (SELECT ...) UNION ...} or the like. */
  private boolean startsWithQueryOperand() {
    int end = 1;
    while (is(end, "(")) {
      end++;
    }
    if (end == 1 || !(is(end, "select") || is(end, "with"))) {
      return false;
    }
    return AFTER_QUERY_OPERAND.contains(Names.fold(peek(afterParenthesis(1)).image));
  }

  /** How far ahead the first token of a kind is, outside the CASEs that are nested in this one. */
  private int inCase(int start, int kind) {
    int end = start + 1;
    for (int depth = 0; peek(end).kind != EOF && (depth > 0 || peek(end).kind != kind); end++) {
      depth += peek(end).kind == K_CASE ? 1 : peek(end).kind == K_END ? -1 : 0;
    }
    return end;
  }

  private void parenthesize(int start, int end) {
    insert(end, at(peek(end), CLOSING_BRACKET, ")"));
    insert(start, at(peek(start), OPENING_BRACKET, "("));
  }

  private void insert(int distance, Token... tokens) {
    lexed.addAll(given + distance, Arrays.asList(tokens));
  }

  private boolean is(int distance, String word) {
    return peek(distance).image.equalsIgnoreCase(word);
  }

  private Token peek(int distance) {
    while (lexed.size() <= given + distance) {
      Token token = super.getNextToken();
      limits.count(token);
      token.image = token.image.replace(BACKSLASH, '\\');
      for (Token comment = token.specialToken; comment != null; comment = comment.specialToken) {
        if (comment.image.startsWith("//")) {
          throw new SqlSyntaxException("syntax error at \"//\"").at(Syntax.placeOf(comment));
        }
      }
      if (token.kind != ST_SEMICOLON || token.image.equals(";")) {
        lexed.add(token);
      } else if (!token.image.isBlank()) {
        // The lexer also ends a statement at blank lines, and at a line with just a slash or GO.
        lexed.add(
            at(token, new Tokens(token.image.strip(), false).peek(0).kind, token.image.strip()));
      }
    }
    return lexed.get(given + distance);
  }

  private static Token at(Token place, int kind, String image) {
    Token token = Token.newToken(kind, image);
    token.beginLine = place.beginLine;
    token.beginColumn = place.beginColumn;
    token.endLine = place.endLine;
    token.endColumn = place.endColumn;
    return token;
  }
}
