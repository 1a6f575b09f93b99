package dev.shardplan.optimizer.rule;

import dev.shardplan.algebra.logical.LogicalNode;

/** A rule that is made of a name and a function. */
record NamedRule(String name, boolean isPriced, boolean startsAtRoot, Rule.Body body)
    implements Rule {
  @Override
  public LogicalNode apply(LogicalNode node, RuleContext context) {
    return body.apply(node, context);
  }

  @Override
  public String toString() {
    return name;
  }
}
