package dev.shardplan.optimizer.planner;

import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.optimizer.distribution.Planning;
import dev.shardplan.optimizer.rewrite.PricedRewrite;
import dev.shardplan.optimizer.rewrite.ShareRepeatedSubplans;
import dev.shardplan.optimizer.search.Trace;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Tries the priced rewrites around the dynamic program, one after the other. Each gives a variant
 * of the best query so far, which is planned in full and kept only if it is cheaper.
 */
final class VariantSearch {
  /** Of the repeated subplans, so many of the largest are tried as temps. */
  private static final int MOST_SHARING_TRIALS = 4;

  private static final String SHARING = "share repeated subplans";

  private final Planning planning;
  private final OperatorPlanner operators;
  private final Set<Column> outputs;
  private final List<Attempt> attempts = new ArrayList<>();
  private Attempt best;

  /** Plans a query, which has this name in a trace, and its variants. */
  VariantSearch(String name, Survey query, Set<Column> outputs, Planning planning) {
    this.planning = planning;
    this.operators = new OperatorPlanner(planning, query);
    this.outputs = outputs;
    this.best = Attempt.of(query, outputs, operators, planning);
    attempts.add(best);
    planning.progress().add(new Trace.Variant(name, best.cost(), true));
    if (planning.settings().triesPricedRewrites() && !planning.settings().keepsWrittenOrder()) {
      tryRewrites();
    }
  }

  Attempt best() {
    return best;
  }

  List<Attempt> attempts() {
    return attempts;
  }

  private void tryRewrites() {
    for (PricedRewrite rewrite : PricedRewrite.values()) {
      if (planning.progress().mustStop()) {
        return;
      }
      LogicalNode variant = rewrite.apply(best.query().root(), operators);
      if (variant != best.query().root()) {
        consider(rewrite.toString(), variant);
        // A new grouping may pay only because the query already computes the same one.
        if (rewrite.addsGrouping()) {
          LogicalNode reusing = PricedRewrite.REUSE_AGGREGATE.apply(variant, operators);
          if (reusing == variant) {
            trySharing(rewrite + ", " + SHARING, variant, 1);
          } else {
            consider(rewrite + ", " + PricedRewrite.REUSE_AGGREGATE, reusing);
          }
        }
      }
    }
    trySharing(SHARING, best.query().root(), MOST_SHARING_TRIALS);
  }

  private void trySharing(String name, LogicalNode root, int trials) {
    if (!planning.engine().temps() || best.query().reads().size() < 2) {
      return;
    }
    for (ShareRepeatedSubplans.Repeat repeat :
        Iterables.limit(ShareRepeatedSubplans.find(root), trials)) {
      LogicalNode shared = repeat.sharedIn(root, operators);
      if (shared != root && consider(name, shared)) {
        root = shared;
      }
    }
  }

  @CanIgnoreReturnValue
  private boolean consider(String name, LogicalNode variant) {
    if (planning.progress().mustStop()) {
      return false;
    }
    Attempt attempt;
    try {
      attempt =
          Attempt.of(
              best.query().ofVariant(variant, planning.topology()), outputs, operators, planning);
    } catch (InvalidQueryException unplannable) {
      // The query itself has a plan, so only this form of it is beyond the hints or the engine.
      return false;
    }
    attempts.add(attempt);
    boolean isCheaper = attempt.cost() < best.cost();
    planning.progress().add(new Trace.Variant(name, attempt.cost(), isCheaper));
    if (isCheaper) {
      best = attempt;
    }
    return isCheaper;
  }
}
