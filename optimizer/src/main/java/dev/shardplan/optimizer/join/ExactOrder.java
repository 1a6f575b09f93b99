package dev.shardplan.optimizer.join;

/**
 * DPhyp (Moerkotte and Neumann, "Dynamic Programming Strikes Back", 2008): visits each pair of
 * disjoint connected sets that an edge links exactly once, and only after all pairs within either.
 *
 * <p>A set is grown from its first member by subsets of its neighbours. Neighbours that were passed
 * over are excluded from then on, so no set is reached twice. Each set that has a plan then seeks
 * its partners in the same way, among members after its first.
 */
final class ExactOrder {
  private final JoinGraph graph;
  private final Memo memo;

  private ExactOrder(JoinGraph graph, Memo memo) {
    this.graph = graph;
    this.memo = memo;
  }

  /** Whether the graph has at most so many connected sets. It stops counting there. */
  static boolean fits(JoinGraph graph, int budget) {
    if (graph.size() < Integer.SIZE - 1 && 1 << graph.size() <= budget) {
      return true;
    }
    long left = budget;
    for (int member = 0; member < graph.size() && left >= 0; member++) {
      long set = 1L << member;
      left = countDown(graph, set, graph.adjacentTo(set), upTo(set), left - 1);
    }
    return left >= 0;
  }

  private static long countDown(
      JoinGraph graph, long set, long adjacent, long excluded, long left) {
    long neighbours = graph.neighbours(set, adjacent, excluded);
    for (long more = next(0, neighbours); more != 0 && left >= 0; more = next(more, neighbours)) {
      left =
          countDown(
              graph,
              set | more,
              adjacent | graph.adjacentTo(more),
              excluded | neighbours,
              left - 1);
    }
    return left;
  }

  static void search(JoinGraph graph, Memo memo) {
    ExactOrder order = new ExactOrder(graph, memo);
    for (int member = graph.size() - 1; member >= 0; member--) {
      long set = 1L << member;
      long adjacent = graph.adjacentTo(set);
      order.findPartners(set, adjacent);
      order.grow(set, adjacent, upTo(set));
    }
  }

  private void grow(long set, long adjacent, long excluded) {
    long neighbours = graph.neighbours(set, adjacent, excluded);
    for (long more = next(0, neighbours); more != 0; more = next(more, neighbours)) {
      findPartners(set | more, adjacent | graph.adjacentTo(more));
    }
    for (long more = next(0, neighbours); more != 0; more = next(more, neighbours)) {
      grow(set | more, adjacent | graph.adjacentTo(more), excluded | neighbours);
    }
  }

  private void findPartners(long set, long adjacent) {
    SubJoin first = memo.get(set);
    if (first == null) {
      return;
    }
    long excluded = set | upTo(Long.lowestOneBit(set));
    long neighbours = graph.neighbours(set, adjacent, excluded);
    for (long rest = neighbours; rest != 0; rest &= ~Long.highestOneBit(rest)) {
      long partner = Long.highestOneBit(rest);
      tryPair(first, adjacent, partner);
      growPartner(first, adjacent, partner, graph.adjacentTo(partner), excluded | rest);
    }
  }

  private void growPartner(
      SubJoin first, long firstAdjacent, long partner, long adjacent, long excluded) {
    long neighbours = graph.neighbours(partner, adjacent, excluded);
    for (long more = next(0, neighbours); more != 0; more = next(more, neighbours)) {
      tryPair(first, firstAdjacent, partner | more);
      growPartner(
          first,
          firstAdjacent,
          partner | more,
          adjacent | graph.adjacentTo(more),
          excluded | neighbours);
    }
  }

  private void tryPair(SubJoin first, long firstAdjacent, long partner) {
    SubJoin second = memo.get(partner);
    if (second != null
        && ((firstAdjacent & partner) != 0 || graph.hasHyperedge(first.members, partner))) {
      memo.join(first, second);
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
