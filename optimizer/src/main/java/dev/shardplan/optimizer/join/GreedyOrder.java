package dev.shardplan.optimizer.join;

import org.jspecify.annotations.Nullable;

/**
 * Greedy operator ordering: joins, again and again, the two parts whose join gives the fewest rows.
 * The order is greedy, but the data movement within it is still the best possible.
 */
final class GreedyOrder {
  private GreedyOrder() {}

  /** The whole block, or null if the estimator or the cost model forbids every way on. */
  static @Nullable SubJoin search(SearchSpace space, Memo memo) {
    @Nullable SubJoin[] parts = space.leaves.toArray(new SubJoin[0]);
    // The rows of each pair's join, under the higher position; infinite where they cannot be
    // joined.
    double[][] rows = new double[parts.length][parts.length];
    for (int i = 0; i < parts.length; i++) {
      for (int j = 0; j < i; j++) {
        rows[i][j] = rows(space, parts[i], parts[j]);
      }
    }
    for (int joins = 1; joins < parts.length; ) {
      int high = 1;
      int low = 0;
      for (int i = 0; i < parts.length; i++) {
        for (int j = 0; j < i; j++) {
          if (rows[i][j] < rows[high][low]) {
            high = i;
            low = j;
          }
        }
      }
      SubJoin first = parts[low];
      SubJoin second = parts[high];
      if (first == null || second == null || rows[high][low] == Double.POSITIVE_INFINITY) {
        return null;
      }
      memo.join(first, second);
      SubJoin joined = memo.get(first.members | second.members);
      rows[high][low] = Double.POSITIVE_INFINITY;
      if (joined != null) {
        joins++;
        parts[low] = joined;
        parts[high] = null;
        for (int other = 0; other < parts.length; other++) {
          rows[Math.max(high, other)][Math.min(high, other)] = Double.POSITIVE_INFINITY;
          if (other != low) {
            rows[Math.max(low, other)][Math.min(low, other)] = rows(space, joined, parts[other]);
          }
        }
      }
    }
    return parts[0];
  }

  private static double rows(SearchSpace space, @Nullable SubJoin one, @Nullable SubJoin other) {
    return one != null && other != null && space.graph.canJoin(one.members, other.members)
        ? space.estimates.rows(one.members | other.members)
        : Double.POSITIVE_INFINITY;
  }
}
