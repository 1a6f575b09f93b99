package dev.shardplan.algebra.builder;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.FunctionDefinition;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.expression.TableFunction;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.expression.WindowCall;
import dev.shardplan.algebra.expression.WindowFunction;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.logical.Window;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A function call with all the clauses that an aggregate or a window function can take.
 *
 * @param filter the rows that an aggregate counts, or null for all
 * @param order the order in which an aggregate sees its rows
 * @param over the window, or null for a scalar function or an aggregate of a group
 */
public record Invocation(
    String function,
    List<Term> arguments,
    boolean distinct,
    @Nullable Term filter,
    List<Order> order,
    @Nullable Over over)
    implements Operand {
  public static Invocation of(String function, Object... arguments) {
    return new Invocation(
        function, Terms.all(Arrays.asList(arguments)), false, null, ImmutableList.of(), null);
  }

  public Invocation onDistinct() {
    return new Invocation(function, arguments, true, filter, order, over);
  }

  public Invocation where(Term condition) {
    return new Invocation(function, arguments, distinct, condition, order, over);
  }

  public Invocation orderBy(Order... keys) {
    return new Invocation(function, arguments, distinct, filter, ImmutableList.copyOf(keys), over);
  }

  public Invocation over(Over window) {
    return new Invocation(function, arguments, distinct, filter, order, window);
  }

  @Override
  public Term term() {
    return new Term(
        !function.isEmpty() && Character.isLetter(function.charAt(0))
            ? Names.fold(function)
            : Term.UNNAMED,
        null,
        this::resolve);
  }

  public Term as(String alias) {
    return term().as(alias);
  }

  private Expression resolve(Binding binding) {
    if (over != null) {
      return resolveWindow(binding, over);
    }
    if (binding.functions().isAggregate(function)) {
      return binding.aggregate(this::resolveAggregate);
    }
    if (binding.functions().isTableFunction(function)
        && !distinct
        && filter == null
        && order.isEmpty()) {
      return binding.generate(TableCalls.resolve(binding, function, arguments));
    }
    Functions.Resolved resolved = binding.functions().resolve(function, binding.resolve(arguments));
    if (resolved.function() instanceof WindowFunction) {
      throw new InvalidQueryException(function + " needs an OVER clause");
    }
    if (distinct || filter != null || !order.isEmpty()) {
      throw new InvalidQueryException(
          function + " is not an aggregate, so it takes no DISTINCT, FILTER or ORDER BY");
    }
    return new Call((ScalarFunction) resolved.function(), resolved.arguments());
  }

  private AggregateCall resolveAggregate(Binding rows) {
    Filtered call = resolveFiltered(rows);
    Functions.Resolved resolved = call.resolved;
    AggregateFunction aggregate = (AggregateFunction) resolved.function();
    Column column =
        new Column(aggregate.name(), aggregate.signature().resultType(resolved.arguments()));
    boolean needsDistinct = distinct && !aggregate.has(AggregateFunction.Trait.IGNORES_DUPLICATES);
    if (distinct) {
      resolved.arguments().forEach(value -> Typing.checkEquality(value, "take distinct values of"));
    }
    checkSorted(aggregate, call.isSortedByValue);
    List<Expression> values = new ArrayList<>(resolved.arguments());
    if (call.isSortedByValue) {
      values.set(0, call.order.get(0).column());
    }
    return new AggregateCall(
        column, aggregate, ImmutableList.copyOf(values), needsDistinct, call.filter, call.order);
  }

  /** A call whose arguments and sort keys are evaluated only on the rows that pass its filter. */
  private record Filtered(
      Functions.Resolved resolved,
      Expression filter,
      ImmutableList<SortKey> order,
      boolean isSortedByValue) {}

  private Filtered resolveFiltered(Binding rows) {
    if (filter != null) {
      rows.guards().push(filter.resolveCondition(rows), Guards.Passes.IF_TRUE);
    }
    Functions.Resolved resolved = rows.functions().resolve(function, rows.resolve(arguments));
    if (distinct && order.isEmpty() && listsOrderedValues(resolved)) {
      SortKey value = rows.sortKey(arguments.get(0).ascending(), resolved.arguments().get(0));
      return new Filtered(resolved, endFilter(rows), ImmutableList.of(value), true);
    }
    List<Expression> sorted = rows.resolve(mapAll(order, Order::term));
    ImmutableList.Builder<SortKey> keys = ImmutableList.builder();
    for (int i = 0; i < order.size(); i++) {
      keys.add(rows.sortKey(order.get(i), sorted.get(i)));
    }
    return new Filtered(
        resolved,
        endFilter(rows),
        keys.build(),
        !sorted.isEmpty()
            && !arguments.isEmpty()
            && !sorted.get(0).isVolatile()
            && sorted.get(0).equals(resolved.arguments().get(0)));
  }

  private Expression endFilter(Binding rows) {
    return filter == null ? Literal.TRUE : rows.guards().pop();
  }

  /** PostgreSQL finds distinct values by sorting them, and its users rely on that order. */
  private static boolean listsOrderedValues(Functions.Resolved call) {
    return call.function() instanceof AggregateFunction aggregate
        && aggregate.has(AggregateFunction.Trait.LISTS_VALUES)
        && call.arguments().get(0).type().isOrdered();
  }

  private void checkSorted(FunctionDefinition definition, boolean isSortedByValue) {
    if (definition instanceof AggregateFunction aggregate
        && aggregate.has(AggregateFunction.Trait.NEEDS_SORTED_VALUES)
        && !isSortedByValue) {
      throw new InvalidQueryException(
          function + " needs WITHIN GROUP (ORDER BY ...), and takes no OVER");
    }
  }

  private Expression resolveWindow(Binding binding, Over window) {
    if (distinct || !order.isEmpty()) {
      throw new UnsupportedQueryException(
          "DISTINCT or ORDER BY inside a window function's arguments");
    }
    return binding.window(
        () -> {
          Filtered call = resolveFiltered(binding);
          Functions.Resolved resolved = call.resolved;
          FunctionDefinition definition = resolved.function();
          if (definition instanceof ScalarFunction
              || definition instanceof TableFunction
              || (filter != null && definition instanceof WindowFunction)) {
            throw new InvalidQueryException(
                function
                    + " is not an aggregate, so it takes no "
                    + (filter == null ? "OVER" : "FILTER")
                    + " clause");
          }
          checkSorted(definition, false);
          List<Column> partition =
              mapAll(
                  window.partition(), term -> binding.column(term.name(), term.resolve(binding)));
          List<SortKey> keys = binding.sortKeys(window.order());
          window.frame().checkAgainst(keys);
          Column column =
              new Column(
                  definition.name(), definition.signature().resultType(resolved.arguments()));
          return new Window(
              Steps.INPUT,
              partition,
              keys,
              ImmutableList.of(
                  new WindowCall(
                      column, definition, resolved.arguments(), call.filter, window.frame())));
        });
  }
}
