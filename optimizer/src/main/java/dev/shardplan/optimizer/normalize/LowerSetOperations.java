package dev.shardplan.optimizer.normalize;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.function.Aggregates;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.CteReference;
import dev.shardplan.algebra.logical.Division;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.logical.Window;
import dev.shardplan.algebra.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Restates every set operation but the bag union through joins and groupings, so that the search
 * can order and place it.
 *
 * <pre>
 * a UNION b          distinct(a UNION ALL b)
 * a INTERSECT b      distinct(a SEMI b), with NULLs equal; EXCEPT is the anti join
 * a INTERSECT ALL b  the same join without distinct, on equal rows numbered 1, 2, 3 on each side
 * a DIVIDE b         the groups of distinct(a) LEFT distinct(b) that match as many rows as b has
 * </pre>
 */
final class LowerSetOperations {
  private LowerSetOperations() {}

  static LogicalNode apply(LogicalNode node) {
    if (node instanceof Division division) {
      return divide(division);
    }
    if (!(node instanceof SetOperation operation)) {
      return node;
    }
    if (operation.kind() == SetOperation.Kind.UNION) {
      return operation.all()
          ? node
          : Aggregate.distinct(
              SetOperation.unionAll(node.inputs(), operation.sources(), operation.outputs()),
              operation.outputs());
    }
    List<LogicalNode> sides = new ArrayList<>(node.inputs());
    List<List<Column>> keys = new ArrayList<>(operation.sources());
    for (int side = 0; side < 2 && operation.all(); side++) {
      Column number = new Column("occurrence", Type.BIGINT);
      sides.set(side, Window.numbering(sides.get(side), keys.get(side), List.of(), number));
      keys.set(side, concat(keys.get(side), List.of(number)));
    }
    JoinKind kind =
        operation.kind() == SetOperation.Kind.INTERSECTION ? JoinKind.SEMI : JoinKind.ANTI;
    LogicalNode left =
        operation.all() ? sides.get(0) : Aggregate.distinct(sides.get(0), keys.get(0));
    return Project.of(
        new Join(kind, left, sides.get(1), Predicates.allNotDistinct(keys.get(0), keys.get(1))),
        IntStream.range(0, operation.outputs().size())
            .mapToObj(i -> new Assignment(operation.outputs().get(i), keys.get(0).get(i)))
            .toList());
  }

  private static LogicalNode divide(Division division) {
    LogicalNode divisor = Aggregate.distinct(division.divisor(), division.divisorKeys());
    List<Column> keys = divisor.columns().asList();
    CteReference matched = CteReference.fresh(divisor, "divisor", keys);
    Assignment found = Assignment.of("found", Literal.TRUE);
    LogicalNode pairs =
        new Join(
            JoinKind.LEFT,
            Aggregate.distinct(
                division.dividend(), concat(division.quotient(), division.dividendKeys())),
            new Project(matched, List.of(found)),
            Predicates.allNotDistinct(
                division.dividendKeys(),
                mapAll(division.divisorKeys(), key -> matched.outputs().get(keys.indexOf(key)))));
    AggregateCall matches = AggregateCall.of(Aggregates.COUNT_VALUES, List.of(found.column()));
    AggregateCall size = AggregateCall.of(Aggregates.COUNT_ROWS, List.of());
    return new InnerJoin(
        List.of(
            new Aggregate(pairs, division.quotient(), List.of(matches)),
            new Aggregate(CteReference.fresh(divisor, "divisor", keys), List.of(), List.of(size))),
        Comparison.equal(matches.column(), size.column()));
  }
}
