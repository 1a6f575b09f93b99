package dev.shardplan.sql.binder;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.base.CharMatcher;
import com.google.common.primitives.Ints;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.builder.Order;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Parameter;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.internal.Effort;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.sql.tree.Expr;
import dev.shardplan.sql.tree.Name;
import dev.shardplan.sql.tree.Query;
import dev.shardplan.sql.tree.Select;
import dev.shardplan.sql.tree.SortItem;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Turns the expressions of one SELECT into terms. Comparisons, calls and casts have their own
 * binders.
 */
final class ExpressionBinder implements Expr.Visitor<Term> {
  private static final int DIGITS_OF_ANY_LONG = 18;
  private static final CharMatcher WHOLE = CharMatcher.inRange('0', '9').or(CharMatcher.is('-'));

  /** Those that order text by code point, as we do. */
  private static final Set<String> OWN_COLLATIONS = Set.of("C", "POSIX", "ucs_basic", "default");

  private final Effort effort = Effort.current();
  private final QueryBinder queries;
  private final ComparisonBinder comparisons = new ComparisonBinder(this);
  private final CallBinder calls;

  ExpressionBinder(QueryBinder queries, List<Select.NamedWindow> windows) {
    this.queries = queries;
    this.calls = new CallBinder(this, windows);
  }

  Term bind(Expr expression) {
    try {
      effort.enterTerm();
      try {
        return expression.accept(this).at(expression.place());
      } finally {
        effort.leaveTerm();
      }
    } catch (InvalidInputException e) {
      throw e.at(expression.place().get());
    }
  }

  List<Term> bindAll(List<Expr> expressions) {
    List<Term> terms = new ArrayList<>(expressions.size());
    for (Expr expression : expressions) {
      terms.add(bind(expression));
    }
    return terms;
  }

  /** The values of a row such as {@code (a, b)}; any other expression is a row of one. */
  List<Term> valuesOf(Expr expression) {
    return expression instanceof Expr.Row row ? bindAll(row.items()) : List.of(bind(expression));
  }

  Terms.Subquery subquery(Query query) {
    return builder -> queries.bind(query, builder);
  }

  /** In GROUP BY and ORDER BY, a bare number is the position of a select item. */
  Term itemOrExpression(Expr expression) {
    if (!(expression instanceof Expr.Numeral)
        && !(expression instanceof Expr.Constant constant
            && !(constant.value() instanceof Boolean))) {
      return bind(expression);
    }
    Integer position =
        expression instanceof Expr.Numeral number ? Ints.tryParse(number.text()) : null;
    if (position == null) {
      throw new InvalidQueryException(
              "a constant in GROUP BY or ORDER BY must be the position of a select item")
          .at(expression.place().get());
    }
    return Terms.position(position).at(expression.place());
  }

  List<Order> resultOrder(List<SortItem> items) {
    return mapAll(
        items,
        item -> new Order(itemOrExpression(item.key()), item.isDescending(), item.nullsFirst()));
  }

  List<Order> order(List<SortItem> items) {
    return mapAll(
        items, item -> new Order(bind(item.key()), item.isDescending(), item.nullsFirst()));
  }

  /** The value of an expression that must be known before the query runs. */
  @Nullable Object constant(Expr expression, String role) {
    return bind(expression)
        .constant()
        .orElseThrow(
            () ->
                new InvalidQueryException(role + " must be a constant")
                    .at(expression.place().get()))
        .value();
  }

  Term now(Type type) {
    return Terms.resolved(Parameter.CLOCK).cast(type);
  }

  @Override
  public Term constant(Expr.Constant constant) {
    return Terms.of(constant.value());
  }

  @Override
  public Term numeral(Expr.Numeral numeral) {
    String text = numeral.text();
    if (!WHOLE.matchesAllOf(text)) {
      return Terms.of(text).cast(Type.DECIMAL).as("?column?");
    }
    return Terms.of(
        text.length() <= DIGITS_OF_ANY_LONG ? (Object) Long.parseLong(text) : new BigInteger(text));
  }

  @Override
  public Term parameter(Expr.Parameter parameter) {
    return Terms.parameter(parameter.name());
  }

