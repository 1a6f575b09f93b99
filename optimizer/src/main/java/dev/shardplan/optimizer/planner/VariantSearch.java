package dev.shardplan.optimizer.planner;

import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.optimizer.distribution.Candidate;
import dev.shardplan.optimizer.distribution.Planning;
import dev.shardplan.optimizer.rewrite.PricedRewrite;
import dev.shardplan.optimizer.rewrite.ShareRepeatedSubplans;
import java.util.Set;

/**
 * Tries the priced rewrites around the dynamic program, one after the other. Each gives a variant
 * of the best query so far, which is planned in full and kept only if it is cheaper.
 */
final class VariantSearch {
  /** Of the repeated subplans, so many of the largest are tried as temps. */
  private static final int MOST_SHARING_TRIALS = 4;

  /** A form of the query, and its cheapest plan. */
  private record Attempt(Survey query, Candidate winner, double cost) {}

  private final Planning planning;
  private final OperatorPlanner operators;
  private final Set<Column> outputs;
  private final boolean triesPricedRewrites;
  private Attempt best;

  private VariantSearch(
      Survey query, Set<Column> outputs, Planning planning, boolean triesPricedRewrites) {
    this.planning = planning;
    this.operators = new OperatorPlanner(planning, query);
    this.outputs = outputs;
    this.triesPricedRewrites = triesPricedRewrites;
    this.best = attempt(query);
  }

  static Candidate cheapest(
      Survey query, Set<Column> outputs, Planning planning, boolean triesPricedRewrites) {
    VariantSearch search = new VariantSearch(query, outputs, planning, triesPricedRewrites);
    if (triesPricedRewrites) {
      search.tryRewrites();
    }
    return search.best.winner;
  }

  private void tryRewrites() {
    for (PricedRewrite rewrite : PricedRewrite.values()) {
      LogicalNode variant = rewrite.apply(best.query.root(), operators);
      if (variant != best.query.root()) {
        consider(variant);
        // A new grouping may pay only because the query already computes the same one.
        if (rewrite.addsGrouping()) {
          LogicalNode reusing = PricedRewrite.REUSE_AGGREGATE.apply(variant, operators);
          if (reusing == variant) {
            trySharing(variant, 1);
          } else {
            consider(reusing);
          }
        }
      }
    }
    trySharing(best.query.root(), MOST_SHARING_TRIALS);
  }

  private void trySharing(LogicalNode root, int trials) {
    if (!planning.engine().temps() || best.query.reads().size() < 2) {
      return;
    }
    for (ShareRepeatedSubplans.Repeat repeat :
        Iterables.limit(ShareRepeatedSubplans.find(root), trials)) {
      LogicalNode shared = repeat.sharedIn(root, operators);
      if (shared != root && consider(shared)) {
        root = shared;
      }
    }
  }

  @CanIgnoreReturnValue
  private boolean consider(LogicalNode variant) {
    Attempt attempt = attempt(Survey.of(variant, planning.topology()));
    boolean isCheaper = attempt.cost < best.cost;
    if (isCheaper) {
      best = attempt;
    }
    return isCheaper;
  }

  private Attempt attempt(Survey query) {
    Candidate winner = operators.planResult(query, outputs);
    if (triesPricedRewrites) {
      winner = Reductions.apply(winner, planning, operators::originOf);
    }
    winner = Pushdown.apply(winner, planning, query.reads().values());
    return new Attempt(query, winner, winner.costWithTemps());
  }
}
