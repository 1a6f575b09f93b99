package dev.shardplan.algebra.logical;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.FunctionDefinition;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.expression.Typing;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Grouping: one row for each value of the keys or, with no keys, exactly one row. */
public final class Aggregate extends LogicalNode {
  private final ImmutableList<Column> keys;
  private final ImmutableList<AggregateCall> calls;

  public Aggregate(LogicalNode input, Collection<Column> keys, List<AggregateCall> calls) {
    super(ImmutableList.of(input));
    keys.forEach(key -> Typing.checkEquality(key, "group by, or take distinct values of,"));
    this.keys = ImmutableSet.copyOf(keys).asList();
    this.calls = ImmutableList.copyOf(calls);
  }

  /**
   * The distinct values of some columns. Of no columns, that is one row unless the input is empty.
   */
  public static LogicalNode distinct(LogicalNode input, Collection<Column> keys) {
    return keys.isEmpty()
        ? new Sort(input, ImmutableList.of(), 0, 1)
        : new Aggregate(input, keys, ImmutableList.of());
  }

  public ImmutableList<Column> keys() {
    return keys;
  }

  public ImmutableList<AggregateCall> calls() {
    return calls;
  }

  @Override
  public boolean isVolatile() {
    return super.isVolatile() || Iterables.any(calls, call -> isVolatile(call.function()));
  }

  /**
   * One of ours may follow the order of its rows. A foreign one that is not deterministic may do
   * anything.
   */
  static boolean isVolatile(FunctionDefinition function) {
    return function instanceof AggregateFunction aggregate
        && aggregate.handle().isPresent()
        && aggregate.has(AggregateFunction.Trait.ORDER_SENSITIVE);
  }

  /** Whether its functions may be given groups that the query would have spared them. */
  public boolean hasMovableFunctions() {
    return !Iterables.any(
        calls,
        call ->
            call.function().has(AggregateFunction.Trait.CAN_FAIL) || isVolatile(call.function()));
  }

  @Override
  public LogicalNode rebuild(List<LogicalNode> newInputs, Mapping mapping) {
    return new Aggregate(
        newInputs.get(0), mapping.columns(keys), mapAll(calls, call -> call.map(mapping)));
  }

  @Override
  public List<Expression> expressions() {
    List<Expression> all = new ArrayList<>(keys);
    calls.forEach(call -> all.addAll(call.expressions()));
    return all;
  }

  @Override
  public <R> R accept(Visitor<R> visitor) {
    return visitor.aggregate(this);
  }

  @Override
  List<LogicalNode> shownInputs() {
    return inputs();
  }

  @Override
  List<?> definition() {
    return List.of(keys, calls);
  }

  @Override
  ImmutableSet<Column> deriveColumns() {
    return ImmutableSet.copyOf(concat(keys, mapAll(calls, AggregateCall::column)));
  }
}
