package dev.shardplan.optimizer.priced;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.function.Aggregates;
import dev.shardplan.algebra.function.Functions;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.List;

/**
 * Counts the rows of a product, or of the products in a union, without making them.
 *
 * <pre>
 * count(*) (a JOIN b ON TRUE)   m * n ((m := count(*) (a)) JOIN (n := count(*) (b)))
 * </pre>
 */
final class CountProduct {
  private CountProduct() {}

  static LogicalNode apply(LogicalNode node) {
    if (!(node instanceof Aggregate aggregate)
        || !aggregate.keys().isEmpty()
        || !hasProduct(node.input())
        || !Iterables.all(
            aggregate.calls(),
            call ->
                call.function() == Aggregates.COUNT_ROWS && call.filter().equals(Literal.TRUE))) {
      return node;
    }
    List<LogicalNode> counts = new ArrayList<>();
    Expression count = Typing.cast(count(node.input(), counts), Type.BIGINT);
    return new Project(
        InnerJoin.of(counts, List.of()),
        mapAll(aggregate.calls(), call -> new Assignment(call.column(), count)));
  }

  private static boolean isProduct(LogicalNode node) {
    return node instanceof InnerJoin join && join.condition().equals(Literal.TRUE);
  }

  private static boolean hasProduct(LogicalNode node) {
    return isProduct(node)
        ? keepIf(node.inputs(), input -> !input.properties().hasAtMostOneRow()).size() > 1
        : node instanceof SetOperation && Iterables.any(node.inputs(), CountProduct::hasProduct);
  }

  /** A decimal, since an empty input may come after two whose product is no bigint. */
  private static Expression count(LogicalNode node, List<LogicalNode> counts) {
    if (!hasProduct(node)) {
      AggregateCall rows = AggregateCall.of(Aggregates.COUNT_ROWS, List.of());
      counts.add(new Aggregate(node, List.of(), List.of(rows)));
      return Typing.cast(rows.column(), Type.DECIMAL);
    }
    return node.inputs().stream()
        .map(input -> count(input, counts))
        .reduce(
            (one, other) -> {
              Functions.Resolved call =
                  Functions.standard().resolve(isProduct(node) ? "*" : "+", List.of(one, other));
              return new Call((ScalarFunction) call.function(), call.arguments());
            })
        .orElseThrow();
  }
}
