package dev.shardplan.optimizer.normalize;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.logical.CteReference;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Subplans;
import dev.shardplan.optimizer.rule.Rule;
import dev.shardplan.optimizer.rule.RuleContext;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Applies rules, and checks the plan that each one leaves: always after a user's rule, and after
 * ours where assertions are enabled, as they are in tests.
 */
public record RuleRunner(List<Rule> usersRules, RuleContext context) {
  private static final boolean CHECKS_OURS = RuleRunner.class.desiredAssertionStatus();

  /** On the whole query. What was shared stays shared. */
  public LogicalNode inQuery(Rule rule, LogicalNode root) {
    UnaryOperator<LogicalNode> once = once(rule);
    return rule.startsAtRoot() ? once.apply(root) : Subplans.rewrite(root, once);
  }

  /** On one stage, whose references to others are its leaves. */
  LogicalNode inStage(Rule rule, LogicalNode stage) {
    return rule.startsAtRoot() ? once(rule).apply(stage) : upwards(stage, once(rule));
  }

  static LogicalNode upwards(LogicalNode node, UnaryOperator<LogicalNode> change) {
    return change.apply(
        node instanceof CteReference ? node : node.mapInputs(input -> upwards(input, change)));
  }

  private UnaryOperator<LogicalNode> once(Rule rule) {
    boolean isUsers =
        !usersRules.isEmpty()
            && Iterables.any(usersRules, users -> users.name().equals(rule.name()));
    return node -> {
      LogicalNode result = rule.apply(node, context);
      if (result != node && (isUsers || CHECKS_OURS)) {
        RuleCheck.check(rule, node, result, context.neededOf(node));
        assert isUsers || !Subplans.areSame(node, result)
            : rule + " says that it fired, and changed nothing";
      }
      return result;
    };
  }
}
