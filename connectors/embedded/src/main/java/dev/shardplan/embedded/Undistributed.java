package dev.shardplan.embedded;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.physical.LimitOperator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Restates a part of a plan for one place that has all the rows which it reads: without sends,
 * temps and runtime filters. The tree gives the same rows, but in any order.
 */
final class Undistributed {
  /** No database takes a deeper query. */
  private static final int MOST_NODES = 200;

  private final Plan plan;
  private final Set<Integer> tempsRead = new HashSet<>();
  private int nodes;

  private Undistributed(Plan plan) {
    this.plan = plan;
  }

  /** The tree with these columns, if it is made of what a database may take. */
  static Optional<PhysicalNode> of(PhysicalNode root, ImmutableList<Column> columns, Plan plan) {
    return new Undistributed(plan)
        .restate(root)
        .map(
            tree ->
                new PhysicalNode(
                    tree.operator(), tree.inputs(), columns, tree.machines(), tree.estimate()));
  }

  private Optional<PhysicalNode> restate(PhysicalNode node) {
    Operator operator = node.operator();
    if (++nodes > MOST_NODES) {
      return Optional.empty();
    }
    if (operator instanceof Operator.Send
        || operator instanceof Operator.Receive
        || operator instanceof Operator.Temp
        || operator instanceof Operator.Pushed
        || operator instanceof LimitOperator.FirstShards
        || node.isRuntimeFilter()) {
      return restate(plan.sourcesOf(node).get(0));
    }
    if (operator instanceof Operator.TempScan scan) {
      return tempsRead.add(scan.fragment())
          ? restate(plan.sourcesOf(node).get(0))
              .map(rows -> node.with(renaming(scan, node), ImmutableList.of(rows)))
          : Optional.empty();
    }
    if (LimitOperator.plainOf(operator) instanceof Operator.Limit || RowOrder.sorts(operator)) {
      return restate(node.input()).flatMap(rows -> firstRows(node, rows));
    }
    if (!(operator instanceof Operator.Scan
        || operator instanceof Operator.Filter
        || operator instanceof Operator.Project
        || operator instanceof Operator.Join
        || operator instanceof Operator.Aggregate)) {
      return Optional.empty();
    }
    List<Optional<PhysicalNode>> inputs = mapAll(node.inputs(), this::restate);
    return Iterables.all(inputs, Optional::isPresent)
        ? Optional.of(node.with(operator, mapAll(inputs, Optional::orElseThrow)))
        : Optional.empty();
  }

  private Optional<PhysicalNode> firstRows(PhysicalNode node, PhysicalNode rows) {
    Operator operator = node.operator();
    if (!RowOrder.sorts(operator)
        && !RowOrder.sorts(rows.operator())
        && RowOrder.mayBeSorted(node.input(), plan)) {
      // The limit counts in an order that the tree would lose.
      return Optional.empty();
    }
    boolean repeats = RowOrder.keepsFirstRows(operator) && operator.equals(rows.operator());
    return Optional.of(node.with(operator, repeats ? rows.inputs() : ImmutableList.of(rows)));
  }

  private static Operator renaming(Operator.TempScan scan, PhysicalNode node) {
    ImmutableList.Builder<Assignment> copies = ImmutableList.builder();
    for (Column column : node.columns()) {
      Column source = scan.sources().get(scan.outputs().indexOf(column));
      if (!source.equals(column)) {
        copies.add(new Assignment(column, source));
      }
    }
    return new Operator.Project(copies.build());
  }
}
