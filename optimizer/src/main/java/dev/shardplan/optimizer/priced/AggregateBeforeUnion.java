package dev.shardplan.optimizer.priced;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Mapping;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.SetOperation;
import dev.shardplan.optimizer.normalize.AggregatePhases;
import dev.shardplan.optimizer.rule.RuleContext;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Groups each branch of a union apart, so that {@link AggregateBeforeJoin} can reach its joins. The
 * rows of a ROLLUP are such a branch: they are then grouped before they are repeated for each set.
 *
 * <pre>
 * sum(x) by k (a UNION ALL b)   sum(s) by k ((s := sum(x) by k (a)) UNION ALL (s := sum(x) by k (b)))
 * </pre>
 */
final class AggregateBeforeUnion {
  private AggregateBeforeUnion() {}

  static LogicalNode apply(LogicalNode node, RuleContext context) {
    return node instanceof Aggregate grouping && !grouping.keys().isEmpty()
        ? apply(node, context, branch -> beforeJoins(branch, context))
        : node;
  }

  /** It fires only if the rewrite improves the grouping of some branch. */
  static LogicalNode apply(
      LogicalNode node, RuleContext context, UnaryOperator<LogicalNode> rewrite) {
    if (!(node instanceof Aggregate grouping && node.input() instanceof SetOperation union)
        || !Iterables.all(grouping.calls(), context::splits)) {
      return node;
    }
    AggregatePhases phases = AggregatePhases.of(grouping.calls());
    List<LogicalNode> branches = new ArrayList<>();
    List<List<Column>> sources = new ArrayList<>();
    boolean isImproved = false;
    for (int i = 0; i < union.inputs().size(); i++) {
      List<Column> own = union.sources().get(i);
      if (!mapAll(own, Column::type).equals(mapAll(union.outputs(), Column::type))) {
        return node;
      }
      Mapping toBranch =
          Mapping.renaming(
              Maps.toMap(union.outputs(), output -> own.get(union.outputs().indexOf(output))));
      List<Column> keys = toBranch.columns(grouping.keys());
      List<AggregateCall> calls =
          mapAll(phases.partial(), call -> call.map(toBranch).into(call.column().copy()));
      LogicalNode branch =
          new Aggregate(union.inputs().get(i), ImmutableSet.copyOf(keys).asList(), calls);
      LogicalNode early = rewrite.apply(branch);
      isImproved |= early != branch;
      branches.add(early);
      sources.add(concat(keys, mapAll(calls, AggregateCall::column)));
    }
    if (!isImproved) {
      return node;
    }
    LogicalNode parts =
        SetOperation.unionAll(
            branches,
            sources,
            concat(grouping.keys(), mapAll(phases.partial(), AggregateCall::column)));
    return Project.of(new Aggregate(parts, grouping.keys(), phases.merging()), phases.finishing());
  }

  private static LogicalNode beforeJoins(LogicalNode branch, RuleContext context) {
    LogicalNode beforeLookups = AggregateBeforeJoin.apply(branch, context, true);
    return beforeLookups != branch
        ? beforeLookups
        : AggregateBeforeJoin.apply(branch, context, false);
  }
}
