package dev.shardplan.optimizer.distribution;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.base.Suppliers;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.MapMaker;
import com.google.common.collect.Maps;
import com.google.common.primitives.ImmutableDoubleArray;
import dev.shardplan.algebra.InvalidPlanException;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.Scan;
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
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The partitionings of one cluster, each worked out once and shared by all queries and threads. */
public final class Topology {
  private static final int MOST_TARGETS_KEPT = 1024;

  /**
   * One way to read some shards of a table.
   *
   * @param stored the partitioning, with its key if it has one
   * @param loaded the machines that have any of what is read, and their shares of it
   */
  public record Reading(
      Partitioning stored, Partitioning loaded, ImmutableList<Operator.ShardRead> reads) {
    /** That of each machine's own copy of a replicated table. */
    public static Reading ofCopies(Partitioning copies) {
      return new Reading(copies, copies, copies.copyReads());
    }

    /**
     * Where a scan leaves its rows. They are on the table's key only if it gives the key's columns.
     */
    public Distribution distribution(Operator.Scan scan, List<Column> columns) {
      List<Column> key =
          new Scan(scan.table(), scan.alias(), scan.positions())
              .columnsAt(((ClusterTable) scan.table()).placement().columns())
              .orElse(ImmutableList.of());
      Distribution keyed = Distribution.of(stored, mapAll(key, ImmutableSet::of)).among(columns);
      return keyed.partitioning().isKeyed() ? keyed : Distribution.of(loaded);
    }
  }

  /**
   * What is known of a list of shards.
   *
   * @param total the sum of their {@link #weights}
   * @param readings the ways to read them all, by the kind of placement and its function
   * @param readingsOfOne the ways to read just one, which is what a point query does
   */
  private record Shards(
      ImmutableDoubleArray weights,
      double total,
      Map<List<Object>, ImmutableList<Reading>> readings,
      Map<Integer, ImmutableList<Reading>> readingsOfOne) {}

  private final Cluster cluster;

  /** By spread or buckets. Weak, because pruned scans and unions bring ever new spreads. */
  private final Map<Object, Partitioning> partitionings = new MapMaker().weakValues().makeMap();

  private final Map<ClusterTable, ImmutableList<Reading>> tables = new ConcurrentHashMap<>();
  private final Map<ClusterTable, Optional<Partitioning>> onPrimaries = new ConcurrentHashMap<>();

  /** By the identity of a list of shards, which the tables that are laid out alike share. */
  private final Map<List<Placement.Shard>, Shards> shardLists = new MapMaker().weakKeys().makeMap();

  private final Map<List<Partitioning>, ExchangeTargets> targets =
      CacheBuilder.newBuilder()
          .maximumSize(MOST_TARGETS_KEPT)
          .<List<Partitioning>, ExchangeTargets>build()
          .asMap();

  private final Supplier<ImmutableList<Partitioning>> regions;
  private final Supplier<Map<String, Machine>> byName;

