package dev.shardplan.optimizer.pricing;

import static dev.shardplan.algebra.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.AggregateCall;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Cast;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.Aggregate;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.optimizer.distribution.Candidate;
import dev.shardplan.optimizer.distribution.Output;
import dev.shardplan.optimizer.distribution.Planning;
import dev.shardplan.optimizer.planner.AggregatePlanner;
import dev.shardplan.optimizer.planner.RowPlanner;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Rebuilds a grouping. One in phases is estimated as the one grouping that it stands for, so that
 * its size does not depend on how it is run.
 *
 * <pre>
 * Project   avg := sum / count       finishes
 *   Final   sum, count               merges
 *     Send, or Pushed
 *       Partial   sum(x), count(x)
 * </pre>
 */
final class GroupingRebuilder {
  private final PlanTree tree;
  private final Rebuilder operators;
  private final Planning planning;

  GroupingRebuilder(PlanTree tree, Rebuilder operators, Planning planning) {
    this.tree = tree;
    this.operators = operators;
    this.planning = planning;
  }

  static boolean startsAt(PhysicalNode node, PlanTree tree) {
    return node.operator() instanceof Operator.Aggregate || finishes(node, tree);
  }

  Rebuilt rebuild(PhysicalNode top) {
    PhysicalNode node = top.operator() instanceof Operator.Project ? tree.inputOf(top) : top;
    PhysicalNode partial = partialOf(node, tree);
    return partial == null ? alone(node) : inPhases(top, node, partial);
  }

  private Rebuilt alone(PhysicalNode node) {
    Operator.Aggregate operator = aggregate(node);
    Rebuilt input = operators.rebuild(node.input());
    Aggregate meaning = new Aggregate(input.meaning(), operator.keys(), operator.calls());
    RelationEstimate estimate = planning.estimate(meaning, List.of(input.estimate()));
    Output output =
        operator.phase() == Operator.Phase.PARTIAL
            ? partialGroups(node, input, estimate)
            : Output.of(node.columns(), estimate);
    return new Rebuilt(meaning, estimate, group(input, node, output));
  }

  private Rebuilt inPhases(PhysicalNode top, PhysicalNode merging, PhysicalNode partial) {
    Rebuilt input = operators.rebuild(partial.input());
    ImmutableList<Assignment> finishing =
        top.operator() instanceof Operator.Project project
            ? project.assignments()
            : ImmutableList.of();
    Map<Column, AggregateCall> parts = partsOf(merging, partial);
    List<AggregateCall> calls = new ArrayList<>();
    parts.forEach(
        (merged, part) -> {
          if (finishing.isEmpty() || top.columns().contains(merged)) {
            calls.add(part.into(merged));
          }
        });
    List<Assignment> derived = new ArrayList<>();
    for (Assignment assignment : finishing) {
      AggregateCall part =
          assignment.value() instanceof Cast cast ? parts.get(cast.operand()) : null;
      if (part != null) {
        calls.add(part.into(assignment.column()));
      } else {
        derived.add(assignment);
      }
    }
    Aggregate whole = new Aggregate(input.meaning(), aggregate(merging).keys(), calls);
    RelationEstimate estimate = planning.estimate(whole, List.of(input.estimate()));
    Output result = Output.of(top.columns(), estimate);
    // A grouping that is split only for its source's sake keeps the size that it had as one.
    boolean isInPlace = tree.inputOf(merging).operator() instanceof Operator.Pushed;
    Function<PhysicalNode, Output> asResult =
        node -> new Output(node.columns(), result.rows(), result.width());
    operators.remember(
        partial,
        new Rebuilt(
            whole,
            estimate,
            group(
                input,
                partial,
                isInPlace ? asResult.apply(partial) : partialGroups(partial, input, estimate))));
    Candidate merged =
        group(
            operators.rebuild(merging.input()),
            merging,
            isInPlace ? asResult.apply(merging) : Output.of(merging.columns(), estimate));
    if (finishing.isEmpty()) {
      return new Rebuilt(whole, estimate, merged);
    }
    operators.remember(merging, new Rebuilt(whole, estimate, merged));
    // Nothing is known of what is derived from several parts, as an average is.
    List<Assignment> unknown =
        mapAll(
            derived,
            assignment ->
                new Assignment(
                    assignment.column(), new Cast(Literal.of(null), assignment.column().type())));
    return new Rebuilt(
        Project.of(whole, unknown),
        estimate,
        RowPlanner.project(merged, finishing, result, planning.model()));
  }

  private static Output partialGroups(PhysicalNode node, Rebuilt input, RelationEstimate whole) {
    Output groups =
        AggregatePlanner.partialGroups(input.candidate(), aggregate(node), input.estimate(), whole);
    return new Output(node.columns(), groups.rows(), groups.width());
  }

  private Candidate group(Rebuilt input, PhysicalNode node, Output output) {
    return AggregatePlanner.group(input.candidate(), aggregate(node), output, planning.model());
  }

  /** The partial grouping whose groups this one merges call by call, or null if there is none. */
  private static @Nullable PhysicalNode partialOf(PhysicalNode node, PlanTree tree) {
    if (!(node.operator() instanceof Operator.Aggregate merging)
        || merging.phase() != Operator.Phase.FINAL) {
      return null;
    }
    PhysicalNode below = tree.inputOf(node);
    while (below.operator() instanceof Operator.Receive
        || below.operator() instanceof Operator.Send
        || below.operator() instanceof Operator.Pushed) {
      below = tree.inputOf(below);
    }
    return below.operator() instanceof Operator.Aggregate partial
            && partial.phase() == Operator.Phase.PARTIAL
            && partial.keys().equals(merging.keys())
            && partsOf(node, below).size() == merging.calls().size()
        ? below
        : null;
  }

  /** For each merged column, the call that makes its parts. */
  private static Map<Column, AggregateCall> partsOf(PhysicalNode merging, PhysicalNode partial) {
    Map<Column, AggregateCall> parts = new LinkedHashMap<>();
    for (AggregateCall merge : aggregate(merging).calls()) {
      for (AggregateCall part : aggregate(partial).calls()) {
        if (merge.arguments().equals(List.of(part.column()))) {
          parts.put(merge.column(), part);
        }
      }
    }
    return parts;
  }

  /**
   * Whether this projection finishes the grouping below it. It then reads a column that the query
   * never asked for: one that is named after the function which merges it, not that which starts
   * it.
   */
  private static boolean finishes(PhysicalNode node, PlanTree tree) {
    if (!(node.operator() instanceof Operator.Project project)) {
      return false;
    }
    PhysicalNode merging = tree.inputOf(node);
    PhysicalNode partial = partialOf(merging, tree);
    if (partial == null) {
      return false;
    }
    Map<Column, AggregateCall> parts = partsOf(merging, partial);
    return aggregate(merging).calls().stream()
        .anyMatch(
            merge ->
                merge.column().name().equals(merge.function().name())
                    && requireNonNull(parts.get(merge.column())).function() != merge.function()
                    && Iterables.any(
                        project.expressions(), value -> value.columns().contains(merge.column())));
  }

  private static Operator.Aggregate aggregate(PhysicalNode node) {
    return (Operator.Aggregate) node.operator();
  }
}
