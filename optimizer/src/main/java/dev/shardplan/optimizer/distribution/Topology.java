package dev.shardplan.optimizer.distribution;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static dev.shardplan.algebra.Immutables.concat;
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
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** The layouts of one cluster, each worked out once and shared by all queries and threads. */
public final class Topology {
  /**
   * How a table is read when no shard is pruned.
   *
   * @param stored the layout, with its key if it has one
   * @param loaded the same machines, with shares that follow the shards' stated rows
   */
  public record TableLayout(
      Layout stored, Layout loaded, ImmutableList<Operator.ShardRead> reads) {}

  private final Cluster cluster;

  /** By spread or partitioning. Weak, because pruned scans and unions bring ever new spreads. */
  private final Map<Object, Layout> layouts = new MapMaker().weakValues().makeMap();

  private final Map<ClusterTable, TableLayout> tables = new ConcurrentHashMap<>();
  private final Supplier<ImmutableList<Layout>> regions;

  public Topology(Cluster cluster) {
    this.cluster = cluster;
    this.regions =
        Suppliers.memoize(
            () -> {
              Map<Hardware, List<Machine>> kinds = new LinkedHashMap<>();
              cluster
                  .machines()
                  .forEach(
                      machine ->
                          kinds
                              .computeIfAbsent(machine.hardware(), unused -> new ArrayList<>())
                              .add(machine));
              return ImmutableSet.copyOf(
                      mapAll(
                          concat(List.of(cluster.machines()), kinds.values()),
                          machines -> layout(Partitioning.hashed(machines))))
                  .asList();
            });
  }

  public Cluster cluster() {
    return cluster;
  }

  /** Hashed over the whole cluster and then, if they differ, over each kind of machine. */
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
  Layout layout(Partitioning partitioning) {
    Map<Machine, Double> shards = new HashMap<>();
    partitioning.machines().forEach(machine -> shards.merge(machine, 1.0, Double::sum));
    Layout unkeyed = layout(Spread.divided(shards));
    return unkeyed.isSingle()
        ? unkeyed
        : layouts.computeIfAbsent(
            partitioning, unused -> new Layout(this, unkeyed.spread(), partitioning, unkeyed));
  }

  public TableLayout of(ClusterTable table) {
    return tables.computeIfAbsent(table, this::locate);
  }

  private TableLayout locate(ClusterTable table) {
    Placement placement = table.placement();
    if (placement.kind() == Placement.Kind.REPLICATED) {
      Layout copies = layout(Spread.onEach(placement.shards().get(0).copies()));
      return new TableLayout(copies, copies, ImmutableList.of());
    }
    BitSet all = new BitSet();
    all.set(0, placement.shards().size());
    Layout loaded = loaded(placement, all);
    Layout stored =
        placement.columns().isEmpty()
            ? loaded
            : layout(Partitioning.of(table, mapAll(placement.shards(), Placement.Shard::primary)));
    return new TableLayout(stored, loaded, reads(placement, all));
  }

  /** Where the rows of some shards lie. */
  public Layout loaded(Placement placement, BitSet shards) {
    Map<Machine, Double> weights = new HashMap<>();
    double[] rows = weights(placement);
    shards.stream()
        .forEach(
            shard ->
                weights.merge(placement.shards().get(shard).primary(), rows[shard], Double::sum));
    return layout(Spread.divided(weights));
  }

  /** The relative size of each shard: its stated rows, if all state theirs. */
  public static double[] weights(Placement placement) {
    boolean allStated = placement.shards().stream().allMatch(shard -> shard.rows().isPresent());
    return placement.shards().stream()
        .mapToDouble(shard -> allStated ? Math.max(1, shard.rows().orElseThrow()) : 1)
        .toArray();
  }

  public static ImmutableList<Operator.ShardRead> reads(Placement placement, BitSet shards) {
    return shards.stream()
        .mapToObj(
            shard -> new Operator.ShardRead(shard, placement.shards().get(shard).primary().name()))
        .collect(toImmutableList());
  }
}
