package dev.shardplan.optimizer.normalize;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ListMultimap;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Mapping;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Aggregates restated in phases: calls on each part of a group, calls that merge the parts, and
 * expressions that finish those, such as an average, that no merging call gives directly.
 */
public record AggregatePhases(
    ImmutableList<AggregateCall> partial,
    ImmutableList<AggregateCall> merging,
    ImmutableList<Assignment> finishing) {
  /** The calls must be decomposable. */
  public static AggregatePhases of(List<AggregateCall> calls) {
    List<AggregateCall> partial = new ArrayList<>();
    List<AggregateCall> merging = new ArrayList<>();
    ListMultimap<List<Expression>, AggregateCall> byArguments = ArrayListMultimap.create();
    Map<Column, Column> direct = new HashMap<>();
    List<Assignment> finishing = new ArrayList<>();
    for (AggregateCall call : calls) {
      Expression value =
          requireNonNull(call.function().decomposition())
              .apply(
                  call.arguments(),
                  (first, arguments, merge) ->
                      add(
                          merging,
                          byArguments,
                          AggregateCall.of(
                              whole(merge, call.function()),
                              List.of(
                                  add(
                                      partial,
                                      byArguments,
                                      AggregateCall.of(whole(first, call.function()), arguments)
                                          .filteredBy(call.filter()))))));
      if (!(value instanceof Column merged && direct.putIfAbsent(merged, call.column()) == null)) {
        finishing.add(new Assignment(call.column(), value));
      }
    }
    Mapping renaming = Mapping.renaming(direct);
    return new AggregatePhases(
        ImmutableList.copyOf(partial),
        mapAll(merging, call -> call.into(renaming.column(call.column()))),
        mapAll(finishing, assignment -> assignment.map(renaming)));
  }

  /**
   * A decomposition names its own function as it was before it had one, yet a part may be split
   * again.
   */
  public static AggregateFunction whole(AggregateFunction part, AggregateFunction function) {
    return part.accumulators() == function.accumulators() ? function : part;
  }

  private static Column add(
      List<AggregateCall> calls,
      ListMultimap<List<Expression>, AggregateCall> byArguments,
      AggregateCall call) {
    Column column = add(byArguments.get(call.arguments()), call);
    if (column == call.column()) {
      calls.add(call);
    }
    return column;
  }

  /** The column of the call, which is added unless the list has one that computes the same. */
  public static Column add(List<AggregateCall> calls, AggregateCall call) {
    for (AggregateCall earlier : calls) {
      if (earlier.sameAs(call)) {
        return earlier.column();
      }
    }
    calls.add(call);
    return call.column();
  }
}
