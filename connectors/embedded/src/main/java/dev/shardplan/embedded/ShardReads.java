package dev.shardplan.embedded;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ListMultimap;
import dev.shardplan.algebra.InvalidPlanException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.catalog.Table;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.InvalidClusterException;
import dev.shardplan.cluster.Machine;
import dev.shardplan.cluster.Placement;
import dev.shardplan.cluster.Source;
import dev.shardplan.cluster.adapter.ScannableTable;
import java.util.List;

/** A scan's table in the running cluster, and the machines that read each of its shards. */
final class ShardReads {
  private final ClusterTable table;
  private final ImmutableListMultimap<Integer, Integer> readers;

  ShardReads(Operator.Scan scan, Cluster cluster, Machines machines) {
    table = own(scan.table(), cluster);
    List<Placement.Shard> shards = table.placement().shards();
    ImmutableListMultimap.Builder<Integer, Integer> found = ImmutableListMultimap.builder();
    for (Operator.ShardRead read : scan.shards()) {
      Machine machine = machines.named(read.machine());
      if (read.shard() < 0
          || read.shard() >= shards.size()
          || !shards.get(read.shard()).copies().contains(machine)) {
        throw new InvalidPlanException(machine.name() + " has no copy of " + placeOf(read.shard()));
      }
      found.put(read.shard(), machine.index());
    }
    readers = found.orderKeysBy(Integer::compare).build();
  }

  /** The plan may have been made for another state, so the table is found anew and compared. */
  static ClusterTable own(Table planned, Cluster cluster) {
    String name = planned.name();
    ClusterTable table =
        planned instanceof ClusterTable own && own.belongsToCaller()
            ? own
            : cluster
                .table(name)
                .orElseThrow(
                    () -> new InvalidPlanException(Names.unknown("table", name, cluster.names())));
    if (table != planned && !signature(table).equals(signature(planned))) {
      throw new InvalidPlanException(
          "table " + name + " has other columns than the plan was made for");
    }
    return table;
  }

  private static List<String> signature(Table table) {
    return mapAll(table.columns(), column -> Names.fold(column.name()) + " " + column.type());
  }

  ClusterTable table() {
    return table;
  }

  boolean isSharded() {
    return table.placement().shards().size() > 1;
  }

  /** For each shard that is read, ascending, the machines that read it. */
  ListMultimap<Integer, Integer> readers() {
    return readers;
  }

  String placeOf(int shard) {
    return "table " + table.name() + ", shard " + shard;
  }

  ScannableTable sourceOf(int shard) {
    Source source =
        table
            .sourceOf(shard)
            .orElseThrow(
                () ->
                    new InvalidClusterException("there is no \"source\" to read the rows from")
                        .at(
                            isSharded()
                                    && table.placement().shards().stream()
                                        .anyMatch(other -> other.source() != null)
                                ? placeOf(shard)
                                : "table " + table.name()));
    if (source.table() == null) {
      throw source
          .json()
          .get("type")
          .error(
              "no table factory has the type \""
                  + source.type()
                  + "\"; put one on the class path, or register it in code")
          .inside("table " + table.name());
    }
    return source.table();
  }
}
