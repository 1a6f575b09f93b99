package dev.shardplan.optimizer.physical;

import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.optimizer.access.AccessPaths;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The first rows in an order, read from an index. The sort stays in the plan, but finds its rows in
 * order and stops early. So nothing else relies on that order, and a database may run all of it.
 */
public final class IndexOrders {
  private IndexOrders() {}

  /** The same rows, from a scan that an index gives in this order; null if there is none. */
  public static @Nullable Candidate sorted(Candidate rows, List<SortKey> order) {
    int streamed = streamedInput(rows);
    if (streamed < 0) {
      return scanInOrder(rows, WantedOrder.exactly(order));
    }
    Candidate input = sorted(rows.inputs().get(streamed), order);
    if (input == null) {
      return null;
    }
    List<Candidate> inputs = new ArrayList<>(rows.inputs());
    inputs.set(streamed, input);
    return rows.with(inputs, rows.output());
  }

  static @Nullable Candidate scanInOrder(Candidate scan, WantedOrder wanted) {
    AccessPaths paths = ScanPrice.indexesOf(scan);
    return paths == null || !scan.output().columns().containsAll(wanted.columns())
        ? null
        : ScanPrice.cheapest(scan, paths.forOrder(wanted.grouped(), wanted.then()));
  }

  public static boolean arriveSorted(Candidate rows, List<SortKey> order) {
    Candidate source = rows;
    for (int input = streamedInput(source); input >= 0; input = streamedInput(source)) {
      source = source.inputs().get(input);
    }
    return source.operator() instanceof Operator.Scan scan
        && !scan.sortedBy().isEmpty()
        && WantedOrder.exactly(order).isMetBy(scan.sortedBy());
  }

  /** The input whose rows pass in their order, or -1. */
  static int streamedInput(Candidate node) {
    Operator operator = node.operator();
    if (operator instanceof Operator.Join join
        && join.algorithm() == Operator.JoinAlgorithm.LOOKUP) {
      return join.build() == Operator.Side.RIGHT ? 0 : join.kind() == JoinKind.INNER ? 1 : -1;
    }
    return operator instanceof Operator.Filter || operator instanceof Operator.Project ? 0 : -1;
  }
}
