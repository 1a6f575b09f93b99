package dev.shardplan.catalyst;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Spark runs equal exchanges once, as it does for a CTE that is read twice. A plan that filters the
 * two apart must beat that, and not the sum of both.
 */
final class ExchangeReuse {
  private ExchangeReuse() {}

  /** A plan's price without the sends that repeat an earlier one, as far as their text shows. */
  static double seconds(Plan plan) {
    Map<List<Object>, Integer> firstOfItsKind = new HashMap<>();
    List<Integer> kinds = new ArrayList<>();
    double seconds = plan.estimate().seconds();
    for (Fragment fragment : plan.fragments()) {
      List<PhysicalNode> nodes = fragment.nodes();
      int first =
          firstOfItsKind.computeIfAbsent(
              mapAll(nodes, node -> shapeOf(node, kinds)), unused -> fragment.id());
      kinds.add(first);
      if (first != fragment.id() && fragment.root().operator() instanceof Operator.Send) {
        seconds -= nodes.stream().mapToDouble(node -> node.estimate().seconds()).sum();
      }
    }
    return seconds;
  }

  private static Object shapeOf(PhysicalNode node, List<Integer> kinds) {
    Operator operator = node.operator();
    Object source =
        operator instanceof Operator.Receive receive
            ? kinds.get(receive.fragment())
            : operator instanceof Operator.TempScan temp
                ? temp.fragment()
                : operator instanceof Operator.Scan scan
                    ? scan.table().name()
                    : node.inputs().size();
    return List.of(
        operator.getClass(),
        source,
        operator.expressions().toString(),
        mapAll(node.columns(), Column::name),
        node.estimate().rows());
  }
}
