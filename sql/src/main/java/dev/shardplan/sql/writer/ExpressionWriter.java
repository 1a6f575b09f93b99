package dev.shardplan.sql.writer;

import static dev.shardplan.algebra.Immutables.concat;
import static dev.shardplan.algebra.Immutables.mapAll;

import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Case;
import dev.shardplan.algebra.expression.Cast;
import dev.shardplan.algebra.expression.Coalesce;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.InList;
import dev.shardplan.algebra.expression.IsNull;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Like;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Not;
import dev.shardplan.algebra.type.Interval;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import java.math.BigDecimal;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Writes an expression, in brackets wherever it could bind to its surroundings. */
final class ExpressionWriter implements Expression.Visitor<Term> {
  /** Keeps a query well within the 65,535 parameters of PostgreSQL's protocol. */
  private static final int LONGEST_LIST = 2000;

  private static final int LAST_YEAR = 9999;

  private final Dialect dialect;
  private final Function<Column, Term> columns;
  private final CallWriter calls;

  ExpressionWriter(Dialect dialect, Function<Column, Term> columns) {
    this.dialect = dialect;
    this.columns = columns;
    this.calls = new CallWriter(dialect, this);
  }

  Term write(Expression expression) {
    // A database computes constants first, even in a branch that no row takes.
    Declined.unless(
        !expression.isVolatile() && !(expression.canFail() && expression.columns().isEmpty()));
    Term term = expression.accept(this);
    Declined.unless(dialect.has(term.type()));
    return term;
  }

  SqlText condition(Expression condition) {
    Declined.unless(condition.isMovable());
    return write(condition).sql();
  }

  /** The value, made to compare as ours do. DuckDB's text already does. */
  SqlText ordered(Term term) {
    return term.type().isText() && dialect == Dialect.POSTGRESQL
        ? dialect.byCodePoint(term.sql())
        : term.sql();
  }

  /** The type of a decimal result that needs so many digits, if the database has one. */
  Type decimal(int wholeDigits, int scale) {
    if (dialect.has(Type.DECIMAL)) {
      return Type.DECIMAL;
    }
    Declined.unless(wholeDigits + scale <= Type.MOST_DIGITS);
    Type type = Type.decimal(Math.max(wholeDigits + scale, 1), scale);
    Declined.unless(dialect.has(type));
    return type;
  }

  /** The number in another type of number, rounded as our casts round. */
  Term convert(Term number, Type type) {
    if (number.type().equals(type) && !type.isInteger()) {
      return number;
    }
    Declined.unless(!number.type().equals(Type.DOUBLE));
    Type target =
        type.equals(Type.DECIMAL) ? decimal(number.wholeDigits(), number.type().scale()) : type;
    // Only by way of text does DuckDB find a decimal's nearest double.
    boolean throughText =
        dialect == Dialect.DUCKDB && type.equals(Type.DOUBLE) && !number.type().isInteger();
    return new Term(
        dialect.cast(throughText ? dialect.cast(number.sql(), Type.VARCHAR) : number.sql(), target),
        target);
  }

  /** The type in which values are compared. */
  Type common(List<Term> terms) {
    Type common =
        terms.stream()
            .map(Term::type)
            .reduce((a, b) -> a.commonWith(b).orElseThrow(Declined::new))
            .orElseThrow();
    if (common.kind() != Type.Kind.DECIMAL) {
      return common;
    }
    return decimal(
        terms.stream().mapToInt(Term::wholeDigits).max().orElseThrow(),
        terms.stream().mapToInt(term -> term.type().scale()).max().orElseThrow());
  }

  /** The type of a result that is one of several values. DuckDB would give them all one scale. */
  Type oneOf(List<Expression> choices, List<Term> terms) {
    long scales =
        IntStream.range(0, terms.size())
            .filter(i -> !(choices.get(i) instanceof Literal literal && literal.isNull()))
            .map(i -> terms.get(i).type().scale())
            .distinct()
            .count();
    Declined.unless(scales <= 1 || dialect.has(Type.DECIMAL));
    return common(terms);
  }

  @Override
  public Term column(Column column) {
    return columns.apply(column);
  }

  @Override
  public Term literal(Literal literal) {
    Object value = literal.value();
    Type type = literal.type().unlimited();
    if (type.equals(Type.DECIMAL)) {
      BigDecimal number = value == null ? BigDecimal.ZERO : (BigDecimal) value;
      type = decimal(Math.max(number.precision() - number.scale(), 0), Math.max(number.scale(), 0));
    }
    return new Term(
        dialect.cast(value == null ? SqlText.of("NULL") : SqlText.parameter(bound(value)), type),
        type);
  }

