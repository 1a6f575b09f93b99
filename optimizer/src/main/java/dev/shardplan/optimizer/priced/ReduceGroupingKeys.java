package dev.shardplan.optimizer.priced;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;

import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.function.Aggregates;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.LogicalNode;
import java.util.ArrayList;
import java.util.List;

/**
 * Carries, instead of hashing, the grouping keys that the others determine.
 *
 * <pre>
 * sum(x) by c.id, c.name   sum(x), name := any_value(c.name) by c.id
 * </pre>
 *
 * <p>It is priced, because a key that goes may be the one that the rows are partitioned on.
 */
final class ReduceGroupingKeys {
  private ReduceGroupingKeys() {}

  static LogicalNode apply(LogicalNode node) {
    if (!(node instanceof Aggregate aggregate) || aggregate.keys().size() < 2) {
      return node;
    }
    List<Column> keys = new ArrayList<>(aggregate.keys());
    List<AggregateCall> carried = new ArrayList<>();

    for (Column key : aggregate.keys().reverse()) {
      List<Column> others = keepIf(keys, other -> other != key);
      if (!others.isEmpty()
          && node.input().properties().determinedBy(ImmutableSet.copyOf(others)).contains(key)) {
        keys.remove(key);
        carried.add(0, AggregateCall.of(Aggregates.ANY_VALUE, List.of(key)).into(key));
      }
    }
    return carried.isEmpty()
        ? node
        : new Aggregate(node.input(), keys, concat(carried, aggregate.calls()));
  }
}
