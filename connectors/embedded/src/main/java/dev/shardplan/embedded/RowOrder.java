package dev.shardplan.embedded;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.physical.LimitOperator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import java.util.List;
import java.util.Set;

/** The order in which an operator gives each machine's rows. */
final class RowOrder {
  private RowOrder() {}

  /** Whether an operator's rows are sure to be sorted by these keys. */
  static boolean isSortedBy(PhysicalNode node, List<SortKey> keys) {
    Operator operator = node.operator();
    if (operator instanceof Operator.Scan scan) {
      List<SortKey> order = scan.sortedBy();
      return order.size() >= keys.size() && order.subList(0, keys.size()).equals(keys);
    }
    if (operator instanceof Operator.Join join) {
      return join.algorithm() == Operator.JoinAlgorithm.LOOKUP
          && (join.build() == Operator.Side.RIGHT || join.kind() == JoinKind.INNER)
          && isSortedBy(join.build().other().of(node.inputs()), keys);
    }
    return (operator instanceof Operator.Filter || operator instanceof Operator.Project)
        && isSortedBy(node.input(), keys);
  }

  /** False if a reader is sure not to rely on the order of an operator's rows. */
  static boolean mayBeSorted(PhysicalNode node, Plan plan) {
    return mayBeSorted(node, plan, Sets.newIdentityHashSet());
  }

  private static boolean mayBeSorted(PhysicalNode node, Plan plan, Set<PhysicalNode> seen) {
    Operator operator = node.operator();
    if (sorts(operator) || !operator.sortedBy().isEmpty()) {
      return true;
    }
    return !(operator instanceof Operator.Pushed || operator instanceof Operator.Aggregate)
        && seen.add(node)
        && Iterables.any(plan.sourcesOf(node), input -> mayBeSorted(input, plan, seen));
  }

  static boolean sorts(Operator operator) {
    return LimitOperator.plainOf(operator) instanceof Operator.Sort;
  }

  /** Whether it keeps a number of first rows, and so keeps the same if it is given only those. */
  static boolean keepsFirstRows(Operator operator) {
    if (operator instanceof LimitOperator.GenericLimit generic) {
      return generic.isFirstPhase();
    }
    return operator instanceof Operator.Sort sort
        ? sort.limit() != Sort.NO_LIMIT
        : operator instanceof Operator.Limit limit && limit.offset() == 0;
  }
}
