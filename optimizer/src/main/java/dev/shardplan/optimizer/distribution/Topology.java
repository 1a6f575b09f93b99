package dev.shardplan.optimizer.distribution;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static dev.shardplan.algebra.Immutables.concat;
import static dev.shardplan.algebra.Immutables.keepIf;
import static dev.shardplan.algebra.Immutables.mapAll;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.MapMaker;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.Hardware;
import dev.shardplan.cluster.Machine;
import dev.shardplan.cluster.Placement;
import dev.shardplan.cost.Spread;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The layouts of one cluster, each worked out once and shared by all queries and threads. */
public final class Topology {
  /**
   * One way to read some shards of a table.
   *
   * @param stored the layout, with its key if it has one
   * @param loaded the machines that have any of what is read, and their shares of it
   */
  public record Reading(Layout stored, Layout loaded, ImmutableList<Operator.ShardRead> reads) {}

  private final Cluster cluster;

  /** By spread or partitioning. Weak, because pruned scans and unions bring ever new spreads. */
  private final Map<Object, Layout> layouts = new MapMaker().weakValues().makeMap();

  private final Map<ClusterTable, ImmutableList<Reading>> tables = new ConcurrentHashMap<>();
  private final Supplier<ImmutableList<Layout>> regions;

  public Topology(Cluster cluster) {
    this.cluster = cluster;
    this.regions =
        Suppliers.memoize(
            () -> {
              List<Machine> live =
                  keepIf(cluster.machines(), machine -> !cluster.down().contains(machine));
              Map<Hardware, List<Machine>> kinds = new LinkedHashMap<>();
              live.forEach(
                  machine ->
                      kinds
                          .computeIfAbsent(machine.hardware(), unused -> new ArrayList<>())
                          .add(machine));
              return ImmutableSet.copyOf(
                      mapAll(
                          concat(List.of(live), kinds.values()),
                          machines -> layout(Partitioning.hashed(machines))))
                  .asList();
            });
  }

  public Cluster cluster() {
    return cluster;
  }

  /** Hashed over all machines that are up and then, if they differ, over each kind of machine. */
  public ImmutableList<Layout> regions() {
    return regions.get();
  }

  public Layout single(Machine machine) {
    return layout(Spread.onEach(List.of(machine)));
  }

  public Layout layout(Spread spread) {
    return layouts.computeIfAbsent(spread, unused -> new Layout(this, spread, null, null));
  }

  /** On one machine a key says nothing, so it is dropped. */
  public Layout layout(Partitioning partitioning) {
    Map<Machine, Double> shards = new HashMap<>();
    partitioning.machines().forEach(machine -> shards.merge(machine, 1.0, Double::sum));
    Layout unkeyed = layout(Spread.divided(shards));
    return unkeyed.isSingle()
        ? unkeyed
        : layouts.computeIfAbsent(
            partitioning, unused -> new Layout(this, unkeyed.spread(), partitioning, unkeyed));
  }

  /** The ways to read a whole table. A replicated one has a single way, on each of its copies. */
  public ImmutableList<Reading> readings(ClusterTable table) {
    if (table.belongsToCaller()) {
      // Remembering its one shard would keep the caller's objects alive.
      return readings(table, BitSet.valueOf(new long[] {1}));
    }
    return tables.computeIfAbsent(
        table,
        unused -> {
          if (table.placement().kind() == Placement.Kind.REPLICATED) {
            Layout copies = layout(Spread.onEach(Replicas.liveCopies(table, 0, cluster.down())));
            return ImmutableList.of(new Reading(copies, copies, ImmutableList.of()));
          }
          BitSet all = new BitSet();
          all.set(0, table.placement().shards().size());
          return readings(table, all);
        });
  }

  /** The ways to read some shards. */
  public ImmutableList<Reading> readings(ClusterTable table, BitSet shards) {
    if (shards.isEmpty()) {
      Layout anywhere = regions().get(0).singles().get(0);
      return ImmutableList.of(new Reading(anywhere, anywhere, ImmutableList.of()));
    }
    return mapAll(
        Replicas.choices(table, shards, cluster.down()),
        machines -> reading(table, shards.stream().toArray(), machines));
  }

  public Reading reading(ClusterTable table, int[] shards, List<Machine> machines) {
    Placement placement = table.placement();
    double[] rows = weights(placement);
    Map<Machine, Double> shares = new HashMap<>();
    Machine[] owners = mapAll(placement.shards(), Placement.Shard::primary).toArray(new Machine[0]);
    for (int i = 0; i < shards.length; i++) {
      shares.merge(machines.get(i), rows[shards[i]], Double::sum);
      owners[shards[i]] = machines.get(i);
    }
    Layout loaded = layout(Spread.divided(shares));
    boolean keepsKey =
        !placement.columns().isEmpty()
            && !loaded.isSingle()
            && cluster.engine().storedPartitioning()
            && Collections.disjoint(Arrays.asList(owners), cluster.down());
    return new Reading(
        keepsKey ? layout(Partitioning.of(table, Arrays.asList(owners))) : loaded,
        loaded,
        IntStream.range(0, shards.length)
            .mapToObj(i -> new Operator.ShardRead(shards[i], machines.get(i).name()))
            .collect(toImmutableList()));
  }

  /** The relative size of each shard: its stated rows, if all state theirs. */
  public static double[] weights(Placement placement) {
    boolean allStated = placement.shards().stream().allMatch(shard -> shard.rows().isPresent());
    return placement.shards().stream()
        .mapToDouble(shard -> allStated ? Math.max(1, shard.rows().orElseThrow()) : 1)
        .toArray();
  }
}
