package dev.shardplan.optimizer.pricing;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Streams;
import dev.shardplan.algebra.TypeMismatchException;
import dev.shardplan.algebra.UnknownNameException;
import dev.shardplan.algebra.check.Rules;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Origin;
import dev.shardplan.algebra.physical.Origins;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.TableColumn;
import java.util.IdentityHashMap;

/**
 * Points a plan's scans at a cluster's own tables, which are found by name, as are their columns.
 */
final class TableBinding {
  private TableBinding() {}

  /**
   * Each operator of the result is an object of its own, even if the plan has one in two places.
   */
  static Plan to(Cluster cluster, Plan plan) {
    ImmutableList<Fragment> fragments =
        mapAll(
            plan.fragments(),
            fragment -> new Fragment(fragment.id(), bound(fragment.root(), fragment, cluster)));
    Plan bound =
        new Plan(fragments, plan.outputs(), plan.estimate(), plan.planning(), plan.assumptions());
    if (!plan.origins().areOf(plan)) {
      return bound;
    }
    IdentityHashMap<PhysicalNode, Origin> origins = new IdentityHashMap<>();
    Streams.forEachPair(
        bound.nodes().stream(),
        plan.nodes().stream(),
        (node, before) -> origins.put(node, plan.origins().originOf(before)));
    return new Plan(
        fragments,
        plan.outputs(),
        plan.estimate(),
        plan.planning(),
        plan.assumptions(),
        new Origins(fragments, origins));
  }

  private static PhysicalNode bound(PhysicalNode node, Fragment fragment, Cluster cluster) {
    Operator operator = node.operator();
    if (operator instanceof Operator.Scan scan && !scan.table().belongsToCaller()) {
      try {
        operator = bound(scan, cluster);
      } catch (UnknownNameException | TypeMismatchException e) {
        throw new Rules(fragment, node).broken(e.problem());
      }
    }
    return new PhysicalNode(
        operator,
        mapAll(node.inputs(), input -> bound(input, fragment, cluster)),
        node.columns(),
        node.machines(),
        node.estimate());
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
