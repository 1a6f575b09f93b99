package dev.shardplan.optimizer.planner;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import dev.shardplan.optimizer.physical.Alternatives;
import dev.shardplan.optimizer.physical.Candidate;
import dev.shardplan.optimizer.physical.Fragmenter;
import dev.shardplan.optimizer.physical.FullJoinKeys;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Supplier;

/**
 * The plans that come after the winner, cheapest first (Lawler, 1972).
 *
 * <p>Every plan of the search is one of its winners with some operators replaced by {@link
 * Alternatives}, and costs as much more as they do. Taking replacements only from the top down,
 * each no earlier in the tree than the one before, reaches every plan by one path along which costs
 * rise. So a queue of single replacements gives the plans in order, and only those that leave it
 * are ever built.
 */
final class TopKPlans {
  /**
   * Most plans that leave the queue are new. This bounds the work where many are not, or do not
   * fit.
   */
  private static final int MOST_TRIES_FOR_ONE = 50;

  private static final double ROUNDING = 1 - 1e-12;

  /** A plan that will be shown. */
  record Finalist(PlannedVariant variant, Fragmenter fragments) {}

  /** A plan to be, in which only operators from a position on may be replaced further. */
  private record Entry(
      double cost, int order, PlannedVariant variant, Supplier<Candidate> plan, int position) {}

  private final Alternatives alternatives;
  private final PlannedVariant best;
  private final boolean mustFit;
  private final PriorityQueue<Entry> queue =
      new PriorityQueue<>(Comparator.comparingDouble(Entry::cost).thenComparingInt(Entry::order));
  private int entries;

  /** The cost of the last plan that left the queue. */
  private double reached;

  TopKPlans(Alternatives alternatives, PlannedVariant best, boolean mustFit) {
    this.alternatives = alternatives;
    this.best = best;
    this.mustFit = mustFit;
  }

  /**
   * The alternatives at hand show how dear the last runner-up can be. Cheaper ones are then sought.
   */
  List<Finalist> among(List<PlannedVariant> variants) {
    List<Finalist> found = fromKnownAlternatives(variants);
    double cheapest =
        variants.stream().mapToDouble(each -> each.reduced().costWithTemps()).min().orElseThrow();
    boolean hasRunOut = found.size() < alternatives.wanted() - 1 && queue.isEmpty();
    if (!alternatives.widenBy(hasRunOut ? Double.POSITIVE_INFINITY : reached - cheapest)) {
      return found;
    }
    List<Finalist> again = fromKnownAlternatives(variants);
    // A deadline may have cut the second round short.
    return again.size() < found.size() ? found : again;
  }

  private List<Finalist> fromKnownAlternatives(List<PlannedVariant> variants) {
    queue.clear();
    for (PlannedVariant variant : variants) {
      for (Candidate start :
          ImmutableSet.copyOf(concat(List.of(variant.reduced()), variant.searched()))) {
        queue.add(new Entry(start.costWithTemps(), entries++, variant, () -> start, 0));
      }
    }
    PlanShapes shapes = new PlanShapes();
    shapes.add(best.reduced());
    double least = best.cost() * ROUNDING;
    List<Finalist> found = new ArrayList<>();
    int wanted = alternatives.wanted() - 1;
    for (long tries = (long) wanted * MOST_TRIES_FOR_ONE;
        tries > 0
            && found.size() < wanted
            && !queue.isEmpty()
            && !best.planning().progress().mustStop();
        tries--) {
      Entry next = queue.remove();
      reached = next.cost;
      Candidate plan = next.plan.get();
      if (Double.isFinite(next.cost) && shapes.add(plan)) {
        Fragmenter fragments = new Fragmenter(next.variant.finish(plan, least));
        if (fragments.estimate().seconds() >= least && (!mustFit || fragments.fitsInMemory())) {
          found.add(new Finalist(next.variant, fragments));
        }
      }
      if (found.size() < wanted) {
        addReplacements(plan, next);
      }
    }
    found.sort(Comparator.comparingDouble(finalist -> finalist.fragments.estimate().seconds()));
    return found;
  }

  private void addReplacements(Candidate plan, Entry entry) {
    List<Candidate> topDown = Lists.reverse(plan.nodes());
    for (int position = entry.position; position < topDown.size(); position++) {
      Candidate replaced = topDown.get(position);
      // An operator's only input comes right after it.
      Candidate reader = topDown.get(Math.max(0, position - 1));
      for (Alternatives.Alternative alternative :
          keepIf(
              alternatives.of(replaced),
              other ->
                  !reader.inputs().contains(replaced)
                      || FullJoinKeys.allow(reader, other.plan()))) {
        queue.add(
            new Entry(
                entry.cost + alternative.extraCost(),
                entries++,
                entry.variant,
                () ->
                    plan.rewrite(
                        (node, rebuilt) -> node == replaced ? alternative.plan().get() : rebuilt),
                position));
      }
    }
  }
}
