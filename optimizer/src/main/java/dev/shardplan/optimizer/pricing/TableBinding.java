package dev.shardplan.optimizer.pricing;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableMap;
import dev.shardplan.algebra.TypeMismatchException;
import dev.shardplan.algebra.UnknownNameException;
import dev.shardplan.algebra.check.Rules;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.TableColumn;

/**
 * Points a plan's scans at a cluster's own tables, which are found by name, as are their columns.
 */
final class TableBinding {
  private TableBinding() {}

  /**
   * Each operator of the result is an object of its own, even if the plan has one in two places.
   */
  static Plan to(Cluster cluster, Plan plan) {
    return plan.withFragments(
        mapAll(
            plan.fragments(), fragment -> new Fragment(fragment.id(), bound(fragment, cluster))));
  }

  private static PhysicalNode bound(Fragment fragment, Cluster cluster) {
    return fragment.rewrite((node, inputs) -> node.with(bound(node, fragment, cluster), inputs));
  }

  private static Operator bound(PhysicalNode node, Fragment fragment, Cluster cluster) {
    try {
      return node.operator() instanceof Operator.Scan scan && !scan.table().belongsToCaller()
          ? bound(scan, cluster)
          : node.operator();
    } catch (UnknownNameException | TypeMismatchException e) {
      throw new Rules(fragment, node).broken(e.problem());
    }
  }

  private static Operator.Scan bound(Operator.Scan scan, Cluster cluster) {
    String name = scan.table().name();
    ClusterTable table =
        cluster
            .table(name)
            .orElseThrow(() -> new UnknownNameException("table", name, cluster.names()));
    ImmutableMap.Builder<Column, Integer> positions = ImmutableMap.builder();
    scan.positions()
        .forEach(
            (column, before) -> {
              int position = table.positionOf(scan.table().columns().get(before).name());
              TableColumn stored = table.columns().get(position);
              if (stored.type().kind() != column.type().kind()) {
                throw new TypeMismatchException(
                    "it reads %s.%s as %s, but the column is %s"
                        .formatted(name, stored.name(), column.type(), stored.type()));
              }
              positions.put(column, position);
            });
    return new Operator.Scan(
        table, scan.alias(), positions.buildOrThrow(), scan.filter(), scan.shards());
  }
}
