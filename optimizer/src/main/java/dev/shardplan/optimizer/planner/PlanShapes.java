package dev.shardplan.optimizer.planner;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.optimizer.distribution.Partitioning;
import dev.shardplan.optimizer.physical.Candidate;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Tells which plans really differ: in the tree of their joins and groupings, or in where rows are
 * read and sent. The sides of an inner join, and the filters and projections, make no difference.
 */
final class PlanShapes {
  private record Shape(Object operator, Partitioning machines, List<Integer> inputs) {}

  private final Map<Shape, Integer> numbers = new HashMap<>();
  private final Map<Candidate, Integer> shapes = new IdentityHashMap<>();
  private final Set<Integer> plans = new HashSet<>();

  /** Says whether the plan differs from all that were added before. */
  @CanIgnoreReturnValue
  boolean add(Candidate plan) {
    for (Candidate node : plan.nodes()) {
      shapes.computeIfAbsent(node, this::numberOf);
    }
    return plans.add(requireNonNull(shapes.get(plan)));
  }

  private int numberOf(Candidate node) {
    Operator operator = node.operator();
    List<Integer> inputs = mapAll(node.inputs(), input -> requireNonNull(shapes.get(input)));
    if (operator instanceof Operator.Filter || operator instanceof Operator.Project) {
      return inputs.get(0);
    }
    Object essence = operator.getClass();
    if (operator instanceof Operator.Scan scan) {
      essence = List.of(scan.table(), scan.alias());
    } else if (operator instanceof Operator.Join join) {
      essence = List.of(join.kind(), join.algorithm() == Operator.JoinAlgorithm.LOOKUP);
      inputs = join.kind() == JoinKind.INNER ? ImmutableList.sortedCopyOf(inputs) : inputs;
    } else if (operator instanceof Operator.Aggregate aggregate) {
      essence = List.of(aggregate.phase(), aggregate.keys().size());
    } else if (operator instanceof Operator.Send) {
      essence = operator;
    }
    return numbers.computeIfAbsent(
        new Shape(essence, node.partitioning().unkeyed(), inputs), unused -> numbers.size());
  }
}
