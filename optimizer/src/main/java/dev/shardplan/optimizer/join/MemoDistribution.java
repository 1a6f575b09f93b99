package dev.shardplan.optimizer.join;

import com.google.common.primitives.Ints;
import dev.shardplan.cost.Route;
import dev.shardplan.cost.Spread;
import dev.shardplan.optimizer.distribution.Partitioning;
import dev.shardplan.optimizer.physical.Skews.Skew;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A distribution within one search: a partitioning and the classes of its key. Each exists once,
 * and is reached from its partitioning's root by adding classes one at a time, so the search
 * compares distributions by identity and finds them without allocating.
 */
final class MemoDistribution {
  static final int UNNUMBERED = Integer.MAX_VALUE / 4;

  private static final Skew[] NO_SKEWS = {};

  final Partitioning partitioning;
  final int[] classes;
  final MemoDistribution root;
  final boolean isSingle;
  final boolean isReplicated;
  final boolean isReachable;
  final boolean isRoutable;
  final boolean isGatherTarget;

  /** The least part of the work on its rows that the busiest core can get. */
  final double perCore;

  /** Small, so that it can index an array. Of all combinations of keys, few ever need one. */
  int number = UNNUMBERED;

  /** The classes as {@link JoinKeys#bitOf bits}. */
  final long classBits;

  /** This distribution without its last class; a root's is itself. */
  private final MemoDistribution shorter;

  /** The members whose joins can use the last class, unless the block's reader can. */
  private final long users;

  private final boolean isNeededAbove;
  private final long skewedMembers;

  /** The heavy values that a key of one class can have, and the load that each would give. */
  private final Skew[] skews;

  private final @Nullable MemoDistribution[] loads;

  /** The same for all distributions of one partitioning. */
  final int partitioningNumber;

  private final Interner interner;
  private @Nullable MemoDistribution[] longer = new MemoDistribution[0];
  private @Nullable MemoDistribution unkeyed;
  private @Nullable MemoDistribution onEach;
  private @Nullable Route[] routes = new Route[0];

  /** The roots of one search. */
  static final class Interner {
    private final Map<Partitioning, MemoDistribution> roots = new IdentityHashMap<>(8);
    private final JoinKeys keys;
    private final List<Partitioning> gatherTargets;
    private final IntFunction<List<Skew>> skews;
    private int numbered;

    /** The function gives the skews of a class. */
    Interner(JoinKeys keys, List<Partitioning> gatherTargets, IntFunction<List<Skew>> skews) {
      this.keys = keys;
      this.gatherTargets = gatherTargets;
      this.skews = skews;
    }

    MemoDistribution of(Partitioning partitioning) {
      return roots.computeIfAbsent(
          partitioning, unused -> new MemoDistribution(this, partitioning));
    }

    int partitioningCount() {
      return roots.size();
    }

    int numbered() {
      return numbered;
    }
  }

  private MemoDistribution(Interner interner, Partitioning partitioning) {
    this.interner = interner;
    this.partitioning = partitioning;
    partitioningNumber = interner.roots.size();
    classes = new int[0];
    classBits = 0;
    shorter = this;
    users = 0;
    isNeededAbove = false;
    skewedMembers = 0;
    root = this;
    isSingle = partitioning.isSingle();
    isReplicated = partitioning.isReplicated();
    isReachable = partitioning.isReachable();
    isRoutable = partitioning.isRoutable();
    isGatherTarget = interner.gatherTargets.contains(partitioning);
    double cores = 0;
    for (Spread.Group group : partitioning.spread().groups()) {
      int own = group.hardware().cores();
      cores = isReplicated ? Math.max(cores, own) : cores + (double) group.machines() * own;
    }
    perCore = 1 / cores;
    skews = NO_SKEWS;
    loads = new MemoDistribution[0];
  }

  private MemoDistribution(MemoDistribution shorter, int lastClass) {
    interner = shorter.interner;
    partitioning = shorter.partitioning;
    partitioningNumber = shorter.partitioningNumber;
    classes = Ints.concat(shorter.classes, new int[] {lastClass});
    classBits = shorter.classBits | JoinKeys.bitOf(lastClass);
    this.shorter = shorter;
    users = interner.keys.users(lastClass);
    isNeededAbove = interner.keys.isNeededAbove(lastClass);
    root = shorter.root;
    isSingle = false;
    isReplicated = false;
    isReachable = shorter.isReachable;
    isRoutable = shorter.isRoutable;
    isGatherTarget = false;
    perCore = shorter.perCore;
    skews =
        classes.length == 1 && isReachable
            ? interner.skews.apply(lastClass).toArray(NO_SKEWS)
            : NO_SKEWS;
    loads = new MemoDistribution[skews.length];
    long skewed = 0;
    for (Skew skew : skews) {
      skewed |= skew.member();
    }
    skewedMembers = skewed;
  }

  /** The number, which is given now if the distribution has none. */
  int numbered() {
    if (number == UNNUMBERED) {
      number = interner.numbered++;
    }
    return number;
  }

  /**
   * This distribution, if a later join or the block's reader could use its key; else without the
   * key.
   */
  MemoDistribution usefulAfter(long members) {
    boolean isUseful = isNeededAbove || (users & ~members) != 0;
    return isUseful && (shorter == root || shorter.usefulAfter(members) == shorter)
        ? this
        : unkeyed();
  }

  /** This distribution with one more class in its key. */
  MemoDistribution then(int lastClass) {
    if (lastClass >= longer.length) {
      longer = Arrays.copyOf(longer, lastClass + 4);
    }
    MemoDistribution next = longer[lastClass];
    if (next == null) {
      next = new MemoDistribution(this, lastClass);
      longer[lastClass] = next;
    }
    return next;
  }

  /** The worst skew that the key has in a sub-join, or null if a hash spreads it evenly. */
  @Nullable Skew skewIn(long members) {
    int index = worstSkew(members);
    return index < 0 ? null : skews[index];
  }

  private int worstSkew(long members) {
    if ((skewedMembers & members) == 0) {
      return -1;
    }
    for (int i = 0; i < skews.length; i++) {
      if (skews[i].isIn(members)) {
        return i;
      }
    }
    return -1;
  }

  /**
   * This distribution or, if the sub-join's key is skewed, one with the shares that its rows really
   * have.
   */
  MemoDistribution loadOf(long members) {
    int index = worstSkew(members);
    if (index < 0) {
      return this;
    }
    MemoDistribution load = loads[index];
    if (load == null) {
      load = interner.of(skews[index].loadOn(partitioning));
      loads[index] = load;
    }
    return load;
  }

  MemoDistribution unkeyed() {
    if (unkeyed == null) {
      unkeyed = interner.of(partitioning.unkeyed());
    }
    return unkeyed;
  }

  MemoDistribution onEach() {
    if (onEach == null) {
      onEach = interner.of(partitioning.onEach());
    }
    return onEach;
  }

  Route routeTo(MemoDistribution target) {
    if (target.partitioningNumber >= root.routes.length) {
      root.routes = Arrays.copyOf(root.routes, interner.roots.size());
    }
    Route route = root.routes[target.partitioningNumber];
    if (route == null) {
      route = partitioning.routeTo(target.partitioning);
      root.routes[target.partitioningNumber] = route;
    }
    return route;
  }
}
