package dev.shardplan.optimizer.distribution;

import static dev.shardplan.algebra.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.MapMaker;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.type.RowHash;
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
 * Its {@link Topology} keeps one object for each layout, so layouts are compared by identity.
 */
public final class Layout {
  private static final int MOST_BUCKETS_A_MACHINE = 16;

  private static final int MOST_SKEWS_KEPT = 64;

  /** A fraction of the rows, all in one bucket. */
  private record Skew(int bucket, double fraction) {}

  private final Topology topology;
  private final Spread spread;
  private final @Nullable Partitioning partitioning;
  private final Layout unkeyed;
  private final ImmutableList<String> targets;
  private final Map<Layout, Route> routes = new MapMaker().weakKeys().concurrencyLevel(1).makeMap();
  private final Map<Layout, Boolean> covered =
      new MapMaker().weakKeys().concurrencyLevel(1).makeMap();
  private final Supplier<Cache<Skew, Layout>> skewed =
      Suppliers.memoize(
          () -> CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(MOST_SKEWS_KEPT).build());
  private final Supplier<ImmutableList<Operator.ShardRead>> copyReads =
      Suppliers.memoize(
          () -> mapAll(spread().names(), machine -> new Operator.ShardRead(0, machine)));
  private final Supplier<Layout> onEach;
  private final Supplier<Layout> hashed;
  private final Supplier<Optional<Layout>> weighted = Suppliers.memoize(this::weigh);
  private final Supplier<ImmutableList<Layout>> singles;

  Layout(
      Topology topology,
      Spread spread,
      @Nullable Partitioning partitioning,
      @Nullable Layout unkeyed) {
    this.topology = topology;
    this.spread = spread;
    this.partitioning = partitioning;
    this.unkeyed = unkeyed == null ? this : unkeyed;
    this.targets =
        partitioning == null ? spread.names() : mapAll(partitioning.machines(), Machine::name);
    this.onEach = Suppliers.memoize(() -> topology.layout(Spread.onEach(spread.machines())));
    this.hashed = Suppliers.memoize(() -> topology.layout(Partitioning.hashed(spread.machines())));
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
    return partitioning != null;
  }

  /** Whether a send can produce it. */
  public boolean isReachable() {
    return partitioning == null ? isSingle() || isReplicated() : partitioning.isReachable();
  }

  /** Whether each of its machines has an equal share. */
  boolean isEven() {
    return Iterables.all(
        spread.groups(), group -> group.largestShare() * spread.machines().size() < 1 + 1e-9);
  }

  /** The same shares, with the key forgotten. */
  public Layout unkeyed() {
    return unkeyed;
  }

  /** All rows on each of the same machines. */
  public Layout onEach() {
    return onEach.get();
  }

  /** Hashed evenly over the same machines. */
  Layout hashed() {
    return hashed.get();
  }

  /** One machine of each kind of hardware, those with the most cores first. */
  public ImmutableList<Layout> singles() {
    return singles.get();
  }

  /** Whether all of the other's machines are among this one's. */
  public boolean covers(Layout other) {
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

  public Route routeTo(Layout target) {
    Route route = unkeyed.routes.get(target.unkeyed);
    if (route == null) {
      route = Route.between(spread, target.spread, topology.cluster().links());
      unkeyed.routes.put(target.unkeyed, route);
    }
    return route;
  }

  /** The send that produces this layout; only a keyed one uses the keys. */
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

  /** The shares that this keyed layout gives when a fraction of the rows have one key. */
  public Layout skewedBy(@Nullable Object key, double fraction) {
    int bucket =
        RowHash.bucket(
            Collections.singletonList(key), requireNonNull(partitioning).machines().size());
    return skewed.get().asMap().computeIfAbsent(new Skew(bucket, fraction), this::skewedBy);
  }

  private Layout skewedBy(Skew skew) {
    Map<Machine, Double> shares = new HashMap<>();
    for (int i = 0; i < spread.machines().size(); i++) {
      shares.put(spread.machines().get(i), spread.share(i) * (1 - skew.fraction));
    }
    shares.merge(
        requireNonNull(partitioning).machines().get(skew.bucket), skew.fraction, Double::sum);
    return topology.layout(Spread.divided(shares));
  }

  /** Hashed over the same machines in proportion to their cores, unless that is evenly. */
  Optional<Layout> weighted() {
    return weighted.get();
  }

  private Optional<Layout> weigh() {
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
        : Optional.of(topology.layout(Partitioning.hashed(buckets)));
  }
}
