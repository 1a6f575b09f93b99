package dev.shardplan.optimizer.pricing;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Streams;
import dev.shardplan.algebra.TypeMismatchException;
import dev.shardplan.algebra.UnknownNameException;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.check.Rules;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.IndexRead;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.physical.Sink;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.TableColumn;
import java.util.List;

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
      if (node.operator() instanceof Operator.Send send && send.table() != null) {
        return send.withTable(own(send.table(), cluster));
      }
      if (node.operator() instanceof Sink.Write write) {
        return bound(write, own(write.table(), cluster));
      }
      return node.operator() instanceof Operator.Scan scan && !scan.table().belongsToCaller()
          ? bound(scan, cluster)
          : node.operator();
    } catch (UnknownNameException | TypeMismatchException e) {
      throw new Rules(fragment, node).broken(e.problem());
    }
  }

  private static ClusterTable own(Table table, Cluster cluster) {
    return cluster
        .table(table.name())
        .orElseThrow(() -> new UnknownNameException("table", table.name(), cluster.names()));
  }

  private static ImmutableList<Integer> moved(List<Integer> positions, Table from, Table to) {
    return mapAll(positions, position -> to.positionOf(from.columns().get(position).name()));
  }

  private static Sink.Write bound(Sink.Write write, ClusterTable table) {
    ImmutableMap.Builder<Integer, Column> row = ImmutableMap.builder();
    Streams.forEachPair(
        moved(write.row().keySet().asList(), write.table(), table).stream(),
        write.row().values().stream(),
        row::put);
    return new Sink.Write(
        table,
        write.action(),
        row.buildOrThrow(),
        moved(write.key(), write.table(), table),
        moved(write.shardKey(), write.table(), table),
        write.copies());
  }

  private static Operator.Scan bound(Operator.Scan scan, Cluster cluster) {
    String name = scan.table().name();
    ClusterTable table = own(scan.table(), cluster);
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
    IndexRead index = scan.index();
    return new Operator.Scan(
        table,
        scan.alias(),
        positions.buildOrThrow(),
        scan.filter(),
        scan.shards(),
        index == null
            ? null
            : new IndexRead(
                moved(index.columns(), scan.table(), table),
                index.method(),
                index.lookupKeys(),
                index.order()));
  }
}
