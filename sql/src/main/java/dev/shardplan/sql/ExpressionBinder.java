package dev.shardplan.sql;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.sql.Syntax.refuse;

import com.google.common.base.CharMatcher;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.builder.Order;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.expression.Cast;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.internal.Effort;
import dev.shardplan.algebra.type.Type;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import net.sf.jsqlparser.expression.AnalyticExpression;
import net.sf.jsqlparser.expression.BooleanValue;
import net.sf.jsqlparser.expression.CaseExpression;
import net.sf.jsqlparser.expression.CastExpression;
import net.sf.jsqlparser.expression.DateTimeLiteralExpression;
import net.sf.jsqlparser.expression.DateUnitExpression;
import net.sf.jsqlparser.expression.DoubleValue;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.ExtractExpression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.IntervalExpression;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.expression.NullValue;
import net.sf.jsqlparser.expression.SignedExpression;
import net.sf.jsqlparser.expression.StringValue;
import net.sf.jsqlparser.expression.TimeKeyExpression;
import net.sf.jsqlparser.expression.TrimFunction;
import net.sf.jsqlparser.expression.WindowDefinition;
import net.sf.jsqlparser.expression.operators.relational.ExpressionList;
import net.sf.jsqlparser.parser.Token;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.statement.select.OrderByElement;
import net.sf.jsqlparser.statement.select.Select;
import org.jspecify.annotations.Nullable;

/**
 * Turns the expressions of one SELECT into terms: values here, conditions and calls by their own
 * binders.
 */
final class ExpressionBinder {

  private static final int DIGITS_OF_ANY_LONG = 18;
  private static final Pattern ROUNDED_TIME =
      Pattern.compile("(?i)time(stamp(tz)?)? *\\([0-5]\\).*");

  private final Effort effort = Effort.current();
  private final QueryBinder queries;
  private final ConditionBinder conditions = new ConditionBinder(this);
  private final CallBinder calls;

  ExpressionBinder(QueryBinder queries, List<WindowDefinition> windows) {
    this.queries = queries;
    this.calls = new CallBinder(this, windows);
  }

  Term bind(Expression expression) {
    try {
      effort.enterTerm();
      try {
        return located(term(expression), expression);
      } finally {
        effort.leaveTerm();
      }
    } catch (InvalidInputException e) {
      throw e.at(Syntax.placeOfNode(expression));
    }
  }

  static Term located(Term term, Object node) {
    Token start = Syntax.startOf(node);
    return start == null ? term : term.at(() -> Syntax.placeOf(start));
  }

  /** The values of a row such as {@code (a, b)}; any other expression is a row of one. */
  List<Term> row(Expression expression) {
    return expression instanceof ExpressionList<?> list
        ? mapAll(list, this::bind)
        : List.of(bind(expression));
  }

  Terms.Subquery subquery(Select select) {
    return builder -> queries.bind(select, builder);
  }

  /** In GROUP BY and ORDER BY, a bare number is the position of a select item. */
  Term itemOrExpression(Expression expression) {
    return expression instanceof LongValue number
            && number.getBigIntegerValue().bitLength() < Integer.SIZE
        ? located(Terms.position((int) number.getValue()), expression)
        : bind(expression);
  }

  List<Order> resultOrder(List<OrderByElement> elements) {
    return mapAll(elements, element -> order(element, itemOrExpression(element.getExpression())));
  }

  List<Order> order(@Nullable List<OrderByElement> elements) {
    return mapAll(
        Syntax.orEmpty(elements), element -> order(element, bind(element.getExpression())));
  }

  private static Order order(OrderByElement element, Term term) {
    refuse(
        "WITH FILL or WITH ROLLUP in ORDER BY", element.getWithFill(), element.isMysqlWithRollup());
    return new Order(
        term,
        !element.isAsc(),
        element.getNullOrdering() == null
            ? !element.isAsc()
            : element.getNullOrdering() == OrderByElement.NullOrdering.NULLS_FIRST);
  }

  /** The value of an expression that must be known before the query runs. */
  @Nullable Object constant(Expression expression, String role) {
    return bind(expression)
        .constant()
        .orElseThrow(
            () -> new InvalidQueryException(role + " must be a constant, but is " + expression))
        .value();
  }

  Term now(Type type) {
    return Terms.of(queries.now()).cast(type).map(now -> Evaluator.constant(now).orElseThrow());
  }

