package dev.shardplan.cluster;

import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import java.util.Optional;

/**
 * A scan that may skip shards or partitions at run time, since a runtime filter tests a column that
 * divides its table, or that it looks up in an index. Only other runtime filters stand between the
 * two.
 *
 * @param test the filter's comparison, whose left side reads that column
 */
public record ScanBelowFilter(PhysicalNode node, Comparison test) {
  public static Optional<ScanBelowFilter> of(PhysicalNode filter) {
    PhysicalNode below = filter;
    while (below.isRuntimeFilter()) {
      below = below.input();
    }
    if (filter.operator() instanceof Operator.Join join
        && join.kind() == JoinKind.SEMI
        && join.condition() instanceof Comparison test
        && (test.comparator() == Comparison.Comparator.EQ || test.comparator().needsOrder())
        && test.isMovable()
        && test.left().type().isOrdered()
        && test.left().columns().size() == 1
        && filter.inputs().get(1).columns().containsAll(test.right().columns())
        && below.operator() instanceof Operator.Scan scan
        && scan.table() instanceof ClusterTable table) {
      Integer position = scan.positions().get(test.left().columns().asList().get(0));
      if (position != null
          && (table.isDividedBy(position) || scan.lookupKeys().contains(test.left()))) {
        return Optional.of(new ScanBelowFilter(below, test));
      }
    }
    return Optional.empty();
  }
}
