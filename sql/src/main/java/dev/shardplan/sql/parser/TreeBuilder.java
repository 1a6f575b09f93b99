package dev.shardplan.sql.parser;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.LimitExceededException;
import dev.shardplan.algebra.Limits;
import dev.shardplan.algebra.expression.Frame;
import dev.shardplan.algebra.logical.Destination;
import dev.shardplan.sql.tree.Expr;
import dev.shardplan.sql.tree.FromItem;
import dev.shardplan.sql.tree.Name;
import dev.shardplan.sql.tree.ParsedStatement;
import dev.shardplan.sql.tree.Place;
import dev.shardplan.sql.tree.Query;
import dev.shardplan.sql.tree.Select;
import dev.shardplan.sql.tree.TypeName;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.BinaryOperator;
import org.antlr.v4.runtime.Parser;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.TokenStream;
import org.antlr.v4.runtime.misc.IntervalSet;
import org.jspecify.annotations.Nullable;

/** The base of the generated parser: what the grammar's actions call to make their nodes. */
abstract class TreeBuilder extends Parser {
  // Operators of one of these ranks cannot follow each other without parentheses.
  static final IntervalSet COMPARISONS = new IntervalSet(SqlLexer.COMPARATOR);
  static final IntervalSet IS_TESTS =
      new IntervalSet(SqlLexer.IS, SqlLexer.ISNULL, SqlLexer.NOTNULL);
  static final IntervalSet PATTERN_TESTS =
      new IntervalSet(
          SqlLexer.LIKE, SqlLexer.ILIKE, SqlLexer.SIMILAR, SqlLexer.BETWEEN, SqlLexer.IN);

  private static final Set<String> OTHER_JOINS = Set.of("semi", "anti", "asof");

  /** ANY or ALL of something, before its operator is known. */
  record Quantifier(boolean isAll, Expr set) {
    Expr of(Place place, Expr operand, String operator) {
      return new Expr.Quantified(place, operand, operator, isAll, set);
    }
  }

  final Multiset<String> loneNames = HashMultiset.create();
  private Source source = new Source("", InvalidQueryException::new);
  private int questionMarks;
  private boolean hasNumberedParameter;
  private int openExpressions;

  TreeBuilder(TokenStream tokens) {
    super(tokens);
  }

  void read(Source text) {
    source = text;
  }

  /** Parentheses are no levels of an expression, and have a limit of their own. */
  @Override
  public void enterRecursionRule(ParserRuleContext context, int state, int rule, int precedence) {
    super.enterRecursionRule(context, state, rule, precedence);
    try {
      Limits.EXPRESSION_DEPTH.check((long) ++openExpressions - Limits.SQL_BRACKETS.most());
    } catch (LimitExceededException e) {
      throw e.at(here().get());
    }
  }

  @Override
  public void unrollRecursionContexts(ParserRuleContext parent) {
    super.unrollRecursionContexts(parent);
    openExpressions--;
  }

  /** ANTLR leaves a reference such as $DESC null if the token is one of a set. */
  static boolean is(@Nullable Token token, int type) {
    return token != null && token.getType() == type;
  }

  /** The start of the present rule. */
  Place here() {
    return source.placeOf(_ctx.start);
  }

  Place atCaller() {
    return source.placeOf(_ctx.getParent().start);
  }

  Name name(Token word) {
    if (word.getType() != SqlLexer.QUOTED_NAME) {
      return new Name(word.getText(), false);
    }
    String name = unquoted(word);
    if (name.isEmpty()) {
      throw source.error(word, "a quoted name cannot be empty");
    }
    return new Name(name, true);
  }

  private String unquoted(Token token) {
    try {
      return Quoting.unquoted(token.getText());
    } catch (IllegalArgumentException e) {
      throw source.error(token, String.valueOf(e.getMessage()));
    }
  }

  /** What has been read since a token, in lower case outside quotes. */
  String wordsSince(Token first) {
    StringJoiner words = new StringJoiner(" ");
    for (int i = first.getTokenIndex(); i < _input.index(); i++) {
      Token word = _input.get(i);
      boolean isQuoted = is(word, SqlLexer.TEXT) || is(word, SqlLexer.QUOTED_NAME);
      words.add(isQuoted ? word.getText() : Ascii.toLowerCase(word.getText()));
    }
    return words.toString();
  }

  Expr constant(@Nullable Object value) {
    return new Expr.Constant(here(), value);
  }

