package dev.shardplan.optimizer.check;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import dev.shardplan.algebra.check.Rules;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.Operator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Checks that an operator which relies on an order gets it, and can do with it. */
final class OrderCheck {
  private OrderCheck() {}

  static void check(Rules rules, List<List<SortKey>> inputs) {
    Operator operator = rules.node().operator();
    List<SortKey> order = operator.sortedBy();
    rules.require(startsWith(inputs.get(0), order), "its input lacks the order that it relies on");
    if (operator instanceof Operator.Join join) {
      rules.require(
          join.algorithm() == Operator.JoinAlgorithm.MERGE
              && join.kind() != JoinKind.FULL
              && SortKey.columnsOf(order).equals(mapAll(join.keys(), Operator.JoinKey::left))
              && Iterables.all(join.keys(), key -> key.right() instanceof Column)
              && startsWith(
                  inputs.get(1),
                  Streams.zip(
                          join.keys().stream(),
                          order.stream(),
                          (key, like) ->
                              new SortKey(
                                  (Column) key.right(), like.descending(), like.nullsFirst()))
                      .toList()),
          "a merge needs both inputs in the order of its keys");
      return;
    }
    Set<Column> seen =
        new HashSet<>(
            operator instanceof Operator.Window window
                ? window.partition()
                : ((Operator.Aggregate) operator).keys());
    int grouped = seen.size();
    rules.require(
        order.size() >= grouped
            && seen.equals(Set.copyOf(SortKey.columnsOf(order.subList(0, grouped)))),
        "the rows of one group could lie apart in that order");
    rules.require(
        operator instanceof Operator.Window window
            ? startsWith(
                order.subList(grouped, order.size()),
                keepIf(window.order(), key -> seen.add(key.column())))
            : order.size() == grouped,
        "that order is not the one that it needs");
  }

  static boolean startsWith(List<SortKey> order, List<SortKey> first) {
    return order.size() >= first.size() && order.subList(0, first.size()).equals(first);
  }
}
