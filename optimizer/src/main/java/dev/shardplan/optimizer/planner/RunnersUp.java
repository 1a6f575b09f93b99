package dev.shardplan.optimizer.planner;

import static dev.shardplan.algebra.Immutables.concat;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import dev.shardplan.optimizer.distribution.Candidate;
import dev.shardplan.optimizer.distribution.Rivals;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Supplier;

/**
 * The plans that come after the winner, cheapest first (Lawler, 1972).
 *
 * <p>Every plan of the search is one of its winners with some operators replaced by {@link Rivals},
 * and costs as much more as they do. Taking replacements only from the top down, each no earlier in
 * the tree than the one before, reaches every plan by one path along which costs rise. So a queue
 * of single replacements gives the plans in order, and only those that leave it are ever built.
 */
final class RunnersUp {
  /**
   * Most plans that leave the queue are new. This bounds the work where many are not, or do not
   * fit.
   */
  private static final int MOST_TRIES_FOR_ONE = 50;

  private static final double ROUNDING = 1 - 1e-12;

  /** A plan that will be shown. */
  record Finalist(Attempt attempt, Fragmenter fragments) {}

  /** A plan to be, in which only operators from a position on may be replaced further. */
  private record Entry(
      double cost, int order, Attempt attempt, Supplier<Candidate> plan, int position) {}

  private final Rivals rivals;
  private final Attempt best;
  private final boolean mustFit;
  private final PriorityQueue<Entry> queue =
      new PriorityQueue<>(Comparator.comparingDouble(Entry::cost).thenComparingInt(Entry::order));
  private int entries;

  /** The cost of the last plan that left the queue. */
  private double reached;

  RunnersUp(Rivals rivals, Attempt best, boolean mustFit) {
    this.rivals = rivals;
    this.best = best;
    this.mustFit = mustFit;
  }

  /** The rivals at hand show how dear the last runner-up can be. Cheaper ones are then sought. */
  List<Finalist> among(List<Attempt> attempts) {
    List<Finalist> found = fromKnownRivals(attempts);
    double cheapest =
        attempts.stream().mapToDouble(each -> each.reduced().costWithTemps()).min().orElseThrow();
    boolean hasRunOut = found.size() < rivals.wanted() - 1 && queue.isEmpty();
    if (!rivals.widenBy(hasRunOut ? Double.POSITIVE_INFINITY : reached - cheapest)) {
      return found;
    }
    List<Finalist> again = fromKnownRivals(attempts);
    // A deadline may have cut the second round short.
    return again.size() < found.size() ? found : again;
  }

  private List<Finalist> fromKnownRivals(List<Attempt> attempts) {
    queue.clear();
    for (Attempt attempt : attempts) {
      for (Candidate start :
          ImmutableSet.copyOf(concat(List.of(attempt.reduced()), attempt.searched()))) {
        queue.add(new Entry(start.costWithTemps(), entries++, attempt, () -> start, 0));
      }
    }
    PlanShapes shapes = new PlanShapes();
    shapes.add(best.reduced());
    double least = best.cost() * ROUNDING;
    List<Finalist> found = new ArrayList<>();
    int wanted = rivals.wanted() - 1;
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
        Fragmenter fragments = new Fragmenter(next.attempt.finish(plan, least));
        if (fragments.estimate().seconds() >= least && (!mustFit || fragments.fitsInMemory())) {
          found.add(new Finalist(next.attempt, fragments));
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
      for (Rivals.Rival rival : rivals.of(replaced)) {
        queue.add(
            new Entry(
                entry.cost + rival.extraCost(),
                entries++,
                entry.attempt,
                () ->
                    plan.rewrite(
                        (node, rebuilt) -> node == replaced ? rival.plan().get() : rebuilt),
                position));
      }
    }
  }
}