  Expr text(Token text) {
    return new Expr.Constant(source.placeOf(text), unquoted(text));
  }

  /**
   * As in {@code date '2024-01-31'}. Here, unlike in a cast, a bare {@code char} has any length.
   */
  Expr typed(List<Name> type, String rest, Token text) {
    boolean isBareChar = rest.isEmpty() && Set.of("char", "character").contains(Name.text(type));
    return new Expr.Cast(
        here(),
        text(text),
        new TypeName(isBareChar ? List.of(new Name("bpchar", false)) : type, rest, "", 0));
  }

  static TypeName interval(String size, String fields) {
    return new TypeName(List.of(new Name("interval", false)), size, fields, 0);
  }

  Expr reference(List<Name> path) {
    if (path.size() == 1) {
      loneNames.add(path.get(0).text());
    }
    return new Expr.Reference(here(), path);
  }

  Expr star(List<Name> table) {
    loneNames.add(ParsedStatement.starOf(Name.last(table).text()));
    return new Expr.Star(here(), table);
  }

  /** As a whole item of a select list, a table's star stands for the columns one by one. */
  Select.Item selected(Expr value, @Nullable Name alias) {
    if (value instanceof Expr.Star star) {
      loneNames.remove(ParsedStatement.starOf(Name.last(star.table()).text()));
    }
    return new Select.Item(value, alias);
  }

  /** PostgreSQL would spell a star out here, and not make one value of it. */
  Expr row(List<Expr> items) {
    if (Iterables.any(items, Expr.Star.class::isInstance)) {
      throw source.unsupported(_ctx.start, "a star inside a row");
    }
    return new Expr.Row(here(), items);
  }

  /** What DEFAULT VALUES stands for. */
  Query emptyRow() {
    return Query.of(here(), new Query.Values(List.of(List.of())));
  }

  /** The equals sign is one token with the other comparators. */
  void requireEquals(Token sign) {
    if (!sign.getText().equals("=")) {
      throw source.error(sign, SyntaxErrors.unexpected(sign) + "; expected \"=\"");
    }
  }

  static Destination hashedOn(List<Name> columns) {
    return Destination.hashedOn(mapAll(columns, Name::text));
  }

  Expr nextParameter() {
    return positional(Integer.toString(++questionMarks));
  }

  Expr numbered(Token parameter) {
    hasNumberedParameter = true;
    String number = CharMatcher.anyOf("$0").trimLeadingFrom(parameter.getText());
    if (number.isEmpty()) {
      throw source.error(parameter, "parameters are numbered from $1");
    }
    return positional(number);
  }

  private Expr positional(String number) {
    if (hasNumberedParameter && questionMarks > 0) {
      throw source.error(_ctx.start, "a statement can have ? or $1, but not both");
    }
    return new Expr.Parameter(here(), number);
  }

  Expr call(String function, List<Expr> arguments) {
    return new Expr.Call(
        here(),
        List.of(new Name(function, false)),
        arguments,
        false,
        List.of(),
        List.of(),
        null,
        null);
  }

  Expr call(String function, Expr... arguments) {
    return call(function, List.of(arguments));
  }

  Expr call(String function, Expr first, List<Expr> others) {
    return call(function, concat(List.of(first), others));
  }

  Expr field(Expr struct, Name field) {
    return call("field", struct, constant(field.text()));
  }

  Expr slice(Expr array, @Nullable Expr from, @Nullable Expr to) {
    return call(
        "slice",
        array,
        from == null ? constant(1L) : from,
        to == null ? constant((long) Integer.MAX_VALUE) : to);
  }

  Expr trim(@Nullable Token side, List<Expr> texts, List<Expr> characters) {
    int type = side == null ? SqlLexer.BOTH : side.getType();
    return call(
        type == SqlLexer.LEADING ? "ltrim" : type == SqlLexer.TRAILING ? "rtrim" : "btrim",
        concat(texts, characters));
  }

  Expr overlaps(List<Expr> one, List<Expr> other) {
    if (one.size() != 2 || other.size() != 2) {
      throw source.error(_ctx.start, "OVERLAPS needs two values on each side");
    }
    return call("overlaps", concat(one, other));
  }