  private Term term(Expression expression) {
    if (expression instanceof Column column) {
      return column(column);
    }
    if (expression instanceof DateUnitExpression) {
      // Among a function's arguments, the parser takes a column named day or year for a unit.
      return Terms.column(null, Names.fold(expression.toString()));
    }
    Term condition = conditions.bind(expression);
    if (condition != null) {
      return condition;
    }
    if (expression instanceof StringValue text) {
      return text(text);
    }
    if (expression instanceof LongValue number) {
      return Terms.of(
          number.getStringValue().length() <= DIGITS_OF_ANY_LONG
              ? (Object) number.getValue()
              : number.getBigIntegerValue());
    }
    if (expression instanceof DoubleValue) {
      return Terms.of(expression.toString()).cast(Type.DECIMAL).as("?column?");
    }
    if (expression instanceof BooleanValue truth) {
      return Terms.of(truth.getValue());
    }
    if (expression instanceof NullValue) {
      return Terms.of(null);
    }
    if (expression instanceof Function call) {
      return calls.bind(call);
    }
    if (expression instanceof AnalyticExpression call) {
      return calls.bind(call);
    }
    if (expression instanceof TrimFunction trim) {
      return calls.bind(trim);
    }
    if (expression instanceof ExtractExpression extract) {
      return Terms.call(
          "extract",
          CharMatcher.is('\'').trimFrom(Names.fold(extract.getName())),
          bind(extract.getExpression()));
    }
    if (OperatorChain.takes(expression)) {
      return OperatorChain.bind(expression, this);
    }
    if (expression instanceof SignedExpression signed && signed.getSign() != '~') {
      return signed(signed);
    }
    if (expression instanceof ExpressionList<?> list && list.size() == 1) {
      return bind(list.get(0));
    }
    if (expression instanceof Select select) {
      return Terms.scalar(subquery(select));
    }
    if (expression instanceof CaseExpression cases) {
      return caseWhen(cases);
    }
    if (expression instanceof CastExpression cast) {
      return cast(cast);
    }
    if (expression instanceof IntervalExpression interval) {
      return interval(interval);
    }
    if (expression instanceof DateTimeLiteralExpression time) {
      return Terms.of(CharMatcher.is('\'').trimFrom(time.getValue()))
          .cast(Type.parse(time.getType().name()));
    }
    if (expression instanceof TimeKeyExpression key
        && calls.clock(key.getStringValue()).isPresent()) {
      return calls.clock(key.getStringValue()).orElseThrow();
    }
    throw Syntax.unsupported(expression);
  }

  private Term column(Column column) {
    refuse("a subscript", column.getArrayConstructor());
    refuse("the (+) join syntax", column.getOldOracleJoinSyntax() != 0);
    boolean isQualified = column.getTable() != null && column.getTable().getName() != null;
    if (!isQualified && column.getColumnName().equalsIgnoreCase("localtimestamp")) {
      return now(Type.TIMESTAMP);
    }
    return Terms.column(
        isQualified ? Syntax.nameOf(column.getTable()) : null,
        Syntax.unquoted(column.getColumnName()));
  }

  private static Term text(StringValue text) {
    refuse(
        "a text constant with the prefix " + text.getPrefix(),
        text.getPrefix() != null && !text.getPrefix().equalsIgnoreCase("N"));
    return Terms.of(
        "'".equals(text.getQuoteStr()) ? text.getValue().replace("''", "'") : text.getValue());
  }

  private Term signed(SignedExpression signed) {
    if (signed.getSign() == '+') {
      return bind(signed.getExpression()).times(1);
    }
    return signed.getExpression() instanceof LongValue number
        ? Terms.of(number.getBigIntegerValue().negate())
        : Terms.call("-", bind(signed.getExpression()));
  }

  private Term caseWhen(CaseExpression cases) {
    List<Term> tests = mapAll(cases.getWhenClauses(), when -> bind(when.getWhenExpression()));
    List<Term> results = mapAll(cases.getWhenClauses(), when -> bind(when.getThenExpression()));
    Term otherwise =
        cases.getElseExpression() == null ? Terms.of(null) : bind(cases.getElseExpression());
    if (cases.getSwitchExpression() == null) {
      return Terms.when(tests, results, otherwise);
    }
    return bind(cases.getSwitchExpression())
        .once(value -> Terms.when(mapAll(tests, value::eq), results, otherwise))
        .as("case");
  }

  private Term cast(CastExpression cast) {
    refuse(
        String.valueOf(cast.keyword).toUpperCase(Locale.ROOT),
        cast.keyword != null && !cast.keyword.isEmpty() && !cast.keyword.equalsIgnoreCase("CAST"));
    refuse("a CAST with a FORMAT or to a row", cast.getFormat(), cast.getColumnDefinitions());
    String name = cast.getColDataType().toString();
    refuse("a CAST to " + name, ROUNDED_TIME.matcher(name).matches());
    return bind(cast.getLeftExpression())
        .cast(
            name.equalsIgnoreCase("char") || name.equalsIgnoreCase("character") ? "char(1)" : name)
        .map(ExpressionBinder::checkOpaque)
        // Text that is cast to text no longer takes the type of what it meets.
        .map(
            value ->
                value.type().isText() && Typing.isUntyped(value)
                    ? new Cast(value, value.type())
                    : value);
  }

  /** Only its source knows an opaque value's text. */
  private static dev.shardplan.algebra.expression.Expression checkOpaque(
      dev.shardplan.algebra.expression.Expression value) {
    if (value instanceof Cast cast) {
      Type from = cast.operand().type();
      refuse("a CAST to " + cast.type(), !cast.type().isOrdered());
      refuse(
          "a CAST of " + from + " to text",
          !from.isOrdered() && (cast.type().isText() || cast.type().equals(Type.CITEXT)));
    }
    return value;
  }

  // Units outside the standard, such as DAYS and WEEK, are only in the deprecated field.
  @SuppressWarnings("deprecation")
  private Term interval(IntervalExpression interval) {
    String unit =
        Objects.toString(
            interval.getIntervalQualifier(), Objects.toString(interval.getIntervalType(), ""));
    if (interval.getExpression() != null) {
      return bind(interval.getExpression()).times(Terms.interval("1 " + unit));
    }
    return Terms.interval(CharMatcher.is('\'').trimFrom(interval.getParameter()) + " " + unit);
  }
}
