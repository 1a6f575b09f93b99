package dev.shardplan.algebra.logical;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Frame;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.expression.WindowCall;
import dev.shardplan.algebra.function.WindowFunctions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** The input's rows with the values of window functions that share one partitioning and order. */
public final class Window extends LogicalNode {
  private final ImmutableList<Column> partition;
  private final ImmutableList<SortKey> order;
  private final ImmutableList<WindowCall> calls;

  public Window(
      LogicalNode input,
      Collection<Column> partition,
      List<SortKey> order,
      List<WindowCall> calls) {
    super(ImmutableList.of(input));
    partition.forEach(key -> Typing.checkEquality(key, "partition by"));
    this.partition = ImmutableSet.copyOf(partition).asList();
    this.order = ImmutableList.copyOf(order);
    this.calls = ImmutableList.copyOf(calls);
  }

  /** The input with each row numbered from 1 within its partition, in the given column. */
  public static Window numbering(
      LogicalNode input, Collection<Column> partition, List<SortKey> order, Column number) {
    return new Window(
        input,
        partition,
        order,
        ImmutableList.of(
            new WindowCall(
                number,
                WindowFunctions.ROW_NUMBER,
                ImmutableList.of(),
                Literal.TRUE,
                Frame.DEFAULT)));
  }

  public ImmutableList<Column> partition() {
    return partition;
  }

  public ImmutableList<SortKey> order() {
    return order;
  }

  public ImmutableList<WindowCall> calls() {
    return calls;
  }

  @Override
  public boolean isVolatile() {
    return super.isVolatile()
        || Iterables.any(calls, call -> Aggregate.isVolatile(call.function()));
  }

  @Override
  public LogicalNode rebuild(List<LogicalNode> newInputs, Mapping mapping) {
    return new Window(
        newInputs.get(0),
        mapping.columns(partition),
        mapping.order(order),
        mapAll(calls, call -> call.map(mapping)));
  }

  @Override
  public List<Expression> expressions() {
    List<Expression> all = new ArrayList<>(concat(partition, SortKey.columnsOf(order)));
    calls.forEach(call -> all.addAll(call.expressions()));
    return all;
  }

  @Override
  public <R> R accept(Visitor<R> visitor) {
    return visitor.window(this);
  }

  @Override
  List<LogicalNode> shownInputs() {
    return inputs();
  }

  @Override
  List<?> definition() {
    return List.of(partition, order, calls);
  }

  @Override
  ImmutableSet<Column> deriveColumns() {
    return inputColumnsAnd(mapAll(calls, WindowCall::column));
  }
}
