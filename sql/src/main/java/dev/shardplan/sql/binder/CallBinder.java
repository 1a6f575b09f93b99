package dev.shardplan.sql.binder;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.builder.Invocation;
import dev.shardplan.algebra.builder.Order;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.sql.tree.Expr;
import dev.shardplan.sql.tree.Name;
import dev.shardplan.sql.tree.Select;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Binds calls of functions, aggregates and window functions. */
final class CallBinder {
  private final ExpressionBinder expressions;
  private final WindowBinder windows;

  CallBinder(ExpressionBinder expressions, List<Select.NamedWindow> windows) {
    this.expressions = expressions;
    this.windows = new WindowBinder(expressions, windows);
  }

  /** Our functions are in no schema, so those in which PostgreSQL has its own are passed over. */
  static String nameOf(List<Name> function) {
    return function.size() == 2 && Set.of("pg_catalog", "public").contains(function.get(0).text())
        ? function.get(1).text()
        : Name.text(function);
  }

  Term bind(Expr.Call call) {
    String name = nameOf(call.function());
    List<Term> arguments = arguments(name, call.arguments());
    Term special = call.isPlain() ? special(name, arguments, call) : null;
    if (special != null) {
      return special;
    }
    List<Order> order = expressions.order(call.order());
    if (!call.withinGroup().isEmpty()) {
      if (!name.startsWith("percentile_") && !name.equals("mode")) {
        throw new UnsupportedQueryException("WITHIN GROUP on " + name);
      }
      if (call.over() != null || !order.isEmpty()) {
        throw new UnsupportedQueryException("WITHIN GROUP together with OVER or ORDER BY");
      }
      order = expressions.order(call.withinGroup());
      arguments = concat(mapAll(order, Order::term), arguments);
    }
    return new Invocation(
            name,
            arguments,
            call.isDistinct(),
            call.filter() == null ? null : expressions.bind(call.filter()),
            order,
            call.over() == null ? null : windows.bind(call.over()))
        .term();
  }

  private List<Term> arguments(String name, List<Expr> written) {
    if (!name.equals("count")) {
      return expressions.bindAll(written);
    }
    if (written.isEmpty()) {
      throw new InvalidQueryException("count needs an argument, or *");
    }
    return written.size() == 1 && written.get(0) instanceof Expr.Star star && star.table().isEmpty()
        ? List.of()
        : expressions.bindAll(written);
  }

  /** What SQL writes as a call, and the algebra has otherwise. */
  private @Nullable Term special(String name, List<Term> arguments, Expr.Call call) {
    return switch (name) {
      case "coalesce" -> Terms.coalesce(arguments.toArray());
      case "grouping" -> Terms.grouping(arguments);
      case "now", "transaction_timestamp", "statement_timestamp" ->
          arguments.isEmpty() ? expressions.now(Type.TIMESTAMPTZ).as(name) : null;
      // The algebra's function of this name gives a plain timestamp.
      case "to_timestamp" ->
          arguments.size() == 1
              ? Terms.call("instant_of_epoch", arguments.get(0)).as(name)
              : Terms.call(name, arguments.toArray()).cast(Type.TIMESTAMPTZ);
      case "position" ->
          arguments.size() == 2
              ? Terms.call("strpos", arguments.get(0).map(Typing::text), arguments.get(1)).as(name)
              : null;
      case "subscript", "slice" ->
          arguments.isEmpty()
              ? null
              : Terms.call(name, arguments.toArray()).as(arguments.get(0).name());
      case "field" ->
          Iterables.getLast(call.arguments(), null) instanceof Expr.Constant field
              ? Terms.call(name, arguments.toArray()).as(String.valueOf(field.value()))
              : null;
      default -> null;
    };
  }
}
