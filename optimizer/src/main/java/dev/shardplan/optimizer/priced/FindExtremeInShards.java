package dev.shardplan.optimizer.priced;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.IsNull;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Not;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.function.Aggregates;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.optimizer.access.AccessPaths;
import dev.shardplan.optimizer.distribution.OrderedShards;
import java.util.List;

/**
 * Asks for the minimum or maximum of a table's range key, or of an indexed column, as its first
 * row. That needs only the shards at one end, or the end of the index in each.
 *
 * <pre>
 * max(k) (a)   max(k) (top 1 by k desc (filter k IS NOT NULL (a)))
 * </pre>
 */
final class FindExtremeInShards {
  private FindExtremeInShards() {}

  static LogicalNode apply(LogicalNode node) {
    if (!(node instanceof Aggregate aggregate
            && aggregate.keys().isEmpty()
            && Filter.inputOf(node.input()) instanceof Scan scan)
        || node.input().isVolatile()
        || !Iterables.all(
            aggregate.calls(),
            call ->
                (call.function() == Aggregates.MIN || call.function() == Aggregates.MAX)
                    && call.filter().equals(Literal.TRUE)
                    && call.arguments().get(0) instanceof Column key
                    && (OrderedShards.isRangeKey(key, scan.table(), scan.positions())
                        || AccessPaths.isIndexed(key, scan)))) {
      return node;
    }
    return InnerJoin.of(
        mapAll(
            aggregate.calls(),
            call -> {
              Reader rows = Reader.of(node.input());
              Column key = rows.mapping().column((Column) call.arguments().get(0));
              LogicalNode first =
                  new Sort(
                      Filter.of(rows.node(), List.of(new Not(new IsNull(key)))),
                      List.of(new SortKey(key, call.function() == Aggregates.MAX, false)),
                      0,
                      1);
              return new Aggregate(
                  first,
                  List.of(),
                  List.of(AggregateCall.of(call.function(), List.of(key)).into(call.column())));
            }),
        List.of());
  }
}
