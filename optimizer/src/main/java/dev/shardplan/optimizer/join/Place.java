package dev.shardplan.optimizer.join;

import com.google.common.primitives.Ints;
import dev.shardplan.cost.Route;
import dev.shardplan.cost.Spread;
import dev.shardplan.optimizer.distribution.Layout;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A distribution within one search: a layout and the classes of its key. Each exists once, and is
 * reached from its layout's root by adding classes one at a time, so the search compares places by
 * identity and finds them without allocating.
 */
final class Place {
  static final int UNNUMBERED = Integer.MAX_VALUE / 4;

  private static final Skew[] NO_SKEWS = {};

  final Layout layout;
  final int[] classes;
  final Place root;
  final boolean isSingle;
  final boolean isReplicated;
  final boolean isReachable;
  final boolean isGatherSite;

  /** The least part of the work on its rows that the busiest core can get. */
  final double perCore;

  /** Small, so that it can index an array. Of all combinations of keys, few ever need one. */
  int number = UNNUMBERED;

  /** The classes as {@link JoinKeys#bitOf bits}. */
  final long classBits;

  /** This place without its last class; a root's is itself. */
  private final Place shorter;

  /** The members whose joins can use the last class, unless the block's reader can. */
  private final long users;

  private final boolean isNeededAbove;
  private final long skewedMembers;

  /** The heavy values that a key of one class can have, and the load that each would give. */
  private final Skew[] skews;

  private final @Nullable Place[] loads;

  /** The same for all places of one layout. */
  final int layoutNumber;

  private final Places places;
  private @Nullable Place[] longer = new Place[0];
  private @Nullable Place unkeyed;
  private @Nullable Place onEach;
  private @Nullable Route[] routes = new Route[0];

  /** The roots of one search. */
  static final class Places {
    private final Map<Layout, Place> roots = new IdentityHashMap<>(8);
    private final JoinKeys keys;
    private final List<Layout> gatherSites;
    private final IntFunction<List<Skew>> skews;
    private int numbered;

    /** The function gives the skews of a class. */
    Places(JoinKeys keys, List<Layout> gatherSites, IntFunction<List<Skew>> skews) {
      this.keys = keys;
      this.gatherSites = gatherSites;
      this.skews = skews;
    }

    Place of(Layout layout) {
      return roots.computeIfAbsent(layout, unused -> new Place(this, layout));
    }

    int layoutCount() {
      return roots.size();
    }

    int numbered() {
      return numbered;
    }
  }

  private Place(Places places, Layout layout) {
    this.places = places;
    this.layout = layout;
    layoutNumber = places.roots.size();
    classes = new int[0];
    classBits = 0;
    shorter = this;
    users = 0;
    isNeededAbove = false;
    skewedMembers = 0;
    root = this;
    isSingle = layout.isSingle();
    isReplicated = layout.isReplicated();
    isReachable = layout.isReachable();
    isGatherSite = places.gatherSites.contains(layout);
    double cores = 0;
    for (Spread.Group group : layout.spread().groups()) {
      int own = group.hardware().cores();
      cores = isReplicated ? Math.max(cores, own) : cores + (double) group.machines() * own;
    }
    perCore = 1 / cores;
    skews = NO_SKEWS;
    loads = new Place[0];
  }

  private Place(Place shorter, int lastClass) {
    places = shorter.places;
    layout = shorter.layout;
    layoutNumber = shorter.layoutNumber;
    classes = Ints.concat(shorter.classes, new int[] {lastClass});
    classBits = shorter.classBits | JoinKeys.bitOf(lastClass);
    this.shorter = shorter;
    users = places.keys.users(lastClass);
    isNeededAbove = places.keys.isNeededAbove(lastClass);
    root = shorter.root;
    isSingle = false;
    isReplicated = false;
    isReachable = shorter.isReachable;
    isGatherSite = false;
    perCore = shorter.perCore;
    skews =
        classes.length == 1 && isReachable
            ? places.skews.apply(lastClass).toArray(NO_SKEWS)
            : NO_SKEWS;
    loads = new Place[skews.length];
    long skewed = 0;
    for (Skew skew : skews) {
      skewed |= skew.member();
    }
    skewedMembers = skewed;
  }

  /** The number, which is given now if the place has none. */
  int numbered() {
    if (number == UNNUMBERED) {
      number = places.numbered++;
    }
    return number;
  }

  /** This place, if a later join or the block's reader could use its key; else without the key. */
  Place usefulAfter(long members) {
    boolean isUseful = isNeededAbove || (users & ~members) != 0;
    return isUseful && (shorter == root || shorter.usefulAfter(members) == shorter)
        ? this
        : unkeyed();
  }

  /** This place with one more class in its key. */
  Place then(int lastClass) {
    if (lastClass >= longer.length) {
      longer = Arrays.copyOf(longer, lastClass + 4);
    }
    Place next = longer[lastClass];
    if (next == null) {
      next = new Place(this, lastClass);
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
   * This place or, if the sub-join's key is skewed, one with the shares that its rows really have.
   */
  Place loadOf(long members) {
    int index = worstSkew(members);
    if (index < 0) {
      return this;
    }
    Place load = loads[index];
    if (load == null) {
      load =
          places.of(layout.skewedBy(skews[index].values().get(0).value(), skews[index].largest()));
      loads[index] = load;
    }
    return load;
  }

  Place unkeyed() {
    if (unkeyed == null) {
      unkeyed = places.of(layout.unkeyed());
    }
    return unkeyed;
  }

  Place onEach() {
    if (onEach == null) {
      onEach = places.of(layout.onEach());
    }
    return onEach;
  }

  Route routeTo(Place target) {
    if (target.layoutNumber >= root.routes.length) {
      root.routes = Arrays.copyOf(root.routes, places.roots.size());
    }
    Route route = root.routes[target.layoutNumber];
    if (route == null) {
      route = layout.routeTo(target.layout);
      root.routes[target.layoutNumber] = route;
    }
    return route;
  }
}
