package dev.shardplan.optimizer.join;

import com.google.common.primitives.Ints;
import dev.shardplan.cost.Route;
import dev.shardplan.optimizer.distribution.Layout;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A distribution within one search: a layout and the classes of its key. Each exists once, and is
 * reached from its layout's root by adding classes one at a time, so the search compares places by
 * identity and finds them without allocating.
 */
final class Place {
  final Layout layout;

  /** The same for all places of one layout, and small, so that it can index an array. */
  final int layoutNumber;

  final int[] classes;
  final Place root;

  private final Places places;
  private @Nullable Place[] longer = new Place[0];
  private @Nullable Place unkeyed;
  private @Nullable Place onEach;
  private @Nullable Route[] routes = new Route[0];

  /** The roots of one search. */
  static final class Places {
    private final Map<Layout, Place> roots = new IdentityHashMap<>();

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
