package dev.shardplan.optimizer.join;

import dev.shardplan.optimizer.context.Progress;
import java.util.Arrays;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * DPhyp (Moerkotte and Neumann, "Dynamic Programming Strikes Back", 2008): visits each pair of
 * disjoint connected sets that an edge links exactly once, and only after all pairs within either.
 *
 * <p>A set is grown from its first member by subsets of its neighbours. Neighbours that were passed
 * over are excluded from then on, so no set is reached twice. Each set then seeks its partners in
 * the same way, among members after its first.
 *
 * <p>That is how the steps are counted. A search takes its sets from the memo instead, and may make
 * several passes, each for the sets that are <em>due</em>. It then joins only the pairs of which
 * one set is due and the other is or was, and seeks partners in a list of those where that is
 * shorter.
 */
final class DpHyp {
  /** Whether to stop is asked once in so many steps, since it may read the clock. */
  private static final int STEPS_BETWEEN_CHECKS = 1 << 10;

  private final JoinGraph graph;
  private final Progress progress;

  /** Null while the steps are only counted. */
  private final @Nullable Memo memo;

  private long stepsLeft;

  /** The sets that this pass has come to which are due, and those which are or were. */
  private final Sets due = new Sets();

  private final Sets everDue = new Sets();

  private static final class Sets {
    long[] members = new long[16];
    int size;

    void add(long set) {
      if (size == members.length) {
        members = Arrays.copyOf(members, 2 * size);
      }
      members[size++] = set;
    }
  }

  private DpHyp(JoinGraph graph, @Nullable Memo memo, long steps, Progress progress) {
    this.graph = graph;
    this.memo = memo;
    this.stepsLeft = steps;
    this.progress = progress;
  }

  /** The sets and pairs that the search would visit, or any number above the budget. */
  static long steps(JoinGraph graph, int budget, Progress progress) {
    if (PairCount.of(graph) > budget) {
      return Long.MAX_VALUE;
    }
    DpHyp count = new DpHyp(graph, null, budget, progress);
    for (int member = graph.size() - 1; member >= 0; member--) {
      long set = 1L << member;
      long adjacent = graph.adjacentTo(set);
      count.findPartners(null, set, adjacent);
      count.grow(set, adjacent, upTo(set));
    }
    return budget - count.stepsLeft;
  }

  /** Makes one pass, which asks of each set whether it is due. Says whether it ran to its end. */
  static boolean search(JoinGraph graph, Memo memo, Predicate<SubJoin> isDue, Progress progress) {
    DpHyp pass = new DpHyp(graph, memo, Long.MAX_VALUE, progress);
    for (int member = graph.size() - 1; member >= 0; member--) {
      int laterDue = pass.due.size;
      int laterEverDue = pass.everDue.size;
      // Joins give larger sets with the same first member, so each is finished when its turn comes.
      for (int size = 1; size <= graph.size() - member; size++) {
        for (SubJoin set = memo.planned(member, size); set != null; set = set.nextPlanned) {
          if (isDue.test(set)) {
            set.lastPass = pass;
            pass.due.add(set.members);
            pass.visit(set, pass.everDue, laterEverDue);
          } else if (set.lastPass != null) {
            pass.visit(set, pass.due, laterDue);
          }
        }
      }
    }
    return pass.stepsLeft >= 0;
  }

  /** The set's partners are among the first so many of the list. */
  private void visit(SubJoin set, Sets partners, int count) {
    everDue.add(set.members);
    long adjacent = graph.adjacentTo(set.members);
    int free = graph.size() - Long.bitCount(set.members | upTo(Long.lowestOneBit(set.members)));
    if (free < Integer.SIZE && count > 1L << free) {
      findPartners(set, set.members, adjacent);
      return;
    }
    long[] listed = partners.members;
    for (int i = 0; i < count && stepsLeft >= 0; i++) {
      if ((listed[i] & set.members) == 0 && takeStep()) {
        tryPair(set, adjacent, listed[i]);
      }
    }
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
      findPartners(null, set | more, adjacent | graph.adjacentTo(more));
    }
    for (long more = next(0, neighbours);
        more != 0 && stepsLeft >= 0;
        more = next(more, neighbours)) {
      grow(set | more, adjacent | graph.adjacentTo(more), excluded | neighbours);
    }
  }

  private void findPartners(@Nullable SubJoin first, long set, long adjacent) {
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
    if (memo != null
        && first != null
        && ((firstAdjacent & partner) != 0 || graph.hasHyperedge(first.members, partner))) {
      SubJoin second = memo.get(partner);
      if (second != null
          && (first.lastPass == this ? second.lastPass != null : second.lastPass == this)) {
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
