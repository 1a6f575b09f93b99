package dev.shardplan.optimizer.normalize;

import static dev.shardplan.algebra.internal.Immutables.keepIf;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.Division;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.logical.Subplans;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.optimizer.rule.Rule;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Checks that what a rule gives can stand where the operator that it was given stood. */
final class RuleCheck {
  private RuleCheck() {}

  static void check(Rule rule, LogicalNode before, LogicalNode after, List<Column> needed) {
    require(after != null, rule, "gave null in place of an operator");
    List<Column> lost = keepIf(needed, column -> !after.columns().contains(column));
    require(lost.isEmpty(), rule, "lost the columns " + lost);
    Set<Column> unknown = Sets.difference(after.freeColumns(), before.freeColumns());
    require(unknown.isEmpty(), rule, "reads the columns " + unknown + ", which no input has");
    List<LogicalNode> old = Subplans.nodes(before);
    for (LogicalNode node :
        Sets.difference(ImmutableSet.copyOf(Subplans.nodes(after)), ImmutableSet.copyOf(old))) {
      require(
          !needsLowering(node) || Iterables.any(old, RuleCheck::needsLowering),
          rule,
          "made a correlated join, a division or a set operation other than a bag union");
      if (node instanceof InnerJoin || node instanceof Join) {
        Set<Column> seen = new HashSet<>();
        require(
            Iterables.all(node.inputs(), input -> Iterables.all(input.columns(), seen::add)),
            rule,
            "joins inputs that have the same columns; read one of them through a CteReference");
      }
      if (node instanceof Filter || node instanceof InnerJoin || node instanceof Join) {
        require(
            Iterables.all(node.expressions(), condition -> condition.type().fitsIn(Type.BOOLEAN)),
            rule,
            "made a condition that is no truth value");
      }
    }
  }

  private static boolean needsLowering(LogicalNode node) {
    return node instanceof Division
        || (node instanceof SetOperation operation && !operation.isBagUnion())
        || (node instanceof Join join && join.isDependent());
  }

  private static void require(boolean holds, Rule rule, String fault) {
    if (!holds) {
      throw new ShardplanException("the rule " + rule.name() + " " + fault);
    }
  }
}