  /** The sign is part of a number, or the least integer would be a bigint. */
  Expr prefixed(String operator, Expr operand) {
    if (operator.equals("-") && operand instanceof Expr.Numeral number) {
      return new Expr.Numeral(
          here(), number.text().startsWith("-") ? number.text().substring(1) : "-" + number.text());
    }
    return new Expr.Operation(here(), operator, List.of(operand));
  }

  static Expr infix(Expr left, String operator, Expr right) {
    return new Expr.Operation(left.place(), operator, List.of(left, right));
  }

  /** A chain grows in place, and so in linear time. */
  Expr joined(Expr left, boolean isAnd, Expr right) {
    Expr.Junction chain =
        left instanceof Expr.Junction same && same.isAnd() == isAnd
            ? same
            : new Expr.Junction(here(), isAnd, Lists.newArrayList(left));
    chain.operands().add(right);
    return chain;
  }

  static Expr negated(@Nullable Token not, Expr test) {
    return not == null ? test : new Expr.Not(test.place(), test);
  }

  static Expr distinct(Expr left, @Nullable Token not, Expr right) {
    return negated(not, infix(left, Expr.Operation.DISTINCT, right));
  }

  static BinaryOperator<Expr> like(String operator) {
    return (text, pattern) -> infix(text, operator, pattern);
  }

  BinaryOperator<Expr> similar(@Nullable Token not) {
    return (text, pattern) ->
        negated(
            not,
            call(
                "regexp_like",
                text,
                call(
                    "similar_to_escape",
                    pattern instanceof Expr.Operation escaped
                            && escaped.operator().equals(Expr.Operation.ESCAPE)
                        ? escaped.operands()
                        : List.of(pattern))));
  }

  static BinaryOperator<Expr> between(@Nullable Token not, boolean isSymmetric, Expr low) {
    return (value, high) ->
        negated(not, new Expr.Between(value.place(), value, isSymmetric, low, high));
  }

  Expr in(Expr value, List<Expr> items) {
    return items.size() == 1 && items.get(0) instanceof Expr.Subquery rows
        ? new Expr.Quantified(here(), value, "=", false, rows)
        : new Expr.InList(here(), value, items);
  }

  /** Refuses a second operator of the test's rank. */
  Expr unchained(Expr test, IntervalSet rank) {
    int operator = _input.LA(1) == SqlLexer.NOT && rank == PATTERN_TESTS ? 2 : 1;
    if (rank.contains(_input.LA(operator))) {
      throw source.error(
          _input.LT(1),
          SyntaxErrors.unexpected(_input.LT(1)) + "; the test before it needs parentheses");
    }
    return test;
  }

  static Expr.Is.Value valueOf(Token word) {
    return Expr.Is.Value.valueOf(Ascii.toUpperCase(word.getText()));
  }

  static Frame.Unit unitOf(Token word) {
    return Frame.Unit.valueOf(Ascii.toUpperCase(word.getText()));
  }

  Expr rowOrSole(List<Expr> items) {
    return items.size() == 1 ? items.get(0) : row(items);
  }

  /** What a parenthesis holds, if it started as a list and may have gone on as a query. */
  List<Expr> continued(List<Expr> items, QueryEnd end, Token next) {
    if (end.isEmpty()) {
      return items;
    }
    if (items.size() == 1 && items.get(0) instanceof Expr.Subquery first) {
      return List.of(new Expr.Subquery(here(), end.after(first.query())));
    }
    throw source.error(next, SyntaxErrors.unexpected(next) + "; expected \")\"");
  }

  /** Likewise, if it started as an item of FROM. */
  FromItem continued(FromItem item, QueryEnd end, Token next) {
    if (end.isEmpty()) {
      return item;
    }
    if (item instanceof FromItem.Derived first && !first.isLateral()) {
      return new FromItem.Derived(here(), end.after(first.query()), false);
    }
    throw source.error(next, SyntaxErrors.unexpected(next) + "; expected \")\"");
  }

  /** PostgreSQL would read "a ANTI JOIN b" as an inner join of a table with the alias "anti". */
  FromItem aliased(FromItem item, boolean hasAs, Name alias, List<Name> columns) {
    if (!hasAs
        && !alias.isQuoted()
        && _input.LA(1) == SqlLexer.JOIN
        && OTHER_JOINS.contains(alias.text())) {
      throw source.unsupported(
          _input.LT(-1), "another dialect's " + Ascii.toUpperCase(alias.text()) + " JOIN");
    }
    return new FromItem.Aliased(here(), item, alias, columns);
  }
}