  private static Object bound(Object value) {
    if (value instanceof Long || value instanceof Double || value instanceof Boolean) {
      return value;
    }
    if (value instanceof Temporal time) {
      Declined.unless(time.get(ChronoField.YEAR) >= 1 && time.get(ChronoField.YEAR) <= LAST_YEAR);
    }
    if (value instanceof Interval span) {
      return String.format(
          Locale.ROOT,
          "%d months %d days %d microseconds",
          span.months(),
          span.days(),
          span.micros());
    }
    String text = Values.toText(value);
    Declined.unless(
        text.codePoints()
            .noneMatch(symbol -> symbol == 0 || Character.getType(symbol) == Character.SURROGATE));
    return text;
  }

  /** An interval constant, which both databases add to a timestamp as we do. */
  SqlText span(Interval span) {
    return dialect.cast(SqlText.parameter(bound(span)), Type.INTERVAL);
  }

  @Override
  public Term call(Call call) {
    return calls.write(call);
  }

  @Override
  public Term comparison(Comparison comparison) {
    List<Term> sides = comparable(comparison.operands());
    SqlText left =
        comparison.comparator().needsOrder() ? ordered(sides.get(0)) : sides.get(0).sql();
    return truth("(%s " + comparison.comparator().symbol() + " %s)", left, sides.get(1).sql());
  }

  private List<Term> comparable(List<Expression> operands) {
    List<Term> terms = mapAll(operands, this::write);
    // We compare a double with any other number exactly; a database first rounds the other.
    Declined.unless(
        !common(terms).equals(Type.DOUBLE)
            || terms.stream()
                .allMatch(
                    term -> term.type().equals(Type.DOUBLE) || term.type().fitsIn(Type.INTEGER)));
    return terms;
  }

  @Override
  public Term junction(Junction junction) {
    return truth(
        "(%s)",
        SqlText.join(
            " " + junction.connective().name() + " ",
            mapAll(junction.operands(), this::condition)));
  }

  @Override
  public Term not(Not not) {
    return truth("(NOT %s)", write(not.operand()).sql());
  }

  @Override
  public Term isNull(IsNull isNull) {
    return truth("(%s IS NULL)", write(isNull.operand()).sql());
  }

  @Override
  public Term inList(InList inList) {
    Declined.unless(!inList.items().isEmpty() && inList.items().size() <= LONGEST_LIST);
    List<Term> terms = comparable(concat(List.of(inList.operand()), inList.items()));
    return truth("(%s IN (%s))", terms.get(0).sql(), Term.list(terms.subList(1, terms.size())));
  }

  @Override
  public Term like(Like like) {
    Declined.unless(!like.canFail());
    // A backslash escapes by default in PostgreSQL alone.
    boolean needsEscape =
        dialect == Dialect.DUCKDB
            && !(like.pattern() instanceof Literal pattern
                && !String.valueOf(pattern.value()).contains("\\"));
    return truth(
        needsEscape ? "(%s LIKE %s ESCAPE '\\')" : "(%s LIKE %s)",
        write(like.operand()).sql(),
        write(like.pattern()).sql());
  }

  @Override
  public Term caseWhen(Case caseWhen) {
    List<Expression> choices =
        concat(
            IntStream.range(0, caseWhen.branchCount()).mapToObj(caseWhen::result).toList(),
            List.of(caseWhen.otherwise()));
    List<Term> results = mapAll(choices, this::write);
    List<SqlText> branches =
        IntStream.range(0, caseWhen.branchCount())
            .mapToObj(
                i ->
                    SqlText.of(
                        "WHEN %s THEN %s",
                        write(caseWhen.condition(i)).sql(), results.get(i).sql()))
            .toList();
    return new Term(
        SqlText.of(
            "CASE %s ELSE %s END", SqlText.join(" ", branches), results.get(branches.size()).sql()),
        oneOf(choices, results));
  }

  @Override
  public Term coalesce(Coalesce coalesce) {
    List<Term> terms = mapAll(coalesce.operands(), this::write);
    return new Term(
        SqlText.of("COALESCE(%s)", Term.list(terms)), oneOf(coalesce.operands(), terms));
  }

  @Override
  public Term cast(Cast cast) {
    Term value = write(cast.operand());
    Type from = cast.operand().type();
    Type to = cast.type();
    if (from.fitsIn(to)) {
      return value;
    }
    if (from.isNumber() && to.isNumber()) {
      return convert(value, to);
    }
    Declined.unless(
        (from.isDateOrTimestamp() && to.isDateOrTimestamp())
            || ((from.isInteger() || from.equals(Type.BOOLEAN)) && to.equals(Type.VARCHAR))
            || (from.equals(Type.BOOLEAN) && to.equals(Type.INTEGER)));
    return new Term(dialect.cast(value.sql(), to), to);
  }

  private static Term truth(String template, SqlText... parts) {
    return new Term(SqlText.of(template, parts), Type.BOOLEAN);
  }
}
