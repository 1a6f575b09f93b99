package dev.shardplan.optimizer.join;

import com.google.common.math.LongMath;
import dev.shardplan.cost.PriceFloor;
import dev.shardplan.optimizer.context.Progress;
import dev.shardplan.optimizer.physical.Alternatives;
import dev.shardplan.optimizer.search.Trace;
import java.util.function.Consumer;

/** Searches one block by the best method whose work, counted beforehand, fits the budget. */
final class AdaptiveSearch {
  /** In a search of fewer pairs, working out a bound takes longer than it saves. */
  private static final int PAIRS_WORTH_A_BOUND = 100;

  private AdaptiveSearch() {}

  /** The memo has a plan of the whole block, unless estimates, prices or hints forbid them all. */
  static Memo search(
      SearchSpace space, int budget, Progress progress, Consumer<Trace.JoinSearch> report) {

    if (space.graph.hasOneOrder()) {
      Memo memo = new Memo(space, 0);
      GreedyOperatorOrdering.search(space, memo, 2, progress);
      report.accept(memo.summary(Trace.Method.EXACT));
      return memo;
    }
    long steps = stepsAtMost(space.graph, budget, progress);
    Memo memo = new Memo(space, steps <= budget ? steps : 0);
    boolean isExact = steps <= budget && exact(space, memo, steps, progress);
    report.accept(
        memo.summary(isExact ? Trace.Method.EXACT : approximate(space, memo, budget, progress)));
    return memo;
  }

  private static long stepsAtMost(JoinGraph graph, int budget, Progress progress) {
    long ofAClique = LongMath.saturatedPow(3, graph.size()) / 2;
    return ofAClique <= budget ? ofAClique : DpHyp.steps(graph, budget, progress);
  }

  private static boolean exact(SearchSpace space, Memo memo, long steps, Progress progress) {
    if (steps < PAIRS_WORTH_A_BOUND
        || PairCount.of(space.graph) < PAIRS_WORTH_A_BOUND
        || space.model.floor().equals(PriceFloor.NONE)) {
      return DpHyp.search(space.graph, memo, set -> true, progress);
    }
    BestFirstSearch search = new BestFirstSearch(space, memo, progress);
    Alternatives alternatives = progress.alternatives();
    if (alternatives != null) {
      alternatives.addSearch(search::widenBy);
    }
    return search.search();
  }

  private static Trace.Method approximate(
      SearchSpace space, Memo memo, int budget, Progress progress) {
    int mostPieces = 2;
    while (mostPieces < space.graph.size() && LinearizedDp.pairs(mostPieces + 1L) <= budget) {
      mostPieces++;
    }
    GreedyOperatorOrdering.search(space, memo, mostPieces, progress);
    if (mostPieces < space.graph.size() || progress.mustStop()) {
      return Trace.Method.GREEDY;
    }
    LinearizedDp.search(Ikkbz.of(space), space.graph, memo, progress);
    return Trace.Method.LINEARIZED;
  }
}
