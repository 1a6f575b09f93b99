package dev.shardplan.optimizer.join;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/**
 * IKKBZ (Ibaraki and Kameda, 1984; Krishnamurthy, Boral and Zaniolo, 1986): the sequence of members
 * whose prefixes have the fewest rows in sum. That is exact for a tree of independent conditions,
 * so the graph is first cut down to the tree of its most selective edges.
 *
 * <p>With the tree hung from a root, each member multiplies the rows by its <em>growth</em>, and
 * must follow its parent. Sequences are best sorted by rank; one that ranks below what it must
 * follow is glued to it. An attached member hangs under the last member that it requires.
 */
final class Ikkbz {
  /** Members that stay together, with what they do to one row and the rows they make on the way. */
  private record Run(ImmutableList<Integer> members, double growth, double cost) {
    double rank() {
      return (growth - 1) / cost;
    }

    Run then(Run next) {
      return new Run(
          concat(members, next.members),
          bounded(growth * next.growth),
          bounded(cost + growth * next.cost));
    }
  }

  private record Edge(int child, double growth) {}

  private final SearchSpace space;
  private final List<List<Edge>> edges = new ArrayList<>();

  /** By a member and its parent, since every root beyond that parent gets the same. */
  private final Map<Edge, List<Run>> known = new IdentityHashMap<>();

  private Ikkbz(SearchSpace space) {
    this.space = space;
    space.leaves.forEach(leaf -> edges.add(new ArrayList<>()));
  }

  static List<SubJoin> of(SearchSpace space) {
    Ikkbz order = new Ikkbz(space);
    order.spanFreeMembers();
    order.hangAttachedMembers();
    return mapAll(space.graph.legalOrder(order.cheapest()), space.leaves::get);
  }

  /** Prim's algorithm. A member that no simple edge reaches is linked as a product. */
  private void spanFreeMembers() {
    double[] selectivities = new double[edges.size()];
    int[] parents = new int[edges.size()];
    int added = Long.numberOfTrailingZeros(space.block.free());
    Arrays.fill(selectivities, Double.POSITIVE_INFINITY);
    Arrays.fill(parents, added);
    for (long waiting = space.block.free() & ~(1L << added);
        waiting != 0;
        waiting &= ~(1L << added)) {
      int next = Long.numberOfTrailingZeros(waiting);
      for (long rest = waiting; rest != 0; rest &= rest - 1) {
        int member = Long.numberOfTrailingZeros(rest);
        if ((space.graph.adjacentTo(1L << added) >> member & 1) != 0) {
          double selectivity =
              space.estimates.rows(1L << added | 1L << member) / rows(added) / rows(member);
          if (selectivity < selectivities[member]) {
            selectivities[member] = selectivity;
            parents[member] = added;
          }
        }
        next = selectivities[member] < selectivities[next] ? member : next;
      }
      double selectivity = Math.min(1, selectivities[next]);
      edges.get(parents[next]).add(new Edge(next, selectivity * rows(next)));
      edges.get(next).add(new Edge(parents[next], selectivity * rows(parents[next])));
      added = next;
    }
  }

  private void hangAttachedMembers() {
    for (long rest = space.block.all() & ~space.block.free(); rest != 0; rest &= rest - 1) {
      int member = Long.numberOfTrailingZeros(rest);
      long required = space.graph.requiredBy(member);
      long left = required != 0 ? required : Long.lowestOneBit(space.block.free());
      double growth = space.estimates.rows(left | 1L << member) / space.estimates.rows(left);
      edges.get(Long.numberOfTrailingZeros(Long.highestOneBit(left))).add(new Edge(member, growth));
    }
  }

  private List<Integer> cheapest() {
    Run best = null;
    for (long rest = space.block.free(); rest != 0; rest &= rest - 1) {
      int root = Long.numberOfTrailingZeros(rest);
      Run whole = new Run(ImmutableList.of(root), rows(root), 0);
      for (Run next : below(root, -1)) {
        whole = whole.then(next);
      }
      best = best == null || whole.cost < best.cost ? whole : best;
    }
    return requireNonNull(best).members;
  }

  /** The members under one, in rising rank. */
  private List<Run> below(int member, int parent) {
    List<Run> runs = new ArrayList<>();
    for (Edge edge : edges.get(member)) {
      if (edge.child != parent) {
        runs.addAll(from(edge, member));
      }
    }
    runs.sort(Comparator.comparingDouble(Run::rank));
    return runs;
  }

  private List<Run> from(Edge edge, int parent) {
    List<Run> runs = known.get(edge);
    if (runs == null) {
      List<Run> later = below(edge.child, parent);
      Run first = new Run(ImmutableList.of(edge.child), bounded(edge.growth), bounded(edge.growth));
      int glued = 0;
      while (glued < later.size() && first.rank() >= later.get(glued).rank()) {
        first = first.then(later.get(glued++));
      }
      runs = concat(List.of(first), later.subList(glued, later.size()));
      known.put(edge, runs);
    }
    return runs;
  }

  private double rows(int member) {
    return space.leaves.get(member).rows;
  }

  /** Keeps ranks comparable where an estimator gives zero or infinity. */
  private static double bounded(double value) {
    return value > 1e-100 ? Math.min(value, 1e100) : 1e-100;
  }
}
