package dev.shardplan.optimizer.distribution;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.MapMaker;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.SortKey;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.type.RowHash;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.Engine;
import dev.shardplan.cluster.Hardware;
import dev.shardplan.cluster.Machine;
import dev.shardplan.cost.Route;
import dev.shardplan.cost.Spread;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Where rows lie: on one machine, on each of several, or divided among several, perhaps by a key.
 * Its {@link Topology} keeps one object for each partitioning, so partitionings are compared by
 * identity.
 */
public final class Partitioning {
  private static final int MOST_BUCKETS_A_MACHINE = 16;

  private static final int MOST_SKEWS_KEPT = 64;

  /** A fraction of the rows, all in one bucket. */
  private record Skew(int bucket, double fraction) {}

  private final Topology topology;
  private final Spread spread;
  private final @Nullable BucketMap buckets;
  private final Partitioning unkeyed;
  private final ImmutableList<String> targets;
  private final Map<Partitioning, Route> routes =
      new MapMaker().weakKeys().concurrencyLevel(1).makeMap();
  private final Map<Partitioning, Boolean> covered =
      new MapMaker().weakKeys().concurrencyLevel(1).makeMap();
  private final Supplier<Cache<Skew, Partitioning>> skewed =
      Suppliers.memoize(
          () -> CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(MOST_SKEWS_KEPT).build());
  private final Supplier<ImmutableList<Operator.ShardRead>> copyReads =
      Suppliers.memoize(
          () -> mapAll(spread().names(), machine -> new Operator.ShardRead(0, machine)));
  private final Supplier<Partitioning> onEach;
  private final Supplier<Partitioning> hashed;
  private final Supplier<Optional<Partitioning>> weighted = Suppliers.memoize(this::weigh);
  private final Supplier<ImmutableList<Partitioning>> singles;

  Partitioning(
      Topology topology,
      Spread spread,
      @Nullable BucketMap buckets,
      @Nullable Partitioning unkeyed) {
    this.topology = topology;
    this.spread = spread;
    this.buckets = buckets;
    this.unkeyed = unkeyed == null ? this : unkeyed;
    this.targets = buckets == null ? spread.names() : mapAll(buckets.machines(), Machine::name);
    this.onEach = Suppliers.memoize(() -> topology.partitioning(Spread.onEach(spread.machines())));
    this.hashed =
        Suppliers.memoize(() -> topology.partitioning(BucketMap.hashed(spread.machines())));
    this.singles =
        Suppliers.memoize(
            () -> {
              Map<Hardware, Machine> first = new LinkedHashMap<>();
              spread.machines().forEach(machine -> first.putIfAbsent(machine.hardware(), machine));
              return mapAll(
                  ImmutableList.sortedCopyOf(
                      Comparator.comparingInt(machine -> -machine.hardware().cores()),
                      first.values()),
                  topology::single);
            });
  }

  public Spread spread() {
    return spread;
  }

  public boolean isSingle() {
    return spread.isSingle();
  }

  public boolean isReplicated() {
    return spread.isReplicated();
  }

  public boolean isKeyed() {
    return buckets != null;
  }

  /** Whether a send of any rows can produce it. */
  public boolean isReachable() {
    return buckets == null ? isSingle() || isReplicated() : buckets.isReachable();
  }

  /** Whether a send can produce it, if need be by the function of a table that lies so. */
  public boolean isRoutable() {
    return isReachable()
        || (buckets != null
            && buckets.isRoutable()
            && topology.cluster().engine().has(Engine.Extra.SHARD_ROUTING));
  }

  /** Whether it divides rows by a key as the table does, on whichever machines. */
  public boolean hasShardsOf(ClusterTable table) {
    return buckets != null
        && !table.placement().columns().isEmpty()
        && table.shardCount() == buckets.machines().size()
        && BucketMap.of(table, buckets.machines()).equals(buckets);
  }

