package dev.shardplan.optimizer.join;

import dev.shardplan.optimizer.context.Progress;
import java.util.IdentityHashMap;
import java.util.Map;

/**
 * The exact search, without the sets that cannot be part of the best plan.
 *
 * <p>A plan's <em>prospect</em> is its cost and the {@link LowerBound}. A pass joins a set further
 * only if it has a new plan whose prospect is within a limit, and so finds the best plan of the
 * whole block if that is within the limit. The limit starts just above the least that any plan can
 * cost, and rises until then, which is A* taken a band at a time. A greedy plan's cost would not do
 * as the limit: most sets have a prospect within a thousandth of the best.
 *
 * <p>The block's reader may want the rows elsewhere than the cheapest plan leaves them. So the
 * limit rises on, until each distribution has its own best plan or is reached more cheaply by a
 * send.
 */
final class BestFirstSearch {
  private static final double NEVER = Double.POSITIVE_INFINITY;
  private static final double FIRST_MARGIN = 1e-6;

  /** Less makes more passes, and more lets the last one take in more sets than it needs. */
  private static final double GROWTH = 2;

  /** A plan and its bound add up the same terms in different orders. */
  private static final double ROUNDING = 1 + 1e-13;

  private final SearchSpace space;
  private final Memo memo;
  private final Progress progress;
  private final LowerBound rest;
  private double limit;

  /** See {@link #limitThatSettles}. */
  private double enough = NEVER;

  /** The best prospect among the plans that the last pass left waiting. */
  private double waiting;

  BestFirstSearch(SearchSpace space, Memo memo, Progress progress) {
    this.space = space;
    this.memo = memo;
    this.progress = progress;
    this.rest = new LowerBound(space);
  }

  /** Says whether the search ran to its end. */
  boolean search() {
    double least = rest.ofWholeBlock();
    double next = least * (1 + FIRST_MARGIN);
    do {
      if (progress.mustStop() || !searchUpTo(Math.min(next, enough))) {
        return false;
      }
      SubJoin whole = memo.get(space.block.all());
      enough = whole == null ? NEVER : limitThatSettles(whole);
      next = least + GROWTH * (waiting - least);
    } while (waitsWithin(enough));
    return true;
  }

  /**
   * Adds the plans that cost up to so much more than the winners. Says whether any were missing.
   */
  boolean widenBy(double extraCost) {
    return waitsWithin(enough + extraCost) && searchUpTo(enough + extraCost);
  }

  private boolean waitsWithin(double cost) {
    return waiting < NEVER && waiting <= cost * ROUNDING;
  }

  private boolean searchUpTo(double higherLimit) {
    limit = higherLimit;
    waiting = NEVER;
    return DpHyp.search(space.graph, memo, this::isDue, progress);
  }

  /**
   * Whether one of the set's new plans has a prospect within the limit. They are then new no more.
   */
  private boolean isDue(SubJoin set) {
    if (Double.isNaN(set.prospect)) {
      set.prospect = prospectOfNewPlans(set);
    }
    if (set.prospect == NEVER || set.prospect > limit * ROUNDING) {
      waiting = Math.min(waiting, set.prospect);
      return false;
    }
    for (int i = 0; i < set.size; i++) {
      set.entries[i].isNew = false;
    }
    set.prospect = NEVER;
    return true;
  }

  private double prospectOfNewPlans(SubJoin set) {
    if (rest.mayGoUnread(set)) {
      return set.entries[0].isNew ? 0 : NEVER;
    }
    double least = NEVER;
    for (int i = 0; i < set.size; i++) {
      MemoEntry entry = set.entries[i];
      if (entry.isNew) {
        least = Math.min(least, entry.cost + rest.sendApart(set, entry.distribution));
      }
    }
    return least + rest.of(set);
  }

  /** The limit above which no plan of the whole block is of use, given those that it has. */
  private double limitThatSettles(SubJoin whole) {
    double highest = 0;
    // Rows on a key are as good as the same rows on none.
    Map<MemoDistribution, Double> divided = new IdentityHashMap<>();
    for (MemoDistribution target : space.targets()) {
      // Only a join sends rows to a table's own shards.
      double cost =
          (target.isReachable ? whole.costAt(target, space.model) : whole.toBeat(target))
              + rest.of(whole, target);
      if (!target.isSingle && !target.isReplicated) {
        divided.merge(target.unkeyed(), cost, Math::min);
      }
      if (target.partitioning.isKeyed() ? space.keys.isAnyNeededAbove() : target.isReachable) {
        highest = Math.max(highest, cost);
      }
    }
    for (MemoEntry entry : whole.entries()) {
      divided.computeIfPresent(
          entry.distribution.unkeyed(),
          (distribution, cost) -> Math.min(cost, entry.cost + rest.of(whole, distribution)));
    }
    return divided.values().stream().reduce(highest, Math::max);
  }
}
