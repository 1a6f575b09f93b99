package dev.shardplan.optimizer.join;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.optimizer.context.Progress;
import org.jspecify.annotations.Nullable;

/**
 * Greedy operator ordering: joins, again and again, the two parts whose join gives the fewest rows.
 *
 * <p>The tree is searched again piece by piece as it grows. A part keeps the sequence of the pieces
 * that it was made of; once two would have too many together, the longer sequence goes through
 * {@link LinearizedDp} and counts as one piece from then on.
 */
final class GreedyOperatorOrdering {
  private static final double NEVER = Double.POSITIVE_INFINITY;

  private record Part(SubJoin whole, ImmutableList<SubJoin> pieces) {}

  private final SearchSpace space;
  private final Memo memo;
  private final int mostPieces;
  private final Progress progress;
  private final @Nullable Part[] parts;

  /** The rows of each pair's join, under the higher position; infinite if there is no such join. */
  private final double[][] rows;

  private GreedyOperatorOrdering(SearchSpace space, Memo memo, int mostPieces, Progress progress) {
    this.space = space;
    this.memo = memo;
    this.mostPieces = mostPieces;
    this.progress = progress;
    this.parts =
        mapAll(space.leaves, leaf -> new Part(leaf, ImmutableList.of(leaf))).toArray(new Part[0]);
    this.rows = new double[parts.length][parts.length];
  }

  /** Adds a plan of the whole block to the memo, unless estimates or prices forbid every way on. */
  static void search(SearchSpace space, Memo memo, int mostPieces, Progress progress) {
    new GreedyOperatorOrdering(space, memo, mostPieces, progress).search();
  }

  private void search() {
    for (int high = 0; high < parts.length; high++) {
      for (int low = 0; low < high; low++) {
        estimate(high, low);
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
      if (rows[high][low] == NEVER) {
        return;
      }
      joins += join(high, low) ? 1 : 0;
    }
    searchAgain(requireNonNull(parts[0]));
  }

  private boolean join(int high, int low) {
    Part one = requireNonNull(parts[low]);
    Part other = requireNonNull(parts[high]);
    while (one.pieces.size() + other.pieces.size() > mostPieces) {
      if (one.pieces.size() >= other.pieces.size()) {
        one = searchAgain(one);
      } else {
        other = searchAgain(other);
      }
    }
    memo.join(one.whole, other.whole);
    SubJoin joined = memo.get(one.whole.members | other.whole.members);
    if (joined == null) {
      rows[high][low] = NEVER;
      return false;
    }
    parts[low] =
        new Part(
            joined,
            one.pieces.size() >= other.pieces.size()
                ? concat(one.pieces, other.pieces)
                : concat(other.pieces, one.pieces));
    parts[high] = null;
    for (int i = 0; i < parts.length; i++) {
      estimate(high, i);
      estimate(low, i);
    }
    return true;
  }

  @CanIgnoreReturnValue
  private Part searchAgain(Part part) {
    if (part.pieces.size() > 2) {
      LinearizedDp.search(part.pieces, space.graph, memo, progress);
    }
    return new Part(part.whole, ImmutableList.of(part.whole));
  }

  private void estimate(int i, int j) {
    Part one = parts[i];
    Part other = parts[j];
    rows[Math.max(i, j)][Math.min(i, j)] =
        i != j
                && one != null
                && other != null
                && space.graph.canJoin(one.whole.members, other.whole.members)
            ? space.estimates.rows(one.whole.members | other.whole.members)
            : NEVER;
  }
}
