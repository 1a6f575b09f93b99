package dev.shardplan.optimizer.context;

import static dev.shardplan.algebra.internal.Immutables.concat;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.rows.RowEstimator;
import dev.shardplan.optimizer.rule.Rule;
import dev.shardplan.optimizer.search.AccessMethod;
import dev.shardplan.optimizer.search.Hint;
import java.util.List;

/**
 * What the user has chosen for every query of an optimizer.
 *
 * @param budget the most pairs of sub-joins that the search of one block may visit
 * @param rules the user's own, of both kinds
 * @param untried the names of priced rules that are not tried
 */
public record Settings(
    RowEstimator estimator,
    CostModel model,
    int budget,
    boolean triesPricedRewrites,
    ImmutableList<Hint> hints,
    ImmutableList<Rule> rules,
    ImmutableSet<String> untried,
    ImmutableList<AccessMethod> accessMethods) {
  public Settings withEstimator(RowEstimator other) {
    return new Settings(
        other, model, budget, triesPricedRewrites, hints, rules, untried, accessMethods);
  }

  public Settings withModel(CostModel other) {
    return new Settings(
        estimator, other, budget, triesPricedRewrites, hints, rules, untried, accessMethods);
  }

  public Settings withBudget(int other) {
    return new Settings(
        estimator, model, other, triesPricedRewrites, hints, rules, untried, accessMethods);
  }

  public Settings withoutPricedRewrites() {
    return new Settings(estimator, model, budget, false, hints, rules, untried, accessMethods);
  }

  public Settings withoutRule(String name) {
    return new Settings(
        estimator,
        model,
        budget,
        triesPricedRewrites,
        hints,
        rules,
        ImmutableSet.<String>builder().addAll(untried).add(name).build(),
        accessMethods);
  }

  public Settings withHint(Hint hint) {
    return new Settings(
        estimator,
        model,
        budget,
        triesPricedRewrites,
        concat(hints, List.of(hint)),
        rules,
        untried,
        accessMethods);
  }

  public Settings withRule(Rule rule) {
    return new Settings(
        estimator,
        model,
        budget,
        triesPricedRewrites,
        hints,
        concat(rules, List.of(rule)),
        untried,
        accessMethods);
  }

  public Settings withAccessMethod(AccessMethod method) {
    return new Settings(
        estimator,
        model,
        budget,
        triesPricedRewrites,
        hints,
        rules,
        untried,
        concat(List.of(method), accessMethods));
  }

  /** Whether the joins must stay as they are written, so that no rewrite may reshape them. */
  public boolean keepsWrittenOrder() {
    return hints.contains(Hint.writtenOrder());
  }
}
