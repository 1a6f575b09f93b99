package dev.shardplan.optimizer.rewrite;

import static dev.shardplan.algebra.Immutables.keepIf;
import static dev.shardplan.algebra.Immutables.mapAll;

import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.InlineRows;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Rename;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.logical.Sort;
import java.util.List;
import java.util.stream.IntStream;

/** Removes what has no effect because an input is known to have no rows. */
final class RemoveEmptyInputs {
  private RemoveEmptyInputs() {}

  static LogicalNode apply(LogicalNode node) {
    if (node instanceof Sort sort && sort.limit() == 0) {
      return InlineRows.empty(node.columns());
    }
    if (node instanceof Rename || keepIf(node.inputs(), RemoveEmptyInputs::isEmpty).isEmpty()) {
      return node;
    }
    if (node instanceof SetOperation union) {
      List<Integer> kept =
          IntStream.range(0, node.inputs().size())
              .filter(i -> !isEmpty(node.inputs().get(i)))
              .boxed()
              .toList();
      return kept.isEmpty()
          ? InlineRows.empty(node.columns())
          : SetOperation.unionAll(
              mapAll(kept, node.inputs()::get),
              mapAll(kept, union.sources()::get),
              union.outputs());
    }
    if (node instanceof Join join && (join.kind() == JoinKind.FULL || !isEmpty(join.left()))) {
      return switch (join.kind()) {
        case INNER, SEMI -> InlineRows.empty(node.columns());
        case ANTI, NULL_AWARE_ANTI -> join.left();
        case LEFT, SINGLE ->
            Project.of(
                join.left(),
                mapAll(
                    join.right().columns(),
                    column -> new Assignment(column, new Literal(null, column.type()))));
        case FULL, MARK -> node;
      };
    }
    return node instanceof Aggregate aggregate && aggregate.keys().isEmpty()
        ? node
        : InlineRows.empty(node.columns());
  }

  private static boolean isEmpty(LogicalNode node) {
    return node instanceof InlineRows inline && inline.rows().isEmpty();
  }
}
