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
import dev.shardplan.algebra.expression.Signature;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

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
    return of(calls, AggregateFunction::decomposition);
  }

  /**
   * The phases on the two sides of a send. Each call must be decomposable, or split by the engine.
   */
  public static AggregatePhases aroundSend(List<AggregateCall> calls) {
    return of(
        calls,
        function ->
            function.has(AggregateFunction.Trait.SPLIT_BY_ENGINE)
                ? (arguments, parts) -> parts.merged(function, arguments, mergingStatesOf(function))
                : function.decomposition());
  }

  public static boolean isSplitByEngine(AggregateCall call) {
    return call.function().has(AggregateFunction.Trait.SPLIT_BY_ENGINE)
        && !call.distinct()
        && call.order().isEmpty();
  }

  private static AggregateFunction mergingStatesOf(AggregateFunction function) {
    return new AggregateFunction(
        function.name(),
        Signature.likeFirst(Signature.Parameter.ANY),
        function.accumulators(),
        function.traits(),
        null);
  }

  private static AggregatePhases of(
      List<AggregateCall> calls,
      Function<AggregateFunction, AggregateFunction.@Nullable Decomposition> decomposition) {
    List<AggregateCall> partial = new ArrayList<>();
    List<AggregateCall> merging = new ArrayList<>();
    ListMultimap<List<Expression>, AggregateCall> byArguments = ArrayListMultimap.create();
    Map<Column, Column> direct = new HashMap<>();
    List<Assignment> finishing = new ArrayList<>();
    for (AggregateCall call : calls) {
      Expression value =
          requireNonNull(decomposition.apply(call.function()))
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
    return part.accumulators() == function.accumulators()
            && part.signature() == function.signature()
        ? function
        : part;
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
