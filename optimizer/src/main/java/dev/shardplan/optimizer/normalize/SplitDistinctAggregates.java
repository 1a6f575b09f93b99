package dev.shardplan.optimizer.normalize;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.optimizer.rule.RuleContext;
import java.util.List;

/**
 * Turns DISTINCT aggregates on one argument into two groupings, each of which can run in phases.
 *
 * <pre>
 * count(DISTINCT x), sum(y) by k   count(x), sum(s) by k (s := sum(y) by k, x)
 * </pre>
 */
final class SplitDistinctAggregates {
  private SplitDistinctAggregates() {}

  static LogicalNode apply(LogicalNode node, RuleContext context) {
    if (!(node instanceof Aggregate aggregate)) {
      return node;
    }
    List<AggregateCall> distinct = keepIf(aggregate.calls(), AggregateCall::distinct);
    List<AggregateCall> plain = keepIf(aggregate.calls(), call -> !call.distinct());
    if (distinct.isEmpty() || !Iterables.all(plain, context::splits)) {
      return node;
    }
    List<Expression> arguments = distinct.get(0).arguments();
    if (arguments.size() != 1
        || arguments.get(0).isVolatile()
        || !Iterables.all(
            distinct,
            call ->
                call.arguments().equals(arguments)
                    && call.filter().equals(Literal.TRUE)
                    && call.order().isEmpty())) {
      return node;
    }
    List<Assignment> computed =
        arguments.get(0) instanceof Column
            ? List.of()
            : List.of(Assignment.of("value", arguments.get(0)));
    Column value = computed.isEmpty() ? (Column) arguments.get(0) : computed.get(0).column();
    AggregatePhases phases = AggregatePhases.of(plain);
    LogicalNode values =
        new Aggregate(
            Project.of(node.input(), computed),
            concat(aggregate.keys(), List.of(value)),
            phases.partial());
    List<AggregateCall> onValues =
        mapAll(
            distinct,
            call -> AggregateCall.of(call.function(), List.of(value)).into(call.column()));
    return Project.of(
        new Aggregate(values, aggregate.keys(), concat(onValues, phases.merging())),
        phases.finishing());
  }
}
