package dev.shardplan.optimizer.priced;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Lists;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.function.Aggregates;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.LogicalNode;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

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
  /** Each test reads all keys, so more keys than this are tested several at a time. */
  private static final int MOST_TESTS = 100;

  private ReduceGroupingKeys() {}

  static LogicalNode apply(LogicalNode node) {
    if (!(node instanceof Aggregate aggregate) || aggregate.keys().size() < 2) {
      return node;
    }
    Set<Column> keys = new LinkedHashSet<>(aggregate.keys());
    for (List<Column> tested :
        Lists.partition(aggregate.keys().reverse(), (keys.size() - 1) / MOST_TESTS + 1)) {
      Set<Column> others = new HashSet<>(keys);
      tested.forEach(others::remove);
      if (!others.isEmpty() && node.input().properties().determinedBy(others).containsAll(tested)) {
        tested.forEach(keys::remove);
      }
    }
    List<AggregateCall> carried =
        mapAll(
            keepIf(aggregate.keys(), key -> !keys.contains(key)),
            key -> AggregateCall.of(Aggregates.ANY_VALUE, List.of(key)).into(key));
    return carried.isEmpty()
        ? node
        : new Aggregate(node.input(), keys, concat(carried, aggregate.calls()));
  }
}
