package dev.shardplan.optimizer.join;

import java.util.Arrays;

/**
 * A lower bound on the pairs of sets that the exact search of a graph visits, from a tree and a
 * clique around its busiest member. It spares most graphs that are far too large the full count.
 */
final class PairCount {
  private PairCount() {}

  static double of(JoinGraph graph) {
    int hub = 0;
    for (int member = 1; member < graph.size(); member++) {
      hub =
          Long.bitCount(graph.adjacentTo(1L << member)) > Long.bitCount(graph.adjacentTo(1L << hub))
              ? member
              : hub;
    }
    return Math.max(ofATree(graph, hub), ofAClique(graph, hub));
  }

  private static double ofAClique(JoinGraph graph, int hub) {
    int size = 1;
    for (long common = graph.adjacentTo(1L << hub);
        common != 0;
        common &= graph.adjacentTo(Long.lowestOneBit(common))) {
      size++;
    }
    return (Math.pow(3, size) + 1) / 2 - Math.pow(2, size);
  }

  private static double ofATree(JoinGraph graph, int hub) {
    int[] queue = new int[graph.size()];
    int[] parents = new int[graph.size()];
    int reached = 1;
    queue[0] = hub;
    long seen = 1L << hub;
    for (int next = 0; next < reached; next++) {
      for (long rest = graph.adjacentTo(1L << queue[next]) & ~seen; rest != 0; rest &= rest - 1) {
        seen |= Long.lowestOneBit(rest);
        parents[reached] = next;
        queue[reached++] = Long.numberOfTrailingZeros(rest);
      }
    }
    // For each member, the sets whose top it is, and their edges: each edge splits its set once.
    double[] sets = new double[reached];
    double[] edges = new double[reached];
    Arrays.fill(sets, 1);
    for (int child = reached - 1; child > 0; child--) {
      int parent = parents[child];
      edges[parent] =
          edges[parent] * (1 + sets[child]) + sets[parent] * (edges[child] + sets[child]);
      sets[parent] *= 1 + sets[child];
    }
    return Arrays.stream(edges).sum();
  }
}
