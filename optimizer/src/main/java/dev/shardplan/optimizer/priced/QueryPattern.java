package dev.shardplan.optimizer.priced;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.logical.Subplans;
import dev.shardplan.algebra.logical.Window;
import java.util.EnumSet;
import java.util.Set;

/**
 * What a query must hold for a priced rule to have a chance. Most queries hold few of these, so
 * most rules need not walk them.
 */
public enum QueryPattern {
  /** A join or a union. */
  SEVERAL_INPUTS,
  GROUPING,
  DISTINCT_AGGREGATE,
  GLOBAL_AGGREGATE,
  UNION,
  WINDOW,
  LIMIT,
  PRODUCT,
  FULL_JOIN,
  /** A semi, anti or mark join. */
  SUBQUERY_JOIN,
  JOIN_WITH_TEST,
  /** In a join, or on a table with indexes. */
  DISJUNCTION,
  JOIN_ON_INEQUALITY;

  public static Set<QueryPattern> in(LogicalNode query) {
    Set<QueryPattern> found = EnumSet.noneOf(QueryPattern.class);
    for (LogicalNode node : Subplans.nodes(query)) {
      addIf(node.inputs().size() > 1, SEVERAL_INPUTS, found);
      if (node instanceof Aggregate aggregate) {
        found.add(GROUPING);
        addIf(aggregate.keys().isEmpty(), GLOBAL_AGGREGATE, found);
        addIf(Iterables.any(aggregate.calls(), AggregateCall::distinct), DISTINCT_AGGREGATE, found);
      } else if (node instanceof InnerJoin join) {
        addIf(join.condition().equals(Literal.TRUE), PRODUCT, found);
        addThoseOf(join.condition(), found);
      } else if (node instanceof Join join) {
        addIf(join.kind() == JoinKind.FULL, FULL_JOIN, found);
        addIf(!join.kind().keepsRight(), SUBQUERY_JOIN, found);
        addIf(!join.test().equals(Literal.TRUE), JOIN_WITH_TEST, found);
        addThoseOf(join.condition(), found);
      } else {
        addIf(node instanceof SetOperation, UNION, found);
        addIf(node instanceof Window, WINDOW, found);
        addIf(Disjunction.onIndexes(node) != null, DISJUNCTION, found);
        addIf(node instanceof Sort sort && sort.dropsRows(), LIMIT, found);
      }
    }
    return found;
  }

  private static void addThoseOf(Expression condition, Set<QueryPattern> found) {
    for (Expression conjunct : Junction.conjuncts(condition)) {
      addIf(conjunct instanceof Junction, DISJUNCTION, found);
      addIf(
          conjunct instanceof Comparison test && test.comparator().needsOrder(),
          JOIN_ON_INEQUALITY,
          found);
    }
  }

  private static void addIf(boolean isThere, QueryPattern pattern, Set<QueryPattern> found) {
    if (isThere) {
      found.add(pattern);
    }
  }
}
