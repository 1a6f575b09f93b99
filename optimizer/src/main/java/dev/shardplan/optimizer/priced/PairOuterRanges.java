package dev.shardplan.optimizer.priced;

import static dev.shardplan.algebra.internal.Immutables.keepIf;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.EqualValues;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.optimizer.normalize.Predicates;
import dev.shardplan.optimizer.rule.RuleContext;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * Brings a join whose preserved input has ranges within reach of {@link BucketRangeJoin}, which
 * repeats each range. Only the distinct ranges are repeated, and the rows then find their own
 * range's partners by a key.
 *
 * <pre>
 * a LEFT b ON b.x BETWEEN a.lo AND a.hi
 *   a LEFT ((r := distinct lo, hi (a)) JOIN b ON b.x BETWEEN r.lo AND r.hi) ON (a.lo, a.hi) IS NOT DISTINCT FROM (r.lo, r.hi)
 * </pre>
 */
final class PairOuterRanges {
  private PairOuterRanges() {}

  static LogicalNode apply(LogicalNode node, RuleContext context) {
    if (!(node instanceof Join join)
        || join.kind() == JoinKind.FULL
        || !join.condition().isMovable()
        || BucketRangeJoin.hasKey(join, 0, 1)
        || BucketRangeJoin.apply(join, context) != join
        || BucketBandJoin.apply(join, context) != join) {
      return node;
    }
    List<Column> own = keepIf(join.condition().columns(), join.left().columns()::contains);
    RelationEstimate left = context.estimateOf(join.left()).orElse(null);
    if (left == null
        || own.isEmpty()
        || !Iterables.all(own, column -> column.type().hasEquality())
        || !Collections.disjoint(own, EqualValues.toldApartBy(join.condition()))) {
      return node;
    }
    Reader reader = Reader.of(join.left());
    List<Column> copies = reader.mapping().columns(own);
    LogicalNode ranges = Aggregate.distinct(reader.node(), copies);
    LogicalNode pairs =
        new InnerJoin(List.of(ranges, join.right()), reader.mapping().expression(join.condition()));
    LogicalNode bucketed =
        BucketRangeJoin.apply(
            pairs,
            input ->
                input == ranges
                    ? Optional.of(left.renamed(own, copies))
                    : context.estimateOf(input));
    return bucketed == pairs
        ? node
        : join.with(Reader.original(join.left()), bucketed, Predicates.allNotDistinct(own, copies));
  }
}