  /** Whether each of its machines has an equal share. */
  boolean isEven() {
    return Iterables.all(
        spread.groups(), group -> group.largestShare() * spread.machines().size() < 1 + 1e-9);
  }

  /** The same shares, with the key forgotten. */
  public Partitioning unkeyed() {
    return unkeyed;
  }

  /** All rows on each of the same machines. */
  public Partitioning onEach() {
    return onEach.get();
  }

  /** Hashed evenly over the same machines. */
  Partitioning hashed() {
    return hashed.get();
  }

  /** One machine of each kind of hardware, those with the most cores first. */
  public ImmutableList<Partitioning> singles() {
    return singles.get();
  }

  /** Whether all of the other's machines are among this one's. */
  public boolean covers(Partitioning other) {
    return onEach() == other.onEach()
        || covered.computeIfAbsent(
            other, unused -> Iterables.all(other.spread.machines(), this::has));
  }

  private boolean has(Machine machine) {
    return Collections.binarySearch(
            spread.machines(), machine, Comparator.comparingInt(Machine::index))
        >= 0;
  }

  /** The reads of a replicated table's copy on each of these machines. */
  public ImmutableList<Operator.ShardRead> copyReads() {
    return copyReads.get();
  }

  public Route routeTo(Partitioning target) {
    Route route = unkeyed.routes.get(target.unkeyed);
    if (route == null) {
      route = Route.between(spread, target.spread, topology.cluster().links());
      unkeyed.routes.put(target.unkeyed, route);
    }
    return route;
  }

  /** The send that produces this partitioning; only a keyed one uses the keys. */
  public Operator.Send send(List<? extends Expression> keys, Operator.@Nullable HeavyKeys heavy) {
    Operator.Routing routing =
        isSingle()
            ? Operator.Routing.GATHER
            : isReplicated() ? Operator.Routing.BROADCAST : Operator.Routing.HASH;
    return new Operator.Send(
        routing,
        targets,
        isKeyed() ? ImmutableList.copyOf(keys) : ImmutableList.of(),
        ImmutableList.of(),
        heavy);
  }

  /** The gather onto this one machine of rows that are in this order on each sender. */
  public Operator.Send merging(ImmutableList<SortKey> order) {
    return order.isEmpty()
        ? send(List.of(), null)
        : new Operator.Send(Operator.Routing.ORDERED_GATHER, targets, ImmutableList.of(), order);
  }

  /** The shares that this keyed partitioning gives when a fraction of the rows have one key. */
  public Partitioning skewedBy(@Nullable Object key, double fraction) {
    int bucket =
        RowHash.bucket(Collections.singletonList(key), requireNonNull(buckets).machines().size());
    return skewed.get().asMap().computeIfAbsent(new Skew(bucket, fraction), this::skewedBy);
  }

  private Partitioning skewedBy(Skew skew) {
    Map<Machine, Double> shares = new HashMap<>();
    for (int i = 0; i < spread.machines().size(); i++) {
      shares.put(spread.machines().get(i), spread.share(i) * (1 - skew.fraction));
    }
    shares.merge(requireNonNull(buckets).machines().get(skew.bucket), skew.fraction, Double::sum);
    return topology.partitioning(Spread.divided(shares));
  }

  /** Hashed over the same machines in proportion to their cores, unless that is evenly. */
  Optional<Partitioning> weighted() {
    return weighted.get();
  }

  private Optional<Partitioning> weigh() {
    double fewest =
        spread.groups().stream().mapToInt(group -> group.hardware().cores()).min().orElseThrow();
    List<Machine> buckets = new ArrayList<>();
    spread
        .machines()
        .forEach(
            machine ->
                buckets.addAll(
                    Collections.nCopies(
                        (int)
                            Math.min(
                                MOST_BUCKETS_A_MACHINE,
                                Math.round(machine.hardware().cores() / fewest)),
                        machine)));
    return buckets.size() == spread.machines().size()
        ? Optional.empty()
        : Optional.of(topology.partitioning(BucketMap.hashed(buckets)));
  }
}
