package dev.shardplan.optimizer.distribution;

import static dev.shardplan.algebra.Immutables.concat;

import com.google.common.collect.ImmutableList;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.rows.RowEstimator;
import dev.shardplan.optimizer.search.Hint;
import java.util.List;

/**
 * What the user has chosen for every query of an optimizer.
 *
 * @param budget the most pairs of sub-joins that the search of one block may visit
 */
public record Settings(
    RowEstimator estimator,
    CostModel model,
    int budget,
    boolean triesPricedRewrites,
    ImmutableList<Hint> hints) {
  public Settings withEstimator(RowEstimator other) {
    return new Settings(other, model, budget, triesPricedRewrites, hints);
  }

  public Settings withModel(CostModel other) {
    return new Settings(estimator, other, budget, triesPricedRewrites, hints);
  }

  public Settings withBudget(int other) {
    return new Settings(estimator, model, other, triesPricedRewrites, hints);
  }

  public Settings withoutPricedRewrites() {
    return new Settings(estimator, model, budget, false, hints);
  }

  public Settings withHint(Hint hint) {
    return new Settings(
        estimator, model, budget, triesPricedRewrites, concat(hints, List.of(hint)));
  }

  /** Whether the joins must stay as they are written, so that no rewrite may reshape them. */
  public boolean keepsWrittenOrder() {
    return hints.contains(Hint.writtenOrder());
  }
}
