package dev.shardplan.sql.writer;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Case;
import dev.shardplan.algebra.expression.Cast;
import dev.shardplan.algebra.expression.Coalesce;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Declaration;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.InList;
import dev.shardplan.algebra.expression.IsNull;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Like;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Not;
import dev.shardplan.algebra.expression.Parameter;
import dev.shardplan.algebra.type.Casts;
import dev.shardplan.algebra.type.Interval;
import dev.shardplan.algebra.type.Type;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Writes an expression, in brackets wherever it could bind to its surroundings. */
final class ExpressionWriter implements Expression.Visitor<Term> {
  /** A longer list is quicker as the executor's hash set than as text for a database to parse. */
  private static final int LONGEST_LIST = 2000;

  /**
   * A level here is up to four of SQL. DuckDB allows 1,000, and PostgreSQL what its stack holds
   * once it has put each projection's expressions in place of its columns.
   */
  private static final int DEEPEST = 150;

  /** The types whose text is the same in a database. */
  private static final ImmutableSet<Type.Kind> WRITTEN_ALIKE =
      Sets.immutableEnumSet(
          Type.Kind.BOOLEAN,
          Type.Kind.SMALLINT,
          Type.Kind.INTEGER,
          Type.Kind.BIGINT,
          Type.Kind.UUID,
          Type.Kind.ENUM,
          Type.Kind.CITEXT);

  private final Dialect dialect;
  private final Function<Column, Term> columns;
  private final CallWriter calls;
  private int depth;
  private int deepest;

  ExpressionWriter(Dialect dialect, Function<Column, Term> columns) {
    this.dialect = dialect;
    this.columns = columns;
    this.calls = new CallWriter(dialect, this);
  }

  Term write(Expression expression) {
    if (expression.hasParameters() && !Declaration.isCalledBy(expression)) {
      if (expression.isConstant() && !expression.isVolatile()) {
        return gap(expression, literal(new Literal(null, expression.type())).type());
      }
      Optional<Column> tested = ColumnComparison.awaitingValues(expression);
      if (tested.isPresent()) {
        if (!LabelWriter.writes(
            tested.get().type(), ColumnComparison.comparatorOf(expression), dialect)) {
          // Only to be declined now, if no values would do.
          writeAsItIs(expression);
        }
        return gap(expression, Type.BOOLEAN);
      }
    }
    return writeAsItIs(expression);
  }

  /** What surrounds the gap is written for a value of this type. */
  private Term gap(Expression expression, Type type) {
    return new Term(
        SqlTemplate.gap(
            values -> {
              Term bound = new ExpressionWriter(dialect, columns).write(values.bind(expression));
              Declined.unless(bound.type().equals(type));
              return bound.sql();
            }),
        type);
  }

  @CanIgnoreReturnValue
  private Term writeAsItIs(Expression expression) {
    // A database computes constants first, even in a branch that no row takes.
    Declined.unless(
        (!expression.isVolatile() && !(expression.canFail() && expression.columns().isEmpty()))
            || Declaration.isCalledBy(expression));
    deepest = Math.max(deepest, ++depth);
    Declined.unless(depth <= DEEPEST);
    Term term =
        ColumnComparison.of(expression)
            .filter(test -> test.values().size() <= LONGEST_LIST)
            .flatMap(test -> LabelWriter.write(test, columns.apply(test.column()).sql(), dialect))
            .map(sql -> new Term(sql, Type.BOOLEAN))
            .orElseGet(() -> expression.accept(this));
    depth--;
    Declined.unless(
        dialect.equates(term.type())
            || (expression instanceof Call && DeclaredWriter.isDatabasesOwn(term.type())));
    return term;
  }

  /** A value that is only passed on or tested for NULL, which its text is good for. */
  Term carried(Expression expression) {
    return expression instanceof Column column && !column.type().equals(Type.OPAQUE)
        ? columns.apply(column)
        : write(expression);
  }

  /** Counts what is written from now on as standing above all that has been. */
  void stack() {
    depth = deepest;
  }

  /** Nobody else can compute a declared function, so the database may do that when it likes. */
  SqlText condition(Expression condition) {
    Declined.unless(condition.isMovable() || Declaration.isCalledBy(condition));
    return write(condition).sql();
  }

  /** The value, made to compare as ours do. DuckDB's text already does. */
  SqlText ordered(Term term) {
    Declined.unless(dialect.has(term.type()));
    return term.type().contains(Type::isText) && dialect == Dialect.POSTGRESQL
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
    if (number.type().equals(Type.REAL) && type.equals(Type.DOUBLE)) {
      return new Term(dialect.cast(number.sql(), type), type);
    }
    Declined.unless(!number.type().isFloatingPoint() && !type.equals(Type.REAL));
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
    // A database would convert in its own time zone, and has no operator for unlike arrays.
    Declined.unless(
        (common.kind() != Type.Kind.TIMESTAMPTZ && !common.isNested())
            || terms.stream()
                    .map(term -> dialect.cast(SqlText.of(""), term.type().unlimited()))
                    .distinct()
                    .count()
                == 1);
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
    Term term = columns.apply(column);
    // As its label, an enum meets any other, whichever way each is stored.
    return column.type().kind() == Type.Kind.ENUM && !dialect.has(column.type())
        ? new Term(dialect.cast(term.sql(), column.type()), term.type())
        : term;
  }