  public Topology(Cluster cluster) {
    this.cluster = cluster;
    this.byName = Suppliers.memoize(() -> Maps.uniqueIndex(cluster.machines(), Machine::name));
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
                          machines -> partitioning(BucketMap.hashed(machines))))
                  .asList();
            });
  }

  public Cluster cluster() {
    return cluster;
  }

  /** Hashed over all machines that are up and then, if they differ, over each kind of machine. */
  public ImmutableList<Partitioning> regions() {
    return regions.get();
  }

  /** The targets for tables with these partitionings, which come largest first. */
  public ExchangeTargets targetsAround(Collection<Partitioning> homes) {
    return targets.computeIfAbsent(
        ImmutableSet.copyOf(homes).asList(), distinct -> ExchangeTargets.around(distinct, this));
  }

  private Machine machine(String name) {
    Machine machine = byName.get().get(name);
    if (machine == null) {
      throw new InvalidPlanException("the plan runs on \"" + name + "\", which the cluster lacks");
    }
    return machine;
  }

  public Partitioning onEach(List<String> machines) {
    return partitioning(Spread.onEach(ImmutableSet.copyOf(mapAll(machines, this::machine))));
  }

  /** Where a send leaves its rows. */
  public Partitioning after(Operator.Send send) {
    if (send.toCopies()) {
      return partitioning(
          Spread.divided(Maps.toMap(mapAll(send.targets(), this::machine), machine -> 1.0)));
    }
    if (send.table() != null) {
      return partitioning(
          BucketMap.of((ClusterTable) send.table(), mapAll(send.targets(), this::machine)));
    }
    return send.routing() == Operator.Routing.HASH
        ? partitioning(BucketMap.hashed(mapAll(send.targets(), this::machine)))
        : onEach(send.targets());
  }

  /**
   * The distribution if it is on just these machines, and else its shares, with none for the rest.
   */
  public Distribution on(List<String> machines, Distribution distribution) {
    Spread spread = distribution.partitioning().spread();
    if (Set.copyOf(spread.names()).equals(Set.copyOf(machines))) {
      return distribution;
    }
    Map<Machine, Double> shares =
        new HashMap<>(Maps.toMap(mapAll(machines, this::machine), machine -> 0.0));
    for (int i = 0; i < spread.machines().size(); i++) {
      shares.replace(spread.machines().get(i), spread.share(i));
    }
    return Distribution.of(partitioning(Spread.divided(shares)));
  }

  /** Where all rows are, of which each of some partitionings has so many. */
  public Partitioning together(Map<Partitioning, Double> parts) {
    if (parts.size() == 1) {
      return parts.keySet().iterator().next();
    }
    Map<Machine, Double> rows = new HashMap<>();
    parts.forEach(
        (part, count) -> {
          for (int i = 0; i < part.spread().machines().size(); i++) {
            rows.merge(
                part.spread().machines().get(i), count * part.spread().share(i), Double::sum);
          }
        });
    return partitioning(Spread.divided(rows));
  }

  public Partitioning single(Machine machine) {
    return partitioning(Spread.onEach(List.of(machine)));
  }

  public Partitioning partitioning(Spread spread) {
    return partitionings.computeIfAbsent(
        spread, unused -> new Partitioning(this, spread, null, null));
  }

  /** On one machine a key says nothing, so it is dropped. */
  public Partitioning partitioning(BucketMap buckets) {
    Map<Machine, Double> shards = new HashMap<>();
    buckets.machines().forEach(machine -> shards.merge(machine, 1.0, Double::sum));
    Partitioning unkeyed = partitioning(Spread.divided(shards));
    return unkeyed.isSingle()
        ? unkeyed
        : partitionings.computeIfAbsent(
            buckets, unused -> new Partitioning(this, unkeyed.spread(), buckets, unkeyed));
  }

  /** The ways to read a whole table. A replicated one has a single way, on each of its copies. */
  public ImmutableList<Reading> readings(ClusterTable table) {
    if (table.belongsToCaller()) {
      // Remembering its one shard would keep the caller's objects alive.
      return readings(table, BitSet.valueOf(new long[] {1}));
    }
    return tables.computeIfAbsent(
        table,
        unused ->
            shardsOf(table)
                .readings
                .computeIfAbsent(
                    List.of(table.placement().kind(), BucketMap.of(table, List.of()).function()),
                    alike -> wholeReadings(table)));
  }

  private ImmutableList<Reading> wholeReadings(ClusterTable table) {
    if (table.placement().kind() == Placement.Kind.REPLICATED) {
      Partitioning copies =
          partitioning(Spread.onEach(Replicas.liveCopies(table, 0, cluster.down())));
      return ImmutableList.of(new Reading(copies, copies, ImmutableList.of()));
    }
    BitSet all = new BitSet();
    all.set(0, table.placement().shards().size());
    return readings(table, all);
  }

  /** The ways to read some shards. */
  public ImmutableList<Reading> readings(ClusterTable table, BitSet shards) {
    if (shards.isEmpty()) {
      Partitioning anywhere = regions().get(0).singles().get(0);
      return ImmutableList.of(new Reading(anywhere, anywhere, ImmutableList.of()));
    }
    return shards.cardinality() == 1
        ? shardsOf(table)
            .readingsOfOne
            .computeIfAbsent(shards.nextSetBit(0), unused -> choices(table, shards))
        : choices(table, shards);
  }

  private ImmutableList<Reading> choices(ClusterTable table, BitSet shards) {
    return mapAll(
        Replicas.choices(table, shards, cluster.down()),
        machines -> reading(table, shards.stream().toArray(), machines));
  }

  /** The way that a scan names. */
  public Reading reading(Operator.Scan scan) {
    ClusterTable table = (ClusterTable) scan.table();
    List<String> readers = mapAll(scan.shards(), Operator.ShardRead::machine);
    if (readers.isEmpty()) {
      return readings(table, new BitSet()).get(0);
    }
    return table.placement().kind() == Placement.Kind.REPLICATED
        ? Reading.ofCopies(onEach(readers))
        : reading(
            table,
            scan.shards().stream().mapToInt(Operator.ShardRead::shard).toArray(),
            mapAll(readers, this::machine));
  }

  private Reading reading(ClusterTable table, int[] shards, List<Machine> machines) {
    Placement placement = table.placement();
    ImmutableDoubleArray rows = shardsOf(table).weights;
    Map<Machine, Double> shares = new HashMap<>();
    for (int i = 0; i < shards.length; i++) {
      shares.merge(machines.get(i), rows.get(shards[i]), Double::sum);
    }
    Partitioning loaded = partitioning(Spread.divided(shares));
    boolean mayKeepKey =
        !placement.columns().isEmpty()
            && !loaded.isSingle()
            && cluster.engine().storedPartitioning();
    return new Reading(
        mayKeepKey ? keyed(table, shards, machines).orElse(loaded) : loaded,
        loaded,
        IntStream.range(0, shards.length)
            .mapToObj(i -> new Operator.ShardRead(shards[i], machines.get(i).name()))
            .collect(toImmutableList()));
  }

  /**
   * The table's partitioning by its key, unless a shard that is not read has its place on a machine
   * that is down.
   */
  private Optional<Partitioning> keyed(ClusterTable table, int[] shards, List<Machine> machines) {
    List<Placement.Shard> all = table.placement().shards();
    boolean readsPrimaries =
        IntStream.range(0, shards.length)
            .allMatch(i -> all.get(shards[i]).primary() == machines.get(i));
    Supplier<Optional<Partitioning>> anew =
        () -> {
          Machine[] owners = mapAll(all, Placement.Shard::primary).toArray(new Machine[0]);
          for (int i = 0; i < shards.length; i++) {
            owners[shards[i]] = machines.get(i);
          }
          return Collections.disjoint(cluster.down(), Arrays.asList(owners))
              ? Optional.of(partitioning(BucketMap.of(table, Arrays.asList(owners))))
              : Optional.empty();
        };
    return readsPrimaries ? onPrimaries.computeIfAbsent(table, unused -> anew.get()) : anew.get();
  }

  /** How much of a table some of its shards hold. */
  public double fraction(ClusterTable table, BitSet shards) {
    Shards all = shardsOf(table);
    double sum = 0;
    for (int shard = shards.nextSetBit(0); shard >= 0; shard = shards.nextSetBit(shard + 1)) {
      sum += all.weights.get(shard);
    }
    return sum / all.total;
  }

  private Shards shardsOf(ClusterTable table) {
    return shardLists.computeIfAbsent(
        table.placement().shards(),
        unused -> {
          ImmutableDoubleArray weights = ImmutableDoubleArray.copyOf(weights(table.placement()));
          return new Shards(
              weights,
              weights.stream().sum(),
              new ConcurrentHashMap<>(),
              new ConcurrentHashMap<>());
        });
  }

  /** The relative size of each shard: its stated rows, if all state theirs. */
  private static double[] weights(Placement placement) {
    boolean allStated = Iterables.all(placement.shards(), shard -> shard.rows().isPresent());
    return placement.shards().stream()
        .mapToDouble(shard -> allStated ? Math.max(1, shard.rows().orElseThrow()) : 1)
        .toArray();
  }
}
