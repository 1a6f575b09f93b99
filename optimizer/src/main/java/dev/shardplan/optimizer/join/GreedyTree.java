package dev.shardplan.optimizer.join;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.stream.IntStream;

/**
 * Greedy operator ordering for any number of relations, on estimates of the joins of two. A
 * <em>group</em> is a set of relations that have been joined, and is known by one of them.
 *
 * <p>Of the two groups at the ends of a link, only the one that was formed last looks at it. So the
 * queue holds one offer for each group, and a hub that grows does not wake all its neighbours.
 */
final class GreedyTree {
  private static final double MOST_ROWS = 1e60;

  /** Told of each join, the inputs' first. */
  @FunctionalInterface
  interface Listener {
    /**
     * The left group has a free relation. The result is known as {@code joined}, one of the two.
     */
    void join(int left, int right, int joined);
  }

  private record Offer(int owner, int partner, int madeAt, double rank) {}

  private final boolean keepsWrittenOrder;
  private final double[] rows;
  private final int[] leaders;
  private final int[] formedAt;
  private final List<Map<Integer, Double>> selectivities = new ArrayList<>();

  /** For each attached relation that is still to be joined, the relations that it may wait for. */
  private final Map<Integer, Deque<Integer>> waiting = new HashMap<>();

  private final Map<Integer, Integer> anchors = new HashMap<>();
  private final PriorityQueue<Offer> offers =
      new PriorityQueue<>(Comparator.comparingDouble(Offer::rank).thenComparingInt(Offer::partner));
  private int joins;

  GreedyTree(double[] rows, boolean keepsWrittenOrder) {
    this.rows = rows.clone();
    this.keepsWrittenOrder = keepsWrittenOrder;
    leaders = IntStream.range(0, rows.length).toArray();
    formedAt = IntStream.range(0, rows.length).map(relation -> -relation).toArray();
    Arrays.stream(rows).forEach(unused -> selectivities.add(new LinkedHashMap<>()));
  }

  void link(int one, int other, double selectivity) {
    selectivities.get(one).merge(other, selectivity, (a, b) -> a * b);
    selectivities.get(other).merge(one, selectivity, (a, b) -> a * b);
  }

  /**
   * Says that a relation joins only a group that has all the required ones, and multiplies its
   * rows.
   */
  void attach(int relation, Collection<Integer> required, double growth) {
    int anchor = required.isEmpty() ? 0 : required.iterator().next();
    waiting.put(relation, new ArrayDeque<>(required));
    anchors.put(relation, anchor);
    link(anchor, relation, growth / rows[relation]);
  }

  int groupOf(int relation) {
    while (leaders[relation] != relation) {
      leaders[relation] = leaders[leaders[relation]];
      relation = leaders[relation];
    }
    return relation;
  }

  /** Joins all relations into one group. */
  void grow(Listener listener) {
    IntStream.range(0, keepsWrittenOrder ? 1 : rows.length).forEach(this::makeOffer);
    while (joins < rows.length - 1) {
      Offer offer = offers.poll();
      if (offer == null) {
        int smallest = keepsWrittenOrder ? groupOf(0) : bestFreeGroup(-1);
        join(smallest, bestFreeGroup(smallest), listener);
      } else if (isAsItWas(offer.owner, offer) && isAsItWas(offer.partner, offer)) {
        join(offer.owner, offer.partner, listener);
      } else if (isAsItWas(offer.owner, offer)) {
        makeOffer(offer.owner);
      }
    }
  }

  private boolean isAsItWas(int group, Offer offer) {
    return leaders[group] == group && formedAt[group] <= offer.madeAt;
  }

  /** For a product, when no link is left. */
  private int bestFreeGroup(int except) {
    int best = -1;
    for (int group = 0; group < rows.length; group++) {
      if (leaders[group] == group
          && group != except
          && !waiting.containsKey(group)
          && (best < 0 || (!keepsWrittenOrder && rows[group] < rows[best]))) {
        best = group;
      }
    }
    return best;
  }

  private void makeOffer(int owner) {
    int best = -1;
    double least = Double.POSITIVE_INFINITY;
    for (Map.Entry<Integer, Double> link : selectivities.get(owner).entrySet()) {
      int partner = link.getKey();
      double rank = keepsWrittenOrder ? partner : rows[owner] * rows[partner] * link.getValue();
      if (formedAt[partner] < formedAt[owner]
          && (best < 0 || rank < least)
          && (canTake(owner, partner) || canTake(partner, owner))) {
        best = partner;
        least = rank;
      }
    }
    if (best >= 0) {
      offers.add(new Offer(owner, best, joins, least));
    }
  }

  private boolean canTake(int left, int right) {
    if (waiting.containsKey(left)) {
      return false;
    }
    Deque<Integer> missing = waiting.get(right);
    if (missing == null) {
      return true;
    }
    int home = groupOf(requireNonNull(anchors.get(right)));
    while (!missing.isEmpty() && groupOf(missing.element()) == home) {
      missing.remove();
    }
    return missing.isEmpty() && home == left;
  }

  private void join(int one, int other, Listener listener) {
    int kept = selectivities.get(one).size() >= selectivities.get(other).size() ? one : other;
    int absorbed = one + other - kept;
    listener.join(
        waiting.containsKey(one) ? other : one, waiting.containsKey(one) ? one : other, kept);
    double product = rows[one] * rows[other] * selectivities.get(one).getOrDefault(other, 1.0);
    selectivities
        .get(absorbed)
        .forEach(
            (neighbour, selectivity) -> {
              selectivities.get(neighbour).remove(absorbed);
              if (neighbour != kept) {
                link(kept, neighbour, selectivity);
              }
            });
    selectivities.get(absorbed).clear();
    rows[kept] = product > 1 ? Math.min(product, MOST_ROWS) : 1;
    leaders[absorbed] = kept;
    formedAt[kept] = ++joins;
    waiting.remove(one);
    waiting.remove(other);
    makeOffer(kept);
  }
}
