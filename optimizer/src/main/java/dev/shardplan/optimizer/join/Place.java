package dev.shardplan.optimizer.join;

import com.google.common.primitives.Ints;
import dev.shardplan.cost.Route;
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
  private static final Skew[] NO_SKEWS = {};

  final Layout layout;

  /** The same for all places of one layout, and small, so that it can index an array. */
  final int layoutNumber;

  final int[] classes;
  final Place root;
  final boolean isReplicated;

  /** The heavy values that a key of one class can have, and the load that each would give. */
  private final Skew[] skews;

  private final @Nullable Place[] loads;

  private final Places places;
  private @Nullable Place[] longer = new Place[0];
  private @Nullable Place unkeyed;
  private @Nullable Place onEach;
  private @Nullable Route[] routes = new Route[0];

  /** The roots of one search. */
  static final class Places {
    private final Map<Layout, Place> roots = new IdentityHashMap<>();

    private final IntFunction<List<Skew>> skews;

    /** The function gives the skews of a class. */
    Places(IntFunction<List<Skew>> skews) {
      this.skews = skews;
    }

    Place of(Layout layout) {
      return roots.computeIfAbsent(
          layout, unused -> new Place(this, layout, roots.size(), new int[0], null));
    }

    int layoutCount() {
      return roots.size();
    }
  }

  private Place(
      Places places, Layout layout, int layoutNumber, int[] classes, @Nullable Place root) {
    this.places = places;
    this.layout = layout;
    this.layoutNumber = layoutNumber;
    this.classes = classes;
    this.root = root == null ? this : root;
    this.isReplicated = layout.isReplicated();
    this.skews =
        classes.length == 1 && layout.isReachable()
            ? places.skews.apply(classes[0]).toArray(NO_SKEWS)
            : NO_SKEWS;
    this.loads = new Place[skews.length];
  }

  /** This place with one more class in its key. */
  Place then(int number) {
    if (number >= longer.length) {
      longer = Arrays.copyOf(longer, number + 1);
    }
    Place next = longer[number];
    if (next == null) {
      next =
          new Place(places, layout, layoutNumber, Ints.concat(classes, new int[] {number}), root);
      longer[number] = next;
    }
    return next;
  }

  /** The worst skew that the key has in a sub-join, or null if a hash spreads it evenly. */
  @Nullable Skew skewIn(long members) {
    int index = worstSkew(members);
    return index < 0 ? null : skews[index];
  }

  private int worstSkew(long members) {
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
      root.routes = Arrays.copyOf(root.routes, places.layoutCount());
    }
    Route route = root.routes[target.layoutNumber];
    if (route == null) {
      route = layout.routeTo(target.layout);
      root.routes[target.layoutNumber] = route;
    }
    return route;
  }
}
