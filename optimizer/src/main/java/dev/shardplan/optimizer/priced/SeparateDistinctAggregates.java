package dev.shardplan.optimizer.priced;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.Case;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.optimizer.normalize.Predicates;
import dev.shardplan.optimizer.rule.RuleContext;
import java.util.ArrayList;
import java.util.List;

/**
 * Gives the DISTINCT aggregates of each argument a grouping of their own, which can then run in
 * phases.
 *
 * <pre>
 * count(DISTINCT x), count(DISTINCT y) by k (a)
 *   (count(DISTINCT x) by k (a)) JOIN (count(DISTINCT y) by k (a)) ON k
 * </pre>
 */
final class SeparateDistinctAggregates {
  private SeparateDistinctAggregates() {}

  static LogicalNode apply(LogicalNode node, RuleContext context) {
    if (!(node instanceof Aggregate aggregate)
        || node.isVolatile()
        || !Iterables.any(aggregate.calls(), AggregateCall::distinct)
        || Sizes.ifLarge(node.input(), context).isEmpty()) {
      return node;
    }
    ListMultimap<List<Expression>, AggregateCall> parts = LinkedListMultimap.create();
    for (AggregateCall call :
        mapAll(aggregate.calls(), SeparateDistinctAggregates::withoutFilter)) {
      if (call.distinct()
          ? call.arguments().size() > 1
              || !call.order().isEmpty()
              || !call.filter().equals(Literal.TRUE)
          : !call.isDecomposable()) {
        return node;
      }
      parts.put(call.distinct() ? call.arguments() : List.of(), call);
    }
    List<LogicalNode> groupings = new ArrayList<>();
    List<Expression> conjuncts = new ArrayList<>();
    for (List<AggregateCall> calls : Multimaps.asMap(parts).values()) {
      Reader rows =
          groupings.isEmpty()
              ? new Reader(Reader.original(node.input()), Mapping.IDENTITY)
              : Reader.of(node.input());
      List<Column> keys = rows.mapping().columns(aggregate.keys());
      conjuncts.addAll(
          groupings.isEmpty()
              ? List.of()
              : Junction.conjuncts(Predicates.allNotDistinct(aggregate.keys(), keys)));
      groupings.add(
          new Aggregate(rows.node(), keys, mapAll(calls, call -> call.map(rows.mapping()))));
    }
    return groupings.size() == 1 && List.copyOf(parts.values()).equals(aggregate.calls())
        ? node
        : InnerJoin.of(groupings, conjuncts);
  }

  /** A function that skips NULLs can get one in place of a row that its filter rejects. */
  private static AggregateCall withoutFilter(AggregateCall call) {
    if (!call.distinct()
        || call.filter().equals(Literal.TRUE)
        || call.arguments().size() > 1
        || call.function().has(AggregateFunction.Trait.SEES_NULLS)) {
      return call;
    }
    Expression value = call.arguments().get(0);
    return new AggregateCall(
        call.column(),
        call.function(),
        ImmutableList.of(
            new Case(value.type(), List.of(call.filter(), value, new Literal(null, value.type())))),
        true,
        Literal.TRUE,
        call.order());
  }
}
