package dev.shardplan.sql;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.sql.Syntax.refuse;

import com.google.common.collect.Lists;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.builder.Invocation;
import dev.shardplan.algebra.builder.Order;
import dev.shardplan.algebra.builder.Over;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.type.Type;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import net.sf.jsqlparser.expression.AnalyticExpression;
import net.sf.jsqlparser.expression.AnalyticType;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.TrimFunction;
import net.sf.jsqlparser.expression.WindowDefinition;
import net.sf.jsqlparser.expression.operators.relational.NamedExpressionList;
import net.sf.jsqlparser.statement.select.AllColumns;
import net.sf.jsqlparser.statement.select.AllTableColumns;

/** Binds calls of functions, aggregates and window functions, and SQL's special forms of them. */
final class CallBinder {
  private final ExpressionBinder expressions;
  private final WindowBinder windows;

  CallBinder(ExpressionBinder expressions, List<WindowDefinition> windows) {
    this.expressions = expressions;
    this.windows = new WindowBinder(expressions, windows);
  }

  Term bind(Function call) {
    Refusals.check(call);
    String name = Names.fold(Syntax.unquoted(call.getName()));
    if (call.getNamedParameters() != null) {
      return withKeywords(name, call.getNamedParameters());
    }
    List<Term> arguments = arguments(name, Syntax.argumentsOf(call));
    if (name.equals("coalesce") || name.equals("grouping")) {
      refuse("DISTINCT or ORDER BY in " + name, call.isDistinct(), call.getOrderByElements());
      return name.equals("grouping")
          ? Terms.grouping(arguments)
          : Terms.coalesce(arguments.toArray());
    }
    if (name.equals("to_timestamp") && !call.isDistinct() && call.getOrderByElements() == null) {
      return toTimestamp(arguments);
    }
    return clock(name)
        .filter(unused -> arguments.isEmpty())
        .orElseGet(
            () ->
                new Invocation(
                        name,
                        arguments,
                        call.isDistinct() || call.isUnique(),
                        null,
                        expressions.order(call.getOrderByElements()),
                        null)
                    .term());
  }

  /**
   * SQL's gives a timestamptz, where the algebra's function of this name gives a plain timestamp.
   */
  private static Term toTimestamp(List<Term> arguments) {
    return arguments.size() == 1
        ? Terms.call("instant_of_epoch", arguments.get(0)).as("to_timestamp")
        : Terms.call("to_timestamp", arguments.toArray()).cast(Type.TIMESTAMPTZ);
  }

  /** The constant that a name such as CURRENT_DATE stands for. */
  Optional<Term> clock(String written) {
    String name = Names.fold(written).replace("()", "");
    return switch (name) {
      case "current_date" -> Optional.of(expressions.now(Type.DATE).as(name));
      case "current_timestamp", "now" -> Optional.of(expressions.now(Type.TIMESTAMPTZ).as(name));
      default -> Optional.empty();
    };
  }

  private List<Term> arguments(String name, List<? extends Expression> written) {
    boolean isStar =
        written.size() == 1
            && written.get(0) instanceof AllColumns
            && !(written.get(0) instanceof AllTableColumns);
    if (name.equals("count") && written.isEmpty()) {
      throw new InvalidQueryException("count needs an argument, or *");
    }
    return isStar && name.equals("count") ? List.of() : mapAll(written, expressions::bind);
  }

  private Term withKeywords(String name, NamedExpressionList<?> written) {
    List<Term> arguments = mapAll(written, expressions::bind);
    String form = Names.fold(name + String.join(" ", written.getNames()));
    return switch (form) {
      case "substring from", "substring from for" -> Terms.call(name, arguments.toArray());
      case "substring for" -> Terms.call(name, arguments.get(0), 1, arguments.get(1));
      case "position in" ->
          Terms.call("strpos", arguments.get(1).map(Typing::text), arguments.get(0)).as(name);
      default -> throw new UnsupportedQueryException(form.toUpperCase(Locale.ROOT));
    };
  }

  Term bind(TrimFunction trim) {
    TrimFunction.TrimSpecification side = trim.getTrimSpecification();
    String name =
        side == TrimFunction.TrimSpecification.LEADING
            ? "ltrim"
            : side == TrimFunction.TrimSpecification.TRAILING ? "rtrim" : "btrim";
    List<Term> arguments =
        Stream.of(trim.getExpression(), trim.getFromExpression())
            .filter(Objects::nonNull)
            .map(expressions::bind)
            .toList();
    return Terms.call(
        name, (trim.isUsingFromKeyword() ? Lists.reverse(arguments) : arguments).toArray());
  }

  Term bind(AnalyticExpression call) {
    Refusals.check(call);
    String name = Names.fold(Syntax.unquoted(call.getName()));
    List<Expression> written =
        Stream.of(call.getExpression(), call.getOffset(), call.getDefaultValue())
            .filter(Objects::nonNull)
            .toList();
    List<Term> arguments =
        written.isEmpty() && call.isAllColumns() ? List.of() : arguments(name, written);
    Term filter =
        call.getFilterExpression() == null ? null : expressions.bind(call.getFilterExpression());
    boolean distinct = call.isDistinct() || call.isUnique();
    if (call.getType() == AnalyticType.WITHIN_GROUP) {
      List<Order> order = expressions.order(call.getOrderByElements());
      refuse("WITHIN GROUP on " + name, !name.startsWith("percentile_") && !name.equals("mode"));
      return new Invocation(
              name, concat(mapAll(order, Order::term), arguments), distinct, filter, order, null)
          .term();
    }
    refuse("WITHIN GROUP together with OVER", call.getType() == AnalyticType.WITHIN_GROUP_OVER);
    Over over =
        call.getType() == AnalyticType.FILTER_ONLY
            ? null
            : call.getWindowName() == null
                ? windows.over(call.getWindowDefinition())
                : windows.named(call.getWindowName());
    return new Invocation(
            name, arguments, distinct, filter, expressions.order(call.getFuncOrderBy()), over)
        .term();
  }
}
