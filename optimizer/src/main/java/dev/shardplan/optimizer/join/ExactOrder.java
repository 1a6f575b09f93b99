package dev.shardplan.optimizer.join;

import dev.shardplan.optimizer.distribution.Progress;
import org.jspecify.annotations.Nullable;

/**
 * DPhyp (Moerkotte and Neumann, "Dynamic Programming Strikes Back", 2008): visits each pair of
 * disjoint connected sets that an edge links exactly once, and only after all pairs within either.
 *
 * <p>A set is grown from its first member by subsets of its neighbours. Neighbours that were passed
 * over are excluded from then on, so no set is reached twice. Each set that has a plan then seeks
 * its partners in the same way, among members after its first.
 */
final class ExactOrder {
  /** Whether to stop is asked once in so many steps, since it may read the clock. */
  private static final int STEPS_BETWEEN_CHECKS = 1 << 10;

  private final JoinGraph graph;
  private final Progress progress;

  /** Null while the steps are only counted. */
  private final @Nullable Memo memo;

  private long stepsLeft;

  private ExactOrder(JoinGraph graph, @Nullable Memo memo, long steps, Progress progress) {
    this.graph = graph;
    this.memo = memo;
    this.stepsLeft = steps;
    this.progress = progress;
  }

  /** The sets and pairs that the search would visit, or any number above the budget. */
  static long steps(JoinGraph graph, int budget, Progress progress) {
    if (LeastWork.of(graph) > budget) {
      return Long.MAX_VALUE;
    }
    return budget - new ExactOrder(graph, null, budget, progress).run();
  }

  /** Says whether the search ran to its end. */
  static boolean search(JoinGraph graph, Memo memo, Progress progress) {
    return new ExactOrder(graph, memo, Long.MAX_VALUE, progress).run() >= 0;
  }

  private long run() {
    for (int member = graph.size() - 1; member >= 0; member--) {
      long set = 1L << member;
      long adjacent = graph.adjacentTo(set);
      findPartners(set, adjacent);
      grow(set, adjacent, upTo(set));
    }
    return stepsLeft;
  }

  private boolean takeStep() {
    if (--stepsLeft % STEPS_BETWEEN_CHECKS == 0 && progress.mustStop()) {
      stepsLeft = -1;
    }
    return stepsLeft >= 0;
  }

  private void grow(long set, long adjacent, long excluded) {
    long neighbours = graph.neighbours(set, adjacent, excluded);
    for (long more = next(0, neighbours); more != 0 && takeStep(); more = next(more, neighbours)) {
      findPartners(set | more, adjacent | graph.adjacentTo(more));
    }
    for (long more = next(0, neighbours);
        more != 0 && stepsLeft >= 0;
        more = next(more, neighbours)) {
      grow(set | more, adjacent | graph.adjacentTo(more), excluded | neighbours);
    }
  }

  private void findPartners(long set, long adjacent) {
    SubJoin first = memo == null ? null : memo.get(set);
    if (memo != null && first == null) {
      return;
    }
    long excluded = set | upTo(Long.lowestOneBit(set));
    long neighbours = graph.neighbours(set, adjacent, excluded);
    for (long rest = neighbours; rest != 0 && takeStep(); rest &= ~Long.highestOneBit(rest)) {
      long partner = Long.highestOneBit(rest);
      tryPair(first, adjacent, partner);
      growPartner(first, adjacent, partner, graph.adjacentTo(partner), excluded | rest);
    }
  }

  private void growPartner(
      @Nullable SubJoin first, long firstAdjacent, long partner, long adjacent, long excluded) {
    long neighbours = graph.neighbours(partner, adjacent, excluded);
    for (long more = next(0, neighbours); more != 0 && takeStep(); more = next(more, neighbours)) {
      tryPair(first, firstAdjacent, partner | more);
      growPartner(
          first,
          firstAdjacent,
          partner | more,
          adjacent | graph.adjacentTo(more),
          excluded | neighbours);
    }
  }

  private void tryPair(@Nullable SubJoin first, long firstAdjacent, long partner) {
    if (memo != null && first != null) {
      SubJoin second = memo.get(partner);
      if (second != null
          && ((firstAdjacent & partner) != 0 || graph.hasHyperedge(first.members, partner))) {
        memo.join(first, second);
      }
    }
  }

  /** The member and all before it. */
  private static long upTo(long member) {
    return member | (member - 1);
  }

  /** The subset after this one, in rising order; 0 after the last. */
  private static long next(long subset, long of) {
    return (subset - of) & of;
  }
}
