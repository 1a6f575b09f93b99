package dev.shardplan.sql.parser;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.InvalidInputException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.TokenStream;
import org.antlr.v4.runtime.misc.IntervalSet;

/** Puts into words why a statement could not be parsed. */
final class SyntaxErrors {
  private static final int LONGEST_QUOTED = 40;
  private static final int MOST_LISTED = 14;

  /** They go on with an expression, and would drown the others. */
  private static final IntervalSet OPERATORS =
      new IntervalSet(
          SqlLexer.COLONS,
          SqlLexer.PLUS,
          SqlLexer.MINUS,
          SqlLexer.STAR,
          SqlLexer.SLASH,
          SqlLexer.PERCENT,
          SqlLexer.CARET,
          SqlLexer.QUESTION,
          SqlLexer.COMPARATOR,
          SqlLexer.SYMBOL,
          SqlLexer.OPERATOR,
          SqlLexer.COLLATE,
          SqlLexer.AT,
          SqlLexer.ESCAPE,
          SqlLexer.NOT,
          SqlLexer.IN,
          SqlLexer.LIKE,
          SqlLexer.ILIKE,
          SqlLexer.SIMILAR,
          SqlLexer.BETWEEN,
          SqlLexer.IS,
          SqlLexer.ISNULL,
          SqlLexer.NOTNULL,
          SqlLexer.AND,
          SqlLexer.OR,
          SqlLexer.OVERLAPS,
          SqlLexer.DOT,
          SqlLexer.OPEN,
          SqlLexer.OPEN_BRACKET,
          SqlLexer.TEXT,
          SqlLexer.PRECISION,
          SqlLexer.VARYING,
          SqlLexer.WITH,
          SqlLexer.WITHOUT);

  /** They may follow a list in parentheses only if it is one subquery. */
  private static final IntervalSet QUERY_ENDS =
      new IntervalSet(
          SqlLexer.UNION,
          SqlLexer.INTERSECT,
          SqlLexer.EXCEPT,
          SqlLexer.ORDER,
          SqlLexer.LIMIT,
          SqlLexer.OFFSET,
          SqlLexer.FETCH);

  private SyntaxErrors() {}

  static InvalidInputException at(TokenStream tokens, Expectations expected, Source source) {
    Token token = tokens.LT(expected.index() - tokens.index() + 1);
    Optional<String> feature = OtherSyntax.around(tokens, token.getTokenIndex());
    if (feature.isPresent()) {
      return source.unsupported(token, feature.get());
    }
    IntervalSet allowed = expected.tokens();
    List<String> names = namesOf(allowed);
    boolean isReserved = Keywords.isReserved(token.getType()) && allowed.contains(SqlLexer.WORD);
    return source.error(
        token,
        unexpected(token)
            + (names.isEmpty() ? "" : "; expected " + listed(names))
            + (isReserved ? " (as a name, this reserved word needs double quotes)" : ""));
  }

  static String unexpected(Token token) {
    return "syntax error at "
        + (token.getType() == Token.EOF
            ? "the end of the statement"
            : "\""
                + CharMatcher.javaIsoControl()
                    .replaceFrom(Ascii.truncate(token.getText(), LONGEST_QUOTED, "..."), ' ')
                + "\"");
  }

  private static List<String> namesOf(IntervalSet allowed) {
    if (allowed.contains(SqlLexer.NUMBER) && allowed.contains(SqlLexer.CASE)) {
      return List.of("an expression");
    }
    if (allowed.contains(SqlLexer.CLAUSE_WORD)) {
      return List.of("a name");
    }
    List<String> names = new ArrayList<>();
    IntervalSet rest = allowed;
    if (allowed.contains(SqlLexer.CARET)) {
      names.add("an operator");
      rest = rest.subtract(OPERATORS);
      if (allowed.contains(SqlLexer.UNION) && !allowed.contains(SqlLexer.WINDOW)) {
        rest = rest.subtract(QUERY_ENDS);
      }
    }
    if (allowed.contains(SqlLexer.WORD)) {
      names.add("a name");
      int rule =
          allowed.contains(SqlLexer.RESERVED_WORD) ? SqlParser.RULE_bareLabel : SqlParser.RULE_name;
      rest = rest.subtract(SqlParser._ATN.nextTokens(SqlParser._ATN.ruleToStartState[rule]));
    }
    return concat(names, mapAll(rest.toList(), SyntaxErrors::nameOf));
  }

  private static String nameOf(int token) {
    String sign = SqlLexer.VOCABULARY.getLiteralName(token);
    return switch (token) {
      case Token.EOF -> "the end";
      case SqlLexer.TEXT -> "a text";
      case SqlLexer.NUMBER -> "a number";
      case SqlLexer.SLICE -> "\":\"";
      case SqlLexer.FIELD_WORD, SqlLexer.UNIT_WORD -> "a unit";
      case SqlLexer.SYMBOL, SqlLexer.COMPARATOR -> "an operator";
      default ->
          sign == null ? SqlLexer.VOCABULARY.getSymbolicName(token) : sign.replace('\'', '"');
    };
  }

  private static String listed(List<String> all) {
    List<String> names = ImmutableSet.copyOf(all).asList();
    int shown = Math.min(names.size() - 1, MOST_LISTED);
    return shown == 0
        ? names.get(0)
        : String.join(", ", names.subList(0, shown))
            + " or "
            + (shown == names.size() - 1 ? names.get(shown) : "another clause");
  }
}
