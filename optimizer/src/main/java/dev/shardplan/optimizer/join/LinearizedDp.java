package dev.shardplan.optimizer.join;

import dev.shardplan.optimizer.context.Progress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Linearized dynamic programming (Neumann and Radke, "Adaptive Optimization of Very Large Join
 * Queries", 2018): the best of all trees, bushy ones too, that join only neighbours in a sequence.
 * It visits at most as many pairs as the exact search of a chain, whatever the graph.
 */
final class LinearizedDp {
  private LinearizedDp() {}

  /** The pairs that a sequence of this length has. */
  static long pairs(long length) {
    return (length * length * length - length) / 6;
  }

  /** Adds the plans to the memo. The parts are disjoint sub-joins that have a plan. */
  static void search(List<SubJoin> parts, JoinGraph graph, Memo memo, Progress progress) {
    int size = parts.size();
    // By the first and the last part of each interval.
    @Nullable SubJoin[][] joined = new SubJoin[size][size];
    long[][] adjacent = new long[size][size];
    for (int last = 0; last < size && !progress.mustStop(); last++) {
      long members = parts.get(last).members;
      joined[last][last] = parts.get(last);
      adjacent[last][last] = graph.adjacentTo(members);
      for (int first = last - 1; first >= 0; first--) {
        members |= parts.get(first).members;
        adjacent[first][last] = adjacent[first][last - 1] | adjacent[last][last];
        for (int split = first; split < last; split++) {
          SubJoin one = joined[first][split];
          SubJoin other = joined[split + 1][last];
          if (one != null
              && other != null
              && ((adjacent[first][split] & other.members) != 0
                  || graph.hasHyperedge(one.members, other.members))) {
            memo.join(one, other);
          }
        }
        joined[first][last] = memo.get(members);
      }
    }
  }
}
