package dev.shardplan.optimizer.priced;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Range;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Frame;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.expression.WindowCall;
import dev.shardplan.algebra.function.Aggregates;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.function.RangeBuckets;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.GroupLimit;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Window;
import dev.shardplan.optimizer.normalize.AggregatePhases;
import dev.shardplan.optimizer.normalize.Predicates;
import dev.shardplan.optimizer.physical.Skews;
import dev.shardplan.optimizer.rule.RuleContext;
import java.util.ArrayList;
import java.util.List;

/**
 * Spreads a running total, or a numbering, over the machines by ranges of its order. Each range has
 * a window of its own, and adds the totals of the ranges before it.
 *
 * <pre>
 * s := sum(x) ordered by t (a)
 *   s := before + own ((own := sum(x) over b ordered by t (b := range_bucket(t) (a)))
 *     JOIN (before := sum of the earlier (sum(x) by b (b := range_bucket(t) (a)))) ON b)
 * </pre>
 *
 * <p>Rows that tie are in one range, so a rank needs only the number of rows before its range. A
 * sum of doubles is not split, since its order fixes how it is rounded.
 */
final class SplitRunningTotals {
  /** Many more than machines, so that a hash spreads even uneven ones well. */
  private static final int RANGES = 4_096;

  /** Of the rows; with a smaller partition, no machine has much more than its share. */
  private static final double SMALLEST_HEAVY = 0.02;

  private static final Frame EARLIER =
      new Frame(
          Frame.Unit.ROWS,
          Frame.Bound.UNBOUNDED_PRECEDING,
          new Frame.Bound(Frame.Direction.PRECEDING, 1L));

  private final List<WindowCall> own = new ArrayList<>();
  private final List<AggregateCall> totals = new ArrayList<>();
  private final List<WindowCall> before = new ArrayList<>();
  private final List<Assignment> merged = new ArrayList<>();
  private boolean canMerge = true;

  private SplitRunningTotals() {}

  static LogicalNode apply(LogicalNode node, RuleContext context) {
    if (!(node instanceof Window window)
        || window.order().isEmpty()
        || node.isVolatile()
        || !Iterables.all(window.calls(), SplitRunningTotals::runs)) {
      return node;
    }
    SortKey first = window.order().get(0);
    Range<Double> span =
        Sizes.ifLarge(node.input(), context)
            .filter(
                rows ->
                    RangeBuckets.fit(first.column().type())
                        && Skews.largestShare(rows, window.partition()) >= SMALLEST_HEAVY)
            .flatMap(rows -> rows.span(first.column()))
            .orElse(null);
    if (span == null) {
      return node;
    }
    SplitRunningTotals split = new SplitRunningTotals();
    List<Assignment> results =
        mapAll(
            window.calls(),
            call ->
                new Assignment(
                    call.column(), Typing.cast(split.valueOf(call), call.column().type())));
    if (!split.canMerge) {
      return node;
    }
    Expression bucket =
        RangeBuckets.between(span, (span.upperEndpoint() - span.lowerEndpoint()) / RANGES)
            .of(first.column());
    Assignment range = Assignment.of("range", bucket);
    List<Column> keys = concat(window.partition(), List.of(range.column()));
    Reader rows = Reader.of(node.input());
    Assignment counted = Assignment.of("range", rows.mapping().expression(bucket));
    List<Column> partition = rows.mapping().columns(window.partition());
    List<Column> countedKeys = concat(partition, List.of(counted.column()));
    LogicalNode earlier =
        new Window(
            new Aggregate(
                new Project(rows.node(), List.of(counted)),
                countedKeys,
                mapAll(split.totals, call -> call.map(rows.mapping()))),
            partition,
            List.of(new SortKey(counted.column(), first.descending(), first.nullsFirst())),
            split.before);
    LogicalNode local =
        new Window(
            new Project(Reader.original(node.input()), List.of(range)),
            keys,
            window.order(),
            split.own);
    return new Project(
        new Project(
            new Join(JoinKind.LEFT, local, earlier, Predicates.allNotDistinct(keys, countedKeys)),
            split.merged),
        results);
  }

  private static boolean runs(WindowCall call) {
    Frame frame = call.frame();
    return GroupLimit.rankingOf(call)
        .map(ranking -> ranking != GroupLimit.Ranking.DENSE_RANK)
        .orElse(
            call.function() instanceof AggregateFunction function
                && function.decomposition() != null
                && !function.has(AggregateFunction.Trait.ORDER_SENSITIVE)
                && frame.start().equals(Frame.Bound.UNBOUNDED_PRECEDING)
                && frame.end().equals(Frame.Bound.CURRENT_ROW)
                && frame.exclusion() == Frame.Exclusion.NO_OTHERS);
  }

  private Expression valueOf(WindowCall call) {
    if (!(call.function() instanceof AggregateFunction function)) {
      return merged(
          new WindowCall(
              call.column().copy(), call.function(), call.arguments(), call.filter(), call.frame()),
          AggregateCall.of(Aggregates.COUNT_ROWS, List.of()),
          Aggregates.SUM_COUNTS);
    }
    return requireNonNull(function.decomposition())
        .apply(
            call.arguments(),
            (partial, arguments, merge) -> {
              AggregateCall total =
                  AggregateCall.of(AggregatePhases.whole(partial, function), arguments)
                      .filteredBy(call.filter());
              return merged(
                  new WindowCall(
                      total.column().copy(),
                      partial,
                      total.arguments(),
                      call.filter(),
                      call.frame()),
                  total,
                  merge);
            });
  }

  /** The merge of a row's value within its range with the totals of the ranges before. */
  private Column merged(WindowCall within, AggregateCall total, AggregateFunction merge) {
    Column earlier = AggregateCall.of(merge, List.of(total.column())).column();
    own.add(within);
    totals.add(total);
    before.add(
        new WindowCall(earlier, merge, ImmutableList.of(total.column()), Literal.TRUE, EARLIER));
    String combine =
        !Functions.standard().contains(merge)
            ? ""
            : switch (merge.name()) {
              case "sum", "sum_counts" -> "+";
              case "min" -> "least";
              case "max" -> "greatest";
              default -> "";
            };
    canMerge &= !combine.isEmpty();
    if (!canMerge) {
      return earlier;
    }
    List<Expression> both =
        List.of(earlier, Typing.convert(within.column(), earlier.type().unlimited()));
    Functions.Resolved call = Functions.standard().resolve(combine, both);
    merged.add(
        Assignment.of(
            merge.name(),
            Typing.coalesce(
                concat(
                    List.of(new Call((ScalarFunction) call.function(), call.arguments())), both))));
    return merged.get(merged.size() - 1).column();
  }
}