  @Override
  public Term defaultValue(Expr.Default defaultValue) {
    return Terms.defaultValue();
  }

  @Override
  public Term reference(Expr.Reference reference) {
    return Terms.path(mapAll(reference.path(), Name::text));
  }

  @Override
  public Term star(Expr.Star star) {
    return star.table().isEmpty() ? Terms.allColumns() : Terms.wholeRow(Name.text(star.table()));
  }

  @Override
  public Term clock(Expr.Clock clock) {
    Type type =
        switch (clock.name()) {
          case "current_date" -> Type.DATE;
          case "current_timestamp" -> Type.TIMESTAMPTZ;
          case "localtimestamp" -> Type.TIMESTAMP;
          case "localtime" -> Type.TIME;
          default ->
              throw new UnsupportedQueryException("a time with a time zone (write LOCALTIME)");
        };
    return CastBinder.rounded(now(type), clock.precision(), 0).as(clock.name());
  }

  @Override
  public Term operation(Expr.Operation operation) {
    List<Expr> operands = operation.operands();
    String operator = operation.operator();
    if (operator.equals(Expr.Operation.ESCAPE)) {
      throw new InvalidQueryException("ESCAPE can follow only the pattern of LIKE or SIMILAR TO");
    }
    if (operands.size() == 1) {
      return Terms.call(operator, bind(operands.get(0)));
    }
    Term comparison = comparisons.bind(operands.get(0), operator, operands.get(1));
    return comparison != null
        ? comparison
        : Terms.call(operator, bind(operands.get(0)), bind(operands.get(1)));
  }

  @Override
  public Term junction(Expr.Junction junction) {
    List<Term> operands = bindAll(junction.operands());
    return junction.isAnd() ? Terms.and(operands) : Terms.or(operands);
  }

  @Override
  public Term not(Expr.Not not) {
    // IS NOT DISTINCT FROM is the form that joins know.
    return not.operand() instanceof Expr.Operation test
            && test.operator().equals(Expr.Operation.DISTINCT)
        ? comparisons.compare(
            test.operands().get(0), Comparison.Comparator.NOT_DISTINCT, test.operands().get(1))
        : Terms.not(bind(not.operand()));
  }

  @Override
  public Term is(Expr.Is is) {
    return comparisons.is(is);
  }

  @Override
  public Term between(Expr.Between between) {
    return comparisons.between(between);
  }

  @Override
  public Term inList(Expr.InList inList) {
    return comparisons.inList(inList);
  }

  @Override
  public Term quantified(Expr.Quantified quantified) {
    return comparisons.quantified(quantified);
  }

  @Override
  public Term caseWhen(Expr.Case cases) {
    List<Term> tests = bindAll(cases.tests());
    List<Term> results = bindAll(cases.results());
    Term otherwise = cases.otherwise() == null ? Terms.of(null) : bind(cases.otherwise());
    if (cases.subject() == null) {
      return Terms.when(tests, results, otherwise);
    }
    return bind(cases.subject())
        .once(value -> Terms.when(mapAll(tests, value::eq), results, otherwise))
        .as("case");
  }

  @Override
  public Term cast(Expr.Cast cast) {
    return CastBinder.cast(bind(cast.operand()), cast.type());
  }

  @Override
  public Term collate(Expr.Collate collate) {
    String name = Name.last(collate.collation()).text();
    if (!OWN_COLLATIONS.contains(name)) {
      throw new UnsupportedQueryException("the collation \"" + name + "\", or any but \"C\",");
    }
    return bind(collate.operand())
        .map(value -> value.type().equals(Type.CITEXT) ? value : Typing.text(value));
  }

  @Override
  public Term call(Expr.Call call) {
    return calls.bind(call);
  }

  @Override
  public Term row(Expr.Row row) {
    return Terms.call("row", bindAll(row.items()).toArray());
  }

  @Override
  public Term subquery(Expr.Subquery subquery) {
    return Terms.scalar(subquery(subquery.query()));
  }

  @Override
  public Term exists(Expr.Exists exists) {
    return Terms.exists(subquery(exists.query()));
  }

  @Override
  public Term arrayOf(Expr.ArrayOf array) {
    return Terms.arrayOf(subquery(array.query()));
  }
}
