package dev.shardplan.algebra.logical;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Evaluator;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.ForeignTrait;
import dev.shardplan.algebra.expression.FunctionDefinition;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.function.Functions;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** Walks and copies whole subplans, visiting a shared part once. */
public final class Subplans {
  private Subplans() {}

  /** Every operator of the subplan, each once, inputs before their readers. */
  public static List<LogicalNode> nodes(LogicalNode root) {
    Set<LogicalNode> found = new LinkedHashSet<>();
    collect(root, found);
    return ImmutableList.copyOf(found);
  }

  private static void collect(LogicalNode node, Set<LogicalNode> found) {
    if (!found.contains(node)) {
      for (LogicalNode input : node.inputs()) {
        collect(input, found);
      }
      found.add(node);
    }
  }

  /** Rewrites from the leaves up. What was shared stays shared. */
  public static LogicalNode rewrite(LogicalNode root, UnaryOperator<LogicalNode> rule) {
    return rewrite(root, node -> true, rule, new HashMap<>());
  }

  /**
   * Rewrites only the operators that take one of these columns from an enclosing query. A part that
   * does not may still read them, as a copy of the rows that they come from does.
   */
  public static LogicalNode rewriteCorrelated(
      LogicalNode root, Collection<Column> outer, UnaryOperator<LogicalNode> rule) {
    return rewrite(
        root, node -> !Collections.disjoint(node.freeColumns(), outer), rule, new HashMap<>());
  }

  private static LogicalNode rewrite(
      LogicalNode node,
      Predicate<LogicalNode> enters,
      UnaryOperator<LogicalNode> rule,
      Map<LogicalNode, LogicalNode> shared) {
    if (!enters.test(node)) {
      return node;
    }
    if (!(node instanceof CteReference)) {
      return rule.apply(node.mapInputs(input -> rewrite(input, enters, rule, shared)));
    }
    LogicalNode input = shared.get(node.input());
    if (input == null) {
      input = rewrite(node.input(), enters, rule, shared);
      shared.put(node.input(), input);
    }
    return rule.apply(node.withInputs(ImmutableList.of(input)));
  }

  /** The subplan reading other columns of its enclosing query. */
  public static LogicalNode replaceFreeColumns(LogicalNode root, Map<Column, Column> replacements) {
    Mapping mapping = Mapping.renaming(replacements);
    return rewriteCorrelated(
        root,
        replacements.keySet(),
        node ->
            Iterables.any(node.freeColumns(), replacements::containsKey)
                ? node.rebuild(node.inputs(), mapping)
                : node);
  }

  /** A rule's result or, if that was only built anew, the subplan that the rule was given. */
  public static LogicalNode ifChanged(LogicalNode before, LogicalNode after) {
    return areSame(before, after) ? before : after;
  }

  /** Whether two subplans have the same operators on the same columns, though built apart. */
  public static boolean areSame(LogicalNode one, LogicalNode other) {
    return areSame(one, other, new HashMap<>());
  }

  private static boolean areSame(
      LogicalNode one, LogicalNode other, Map<LogicalNode, LogicalNode> same) {
    if (one == other || same.get(one) == other) {
      return true;
    }
    if (one.getClass() != other.getClass()
        || one.inputs().size() != other.inputs().size()
        || !one.definition().equals(other.definition())) {
      return false;
    }
    for (int i = 0; i < one.inputs().size(); i++) {
      if (!areSame(one.inputs().get(i), other.inputs().get(i), same)) {
        return false;
      }
    }
    same.put(one, other);
    return true;
  }

  /** Whether anything in the subplan can end the query with an error. */
  public static boolean canFail(LogicalNode root) {
    return Iterables.any(nodes(root), Subplans::canFailItself);
  }

  /** Whether the operator can end the query with an error, whatever its inputs do. */
  public static boolean canFailItself(LogicalNode node) {
    return (node instanceof Foreign foreign
            && !foreign.operator().traits().contains(ForeignTrait.NEVER_FAILS))
        || node instanceof Recursion
        || (node instanceof Generate generate && generate.call().canFail())
        || (node instanceof Join join
            && join.kind() == JoinKind.SINGLE
            && !join.matchesAtMostOnce())
        || Iterables.any(node.expressions(), expression -> folded(expression).canFail())
        || (node instanceof Aggregate aggregate
            && Iterables.any(aggregate.calls(), call -> canFail(call.function(), call.arguments())))
        || (node instanceof Window window
            && Iterables.any(window.calls(), call -> canFail(call.function(), call.arguments())));
  }

  /**
   * Only a foreign function of many rows declares errors. Ours are a count of rows below 1, and a
   * percentile's fraction outside 0 to 1.
   */
  private static boolean canFail(FunctionDefinition function, List<Expression> arguments) {
    if (function instanceof AggregateFunction aggregate && aggregate.handle().isPresent()) {
      return aggregate.has(AggregateFunction.Trait.CAN_FAIL);
    }
    if (!Functions.standard().contains(function)) {
      return true;
    }
    for (int i = 0; i < arguments.size(); i++) {
      double number =
          arguments.get(i) instanceof Literal literal && literal.value() instanceof Number value
              ? value.doubleValue()
              : Double.NaN;
      boolean isValid =
          function instanceof AggregateFunction aggregate
              ? i == 0
                  || !aggregate.has(AggregateFunction.Trait.NEEDS_SORTED_VALUES)
                  || (number >= 0 && number <= 1)
              : function.signature().parameter(i) != Signature.Parameter.INTEGER || number >= 1;
      if (!isValid) {
        return true;
      }
    }
    return false;
  }

  /** A part that is constant either always fails or never does. */
  private static Expression folded(Expression expression) {
    if (!expression.canFail()) {
      return expression;
    }
    Expression rebuilt = expression.mapOperands(Subplans::folded);
    return Evaluator.constant(rebuilt).map(Expression.class::cast).orElse(rebuilt);
  }

  /** Whether the subplan gives the same bag of rows each time, however it is planned. */
  public static boolean isRepeatable(LogicalNode root) {
    return Iterables.all(nodes(root), Subplans::isRepeatableItself);
  }

  private static boolean isRepeatableItself(LogicalNode node) {
    // A loop has one working table, so neither is ever copied.
    if (node instanceof Window
        || node instanceof GroupLimit
        || node instanceof GenericLimit
        || node instanceof Recursion
        || node instanceof WorkingTable
        || (node instanceof Sort sort && sort.dropsRows())) {
      return false;
    }
    if (node instanceof Aggregate aggregate
        && Iterables.any(
            aggregate.calls(),
            call -> call.function().has(AggregateFunction.Trait.ORDER_SENSITIVE))) {
      return false;
    }
    return !node.isVolatile();
  }

  /** For each column of these operators, the position of the one that gives it. */
  public static Map<Column, Integer> ownersOfColumns(List<LogicalNode> nodes) {
    Map<Column, Integer> owners = new HashMap<>();
    for (int i = 0; i < nodes.size(); i++) {
      for (Column column : nodes.get(i).columns()) {
        owners.put(column, i);
      }
    }
    return owners;
  }
}