  @Override
  public Term literal(Literal literal) {
    Object value = literal.value();
    Type type = literal.type().unlimited();
    Declined.unless(type.isNumber() || dialect.equates(type));
    if (type.equals(Type.DECIMAL)) {
      BigDecimal number = value == null ? BigDecimal.ZERO : (BigDecimal) value;
      type = decimal(Math.max(number.precision() - number.scale(), 0), Math.max(number.scale(), 0));
    }
    return new Term(
        value == null
            ? dialect.cast(SqlText.of("NULL"), type)
            : Constants.write(value, type, dialect),
        type);
  }

  @Override
  public Term parameter(Parameter parameter) {
    return write(parameter);
  }

  /** An interval constant, which both databases add to a timestamp as we do. */
  SqlText span(Interval span) {
    return Constants.write(span, Type.INTERVAL, dialect);
  }

  @Override
  public Term call(Call call) {
    return calls.write(call);
  }

  @Override
  public Term comparison(Comparison comparison) {
    if (!comparison.comparator().isNullSafe()
        && comparison.left() instanceof Column
        && comparison.right() instanceof Literal value
        && value.isNull()) {
      return literal(Literal.UNKNOWN);
    }
    List<Term> sides = comparable(comparison.operands());
    SqlText left =
        comparison.comparator().needsOrder() ? ordered(sides.get(0)) : sides.get(0).sql();
    return truth("(%s " + comparison.comparator().symbol() + " %s)", left, sides.get(1).sql());
  }

  /** Compares rows from left to right, in a form that an index on their columns serves. */
  SqlText rows(KeysetComparison test) {
    List<SqlText> left = new ArrayList<>();
    List<SqlText> right = new ArrayList<>();
    for (Comparison part : test.parts()) {
      List<Term> sides = comparable(part.operands());
      left.add(ordered(sides.get(0)));
      right.add(sides.get(1).sql());
    }
    return SqlText.of(
        "((%s) " + test.comparator().symbol() + " (%s))",
        SqlText.join(", ", left),
        SqlText.join(", ", right));
  }

  private List<Term> comparable(List<Expression> operands) {
    List<Term> terms = mapAll(operands, this::write);
    // We compare a real or a double with any other number exactly; a database first rounds the
    // other.
    Type common = common(terms);
    Type exact = common.equals(Type.REAL) ? Type.SMALLINT : Type.INTEGER;
    Declined.unless(
        !common.isFloatingPoint()
            || terms.stream()
                .allMatch(term -> term.type().isFloatingPoint() || term.type().fitsIn(exact)));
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
    return truth("(%s IS NULL)", carried(isNull.operand()).sql());
  }

  @Override
  public Term inList(InList inList) {
    Declined.unless(!inList.items().isEmpty() && inList.items().size() <= LONGEST_LIST);
    List<Term> terms = comparable(concat(List.of(inList.operand()), inList.items()));
    List<Term> items = terms.subList(1, terms.size());
    Type type = common(items);
    boolean isArray =
        dialect == Dialect.POSTGRESQL
            && items.size() > 1
            && dialect.has(type)
            && !type.isNested()
            && Iterables.all(
                items, item -> item.type().fitsIn(type) && item.sql().parameters().size() == 1);
    if (!isArray) {
      return truth("(%s IN (%s))", terms.get(0).sql(), Term.list(items));
    }
    // As one value, lists of any length make the same statement, which the server prepares once.
    List<String> texts = mapAll(items, item -> item.sql().parameters().get(0).toString());
    return truth(
        "(%s = ANY (%s))",
        terms.get(0).sql(),
        dialect.cast(
            SqlText.parameter(Type.arrayOf(Type.VARCHAR).toText(texts)), Type.arrayOf(type)));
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
    Type from = cast.operand().type();
    Type to = cast.type();
    if (to.equals(Type.VARCHAR) && WRITTEN_ALIKE.contains(from.kind())) {
      return new Term(dialect.cast(carried(cast.operand()).sql(), to), to);
    }
    Term value = write(cast.operand());
    if (Casts.changesNothing(from, to)) {
      return value;
    }
    if (from.kind() == Type.Kind.TIMESTAMPTZ && to.isPointInTime()) {
      return to.kind() == from.kind()
          ? new Term(value.sql(), to)
          : new Term(dialect.cast(acrossZone(value.sql(), from), to), to);
    }
    if (from.isDateOrTimestamp() && to.kind() == Type.Kind.TIMESTAMPTZ) {
      return new Term(acrossZone(dialect.cast(value.sql(), Type.TIMESTAMP), to), to);
    }
    if (from.isNumber() && to.isNumber()) {
      return convert(value, to);
    }
    Declined.unless(
        (from.isDateOrTimestamp() && to.isDateOrTimestamp())
            || (from.equals(Type.BOOLEAN) && to.equals(Type.INTEGER)));
    return new Term(dialect.cast(value.sql(), to), to);
  }

  /**
   * An instant's local time, or a local time's instant. Only UTC is written: a database's rules for
   * any other zone may be of another year than the JVM's.
   */
  static SqlText acrossZone(SqlText time, Type zoned) {
    Declined.unless(zoned.equals(Type.TIMESTAMPTZ));
    return SqlText.of("timezone('UTC', %s)", time);
  }

  private static Term truth(String template, SqlText... parts) {
    return new Term(SqlText.of(template, parts), Type.BOOLEAN);
  }
}
