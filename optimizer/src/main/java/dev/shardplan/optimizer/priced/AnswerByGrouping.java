package dev.shardplan.optimizer.priced;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Frame;
import dev.shardplan.algebra.expression.WindowCall;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Window;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.optimizer.normalize.Predicates;
import dev.shardplan.optimizer.physical.Skews;
import dev.shardplan.optimizer.rule.RuleContext;
import java.util.List;

/**
 * Computes the aggregates of whole partitions by a grouping, which runs in phases. The rows then
 * need not meet, however few or heavy the partitions are.
 *
 * <pre>
 * s := sum(x) over k (a)   a LEFT (s := sum(x) by k (a)) ON k
 * </pre>
 */
final class AnswerByGrouping {
  /** With smaller partitions, the groups are too many to copy to each machine. */
  private static final double FEWEST_ROWS_PER_PARTITION = 100;

  private AnswerByGrouping() {}

  static LogicalNode apply(LogicalNode node, RuleContext context) {
    if (!(node instanceof Window window) || node.isVolatile()) {
      return node;
    }
    List<WindowCall> whole =
        keepIf(
            window.calls(),
            call ->
                seesWholePartition(call, window)
                    && call.function() instanceof AggregateFunction function
                    && function.decomposition() != null
                    && (window.order().isEmpty()
                        || !function.has(AggregateFunction.Trait.ORDER_SENSITIVE)));
    if (whole.isEmpty()
        || Sizes.ifLarge(node.input(), context)
            .filter(rows -> isLopsided(rows, window.partition()))
            .isEmpty()) {
      return node;
    }
    Reader rows = Reader.of(node.input());
    List<Column> keys = rows.mapping().columns(window.partition());
    LogicalNode totals =
        new Aggregate(
            rows.node(),
            keys,
            mapAll(
                whole,
                call ->
                    AggregateCall.of((AggregateFunction) call.function(), call.arguments())
                        .filteredBy(call.filter())
                        .map(rows.mapping())
                        .into(call.column())));
    List<WindowCall> others = keepIf(window.calls(), call -> !whole.contains(call));
    LogicalNode input = Reader.original(node.input());
    return new Join(
        JoinKind.LEFT,
        others.isEmpty() ? input : new Window(input, window.partition(), window.order(), others),
        totals,
        Predicates.allNotDistinct(window.partition(), keys));
  }

  private static boolean isLopsided(RelationEstimate rows, List<Column> partition) {
    return rows.groups(partition) * FEWEST_ROWS_PER_PARTITION <= rows.rows()
        || Skews.largestShare(rows, partition) * FEWEST_ROWS_PER_PARTITION >= 1;
  }

  private static boolean seesWholePartition(WindowCall call, Window window) {
    Frame frame = call.frame();
    return frame.exclusion() == Frame.Exclusion.NO_OTHERS
        && frame.start().equals(Frame.Bound.UNBOUNDED_PRECEDING)
        && (frame.end().equals(Frame.Bound.UNBOUNDED_FOLLOWING)
            || (window.order().isEmpty() && frame.equals(Frame.DEFAULT)));
  }
}
