package dev.shardplan.optimizer.normalize;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.LogicalProperties;
import dev.shardplan.algebra.logical.Sort;
import java.util.List;

/**
 * Reads one row of a subquery of which it matters only whether it has any, and two of one that may
 * have just one.
 *
 * <pre>
 * a SEMI b ON TRUE   a SEMI (limit 1 (b)) ON TRUE
 * </pre>
 */
final class LimitExists {
  private LimitExists() {}

  static LogicalNode apply(LogicalNode node) {
    if (!(node instanceof Join join)
        || (join.kind().keepsRight() && join.kind() != JoinKind.SINGLE)
        || Iterables.any(
            join.expressions(),
            test -> test.isVolatile() || test.readsAny(join.right().columns()))) {
      return node;
    }
    long enough = join.kind() == JoinKind.SINGLE ? 2 : 1;
    LogicalProperties right = join.right().properties();
    return right.rowBounds().most() <= enough || right.hasAtMostOneRow()
        ? node
        : join.withInputs(List.of(join.left(), new Sort(join.right(), List.of(), 0, enough)));
  }
}
