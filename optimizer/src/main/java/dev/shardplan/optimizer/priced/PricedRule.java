package dev.shardplan.optimizer.priced;

import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.cluster.Engine;
import dev.shardplan.optimizer.rule.Rule;
import dev.shardplan.optimizer.rule.RuleContext;
import org.jspecify.annotations.Nullable;

/**
 * One of our priced rules, with when it is tried and what is done with its variant.
 *
 * @param extra what the engine needs to run the variant
 * @param restates whether it reads a subplan more than once or leaves filters to push, so that its
 *     variant is normalized again
 */
record PricedRule(
    String name,
    QueryPattern pattern,
    Rule.Body body,
    Engine.@Nullable Extra extra,
    boolean restates)
    implements Rule {
  static PricedRule of(String name, QueryPattern pattern, Rule.Body body) {
    return new PricedRule(name, pattern, body, null, false);
  }

  static PricedRule restating(String name, QueryPattern pattern, Rule.Body body) {
    return new PricedRule(name, pattern, body, null, true);
  }

  PricedRule needing(Engine.Extra needed) {
    return new PricedRule(name, pattern, body, needed, restates);
  }

  @Override
  public boolean isPriced() {
    return true;
  }

  @Override
  public LogicalNode apply(LogicalNode node, RuleContext context) {
    return body.apply(node, context);
  }

  @Override
  public String toString() {
    return name;
  }
}
