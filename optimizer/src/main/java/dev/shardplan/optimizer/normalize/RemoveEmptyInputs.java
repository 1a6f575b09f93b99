package dev.shardplan.optimizer.normalize;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.InlineRows;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.SetOperation;
import java.util.List;
import java.util.stream.IntStream;

/** Removes what has no effect because an input is known to have no rows. */
final class RemoveEmptyInputs {
  private RemoveEmptyInputs() {}

  static LogicalNode apply(LogicalNode node) {
    if (node instanceof InlineRows) {
      return node;
    }
    if (node.properties().rowBounds().most() == 0) {
      return InlineRows.empty(node.columns());
    }
    if (node instanceof SetOperation union
        && union.isBagUnion()
        && Iterables.any(node.inputs(), RemoveEmptyInputs::isEmpty)) {
      List<Integer> kept =
          IntStream.range(0, node.inputs().size())
              .filter(i -> !isEmpty(node.inputs().get(i)))
              .boxed()
              .toList();
      return SetOperation.unionAll(
          mapAll(kept, node.inputs()::get), mapAll(kept, union.sources()::get), union.outputs());
    }
    if (!(node instanceof Join join) || !isEmpty(join.right())) {
      return node;
    }
    return switch (join.kind()) {
      case ANTI, NULL_AWARE_ANTI -> join.left();
      case LEFT, SINGLE ->
          Project.of(
              join.left(),
              mapAll(
                  join.right().columns(),
                  column -> new Assignment(column, new Literal(null, column.type()))));
      case INNER, SEMI, FULL, MARK -> node;
    };
  }

  private static boolean isEmpty(LogicalNode node) {
    return node instanceof InlineRows inline && inline.rows().isEmpty();
  }
}
