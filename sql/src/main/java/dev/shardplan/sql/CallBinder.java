package dev.shardplan.sql;

import static dev.shardplan.algebra.Immutables.concat;
import static dev.shardplan.algebra.Immutables.mapAll;
import static dev.shardplan.sql.Syntax.orEmpty;
import static dev.shardplan.sql.Syntax.refuse;

import com.google.common.collect.Lists;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.UnknownNameException;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.builder.Invocation;
import dev.shardplan.algebra.builder.Order;
import dev.shardplan.algebra.builder.Over;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.expression.Frame;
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
import net.sf.jsqlparser.expression.WindowElement;
import net.sf.jsqlparser.expression.WindowOffset;
import net.sf.jsqlparser.expression.operators.relational.ExpressionList;
import net.sf.jsqlparser.expression.operators.relational.NamedExpressionList;
import net.sf.jsqlparser.statement.select.AllColumns;
import net.sf.jsqlparser.statement.select.AllTableColumns;

/** Binds calls of functions, aggregates and window functions, and SQL's special forms of them. */
final class CallBinder {
  private final ExpressionBinder expressions;
  private final List<WindowDefinition> windows;

  CallBinder(ExpressionBinder expressions, List<WindowDefinition> windows) {
    this.expressions = expressions;
    this.windows = windows;
  }

  Term bind(Function call) {
    Refusals.check(call);
    String name = Names.fold(Syntax.unquoted(call.getName()));
    if (call.getNamedParameters() != null) {
      return withKeywords(name, call.getNamedParameters());
    }
    ExpressionList<?> written = call.getParameters();
    List<Term> arguments = arguments(name, orEmpty(written));
    if (name.equals("coalesce") || name.equals("grouping")) {
      refuse("DISTINCT or ORDER BY in " + name, call.isDistinct(), call.getOrderByElements());
      return name.equals("grouping")
          ? Terms.grouping(arguments)
          : Terms.coalesce(arguments.toArray());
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

  /** The constant that a name such as CURRENT_DATE stands for. */
  Optional<Term> clock(String written) {
    String name = Names.fold(written).replace("()", "");
    return switch (name) {
      case "current_date" -> Optional.of(expressions.now(Type.DATE).as(name));
      case "current_timestamp", "now" -> Optional.of(expressions.now(Type.TIMESTAMP).as(name));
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
      case "position in" -> Terms.call("strpos", arguments.get(1), arguments.get(0)).as(name);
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
            : over(
                call.getWindowName() == null
                    ? call.getWindowDefinition()
                    : named(call.getWindowName()));
    return new Invocation(
            name, arguments, distinct, filter, expressions.order(call.getFuncOrderBy()), over)
        .term();
  }

  private WindowDefinition named(String name) {
    return windows.stream()
        .filter(
            window ->
                Syntax.unquoted(window.getWindowName()).equalsIgnoreCase(Syntax.unquoted(name)))
        .findFirst()
        .orElseThrow(
            () ->
                new UnknownNameException(
                    "window", name, mapAll(windows, WindowDefinition::getWindowName)));
  }

  private Over over(WindowDefinition window) {
    ExpressionList<?> partition = window.getPartitionExpressionList();
    List<Term> keys =
        orEmpty(partition).stream().flatMap(key -> expressions.row(key).stream()).toList();
    WindowElement frame = window.getWindowElement();
    return new Over(
        keys,
        expressions.order(window.getOrderByElements()),
        frame == null ? Frame.DEFAULT : frame(frame));
  }

  private Frame frame(WindowElement frame) {
    refuse(
        "EXCLUDE in a window frame",
        frame.getExclusion() != null && frame.getExclusion() != WindowElement.Exclusion.NO_OTHERS);
    Frame.Unit unit = Frame.Unit.valueOf(frame.getType().name());
    return frame.getRange() == null
        ? new Frame(unit, bound(frame.getOffset()), Frame.Bound.CURRENT_ROW)
        : new Frame(unit, bound(frame.getRange().getStart()), bound(frame.getRange().getEnd()));
  }

  private Frame.Bound bound(WindowOffset offset) {
    if (offset.getType() == WindowOffset.Type.CURRENT) {
      return Frame.Bound.CURRENT_ROW;
    }
    boolean precedes = offset.getType() == WindowOffset.Type.PRECEDING;
    if (offset.getExpression() == null) {
      return precedes ? Frame.Bound.UNBOUNDED_PRECEDING : Frame.Bound.UNBOUNDED_FOLLOWING;
    }
    return new Frame.Bound(
        precedes ? Frame.Direction.PRECEDING : Frame.Direction.FOLLOWING,
        expressions.constant(offset.getExpression(), "a frame's offset"));
  }
}
