package dev.shardplan.embedded;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.adapter.FilterableTable;
import dev.shardplan.cluster.adapter.ScannableTable;
import dev.shardplan.cluster.adapter.Snapshots;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One read of a source, which has not begun.
 *
 * @param reads how many of the {@linkplain SourceReads expected reads} end with it; none if more
 *     requests may follow for the same scan
 * @param isBrief whether it is expected to touch few rows
 */
record SourceRequest(
    ScannableTable source, int reads, boolean isBrief, Function<Snapshots, Stream<Row>> open) {
  private static final int FEW_ROWS = 10_000;

  /** Whether each scan of a tree is of a small table, or finds few rows through an index. */
  static boolean isBrief(PhysicalNode node) {
    return isBrief(node, false);
  }

  private static boolean isBrief(PhysicalNode node, boolean isLimited) {
    if (node.operator() instanceof Operator.Scan scan) {
      return (scan.index() != null
              && ((isLimited && !scan.sortedBy().isEmpty()) || node.estimate().rows() <= FEW_ROWS))
          || (scan.table() instanceof ClusterTable table
              && table.rows().orElse(Double.POSITIVE_INFINITY) <= FEW_ROWS);
    }
    boolean limits = isLimited || RowOrder.keepsFirstRows(node.operator());
    return Iterables.all(node.inputs(), input -> isBrief(input, limits));
  }

  boolean opensConcurrently() {
    return source instanceof FilterableTable table && table.opensConcurrently();
  }
}
