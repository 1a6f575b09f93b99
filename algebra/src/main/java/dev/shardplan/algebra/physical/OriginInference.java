package dev.shardplan.algebra.physical;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import com.google.common.math.LongMath;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.expression.Cast;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.EquivalenceClasses;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Completes a plan that was written by hand, edited, or stored without its origins. This is the one
 * place that guesses them. A wrong guess gives other estimates, and never other rows.
 */
final class OriginInference {
  private final IdentityHashMap<PhysicalNode, Origin> found = new IdentityHashMap<>();
  private final Origins origins;

  private OriginInference(Plan plan) {
    this.origins = new Origins(plan.fragments(), found);
  }

  static Origins of(Plan plan) {
    OriginInference inference = new OriginInference(plan);
    List<PhysicalNode> nodes = plan.nodes();
    inference.findKeptRows(plan, nodes);
    for (PhysicalNode node : nodes) {
      if (inference.isLaterPhase(node)) {
        inference.found.put(node, Origin.Step.LATER_PHASE);
      }
    }
    for (PhysicalNode node : Lists.reverse(nodes)) {
      if (joinOf(node) != null && !inference.found.containsKey(node)) {
        inference.findBlock(node);
      }
    }
    return inference.origins;
  }

  /**
   * A temp was made for a runtime filter if all its readers collect keys, but one that reads it
   * whole.
   */
  private void findKeptRows(Plan plan, List<PhysicalNode> nodes) {
    Set<PhysicalNode> collectors = Sets.newIdentityHashSet();
    keepIf(nodes, PhysicalNode::isRuntimeFilter)
        .forEach(test -> collectors.add(plan.collectorOf(test)));
    ListMultimap<Integer, PhysicalNode> readers = ArrayListMultimap.create();
    for (PhysicalNode node : nodes) {
      if (node.operator() instanceof Operator.TempScan reader) {
        readers.put(reader.fragment(), node);
      }
    }
    for (Collection<PhysicalNode> all : readers.asMap().values()) {
      List<PhysicalNode> others = keepIf(all, reader -> !collectors.contains(reader));
      if (others.size() == 1
          && all.size() > 1
          && others.get(0).operator() instanceof Operator.TempScan reader
          && reader.outputs().equals(reader.sources())
          && others.get(0).columns().equals(plan.sourcesOf(others.get(0)).get(0).columns())) {
        found.put(others.get(0), Origin.Step.KEPT_FOR_KEYS);
      }
    }
  }

  private boolean isLaterPhase(PhysicalNode node) {
    if (node.inputs().size() != 1) {
      return false;
    }
    PhysicalNode below = origins.earlierPhase(node);
    if (node.operator() instanceof Operator.Aggregate merging) {
      return merging.phase() == Operator.Phase.FINAL
          && below.operator() instanceof Operator.Aggregate partial
          && partial.phase() == Operator.Phase.PARTIAL
          && partial.keys().equals(merging.keys())
          && Iterables.all(
              merging.calls(),
              merge ->
                  Iterables.any(
                      partial.calls(), part -> merge.arguments().equals(List.of(part.column()))));
    }
    Operator input = origins.inputsOf(node).get(0).operator();
    if (node.operator() instanceof Operator.Project project) {
      return input instanceof Operator.Aggregate merging
          && found.containsKey(below)
          && Iterables.all(project.expressions(), value -> finishes(value, merging));
    }
    if (node.operator() instanceof Operator.Limit limit) {
      return input instanceof Operator.Sort sort
          && sort.limit() == LongMath.saturatedAdd(limit.offset(), limit.limit());
    }
    return node.operator() instanceof Operator.Filter filter
        && filter.condition().isMovable()
        && input instanceof Operator.Join join
        && join.kind() != JoinKind.INNER
        && !standsAlone(join);
  }

  /** As a sum is cast to its type, and an average is made of a sum and a count. */
  private static boolean finishes(Expression value, Operator.Aggregate merging) {
    return !value.readsAny(Set.copyOf(merging.keys()))
        && (value.columns().size() > 1
            || (value instanceof Cast cast && cast.operand() instanceof Column));
  }

  private static Operator.@Nullable Join joinOf(PhysicalNode node) {
    return node.operator() instanceof Operator.Join join && !join.isReduction() ? join : null;
  }

  /** As in the search, a full join, or an outer one that is volatile, is a block of its own. */
  private static boolean standsAlone(Operator.Join join) {
    return join.kind() == JoinKind.FULL
        || (join.kind() != JoinKind.INNER
            && (join.residual().isVolatile() || join.test().isVolatile()));
  }

  /** All joins from here down or, if they are too many or put off a condition, just the top one. */
  private void findBlock(PhysicalNode top) {
    Block block = new Block(top, standsAlone(requireNonNull(joinOf(top))));
    found.putAll(
        (block.size <= Long.SIZE && block.appliesConditionsEarly() ? block : new Block(top, true))
            .joins);
  }

  /** Joins that a search could have ordered together, so that no size depends on their order. */
  private final class Block {
    final IdentityHashMap<PhysicalNode, Origin.Join> joins = new IdentityHashMap<>();
    final Map<Column, Long> owners = new HashMap<>();
    final boolean isOneJoin;
    int size;

    Block(PhysicalNode top, boolean isOneJoin) {
      this.isOneJoin = isOneJoin;
      addJoin(top, false);
    }

    @CanIgnoreReturnValue
    private long addJoin(PhysicalNode node, boolean isPadded) {
      Operator.Join join = requireNonNull(joinOf(node));
      List<PhysicalNode> inputs = mapAll(origins.inputsOf(node), origins::unsent);
      long left = isPadded || isOneJoin ? addRelation(inputs.get(0)) : addFree(inputs.get(0));
      long right =
          isOneJoin
              ? addRelation(inputs.get(1))
              : join.kind() == JoinKind.INNER
                  ? addFree(inputs.get(1))
                  : addAttached(join, inputs.get(1));
      joins.put(node, new Origin.Join(left, right));
      return left | right;
    }

    private long addFree(PhysicalNode node) {
      boolean isFilter = node.operator() instanceof Operator.Filter && found.containsKey(node);
      PhysicalNode below = isFilter ? origins.earlierPhase(node) : node;
      Operator.Join join = joinOf(below);
      return join != null && !standsAlone(join) && size <= Long.SIZE
          ? addJoin(below, false)
          : addRelation(node);
    }

    private long addAttached(Operator.Join outer, PhysicalNode node) {
      Operator.Join inner = joinOf(node);
      boolean isAnOrderOfTheBlock =
          inner != null
              && inner.kind() == JoinKind.LEFT
              && outer.kind() == JoinKind.LEFT
              && Join.areAssociative(
                  outer.condition(),
                  inner.condition(),
                  Set.copyOf(node.input().columns()),
                  Set.copyOf(node.inputs().get(1).columns()));
      return isAnOrderOfTheBlock ? addJoin(node, true) : addRelation(node);
    }

    private long addRelation(PhysicalNode node) {
      long bit = 1L << size++;
      node.columns().forEach(column -> owners.put(column, bit));
      return bit;
    }

    private long ownersOf(Collection<Column> columns) {
      return columns.stream()
          .mapToLong(column -> owners.getOrDefault(column, -1L))
          .reduce(0, (a, b) -> a | b);
    }

    /** An estimator takes each condition to hold as soon as its relations are joined. */
    boolean appliesConditionsEarly() {
      List<PhysicalNode> inner =
          keepIf(joins.keySet(), node -> requireNonNull(joinOf(node)).kind() == JoinKind.INNER);
      Function<PhysicalNode, Expression> conditionOf =
          node -> requireNonNull(joinOf(node)).condition();
      List<List<Column>> classes =
          EquivalenceClasses.of(Junction.conjuncts(Junction.and(mapAll(inner, conditionOf)))).all();
      for (PhysicalNode node : inner) {
        Origin.Join sides = requireNonNull(joins.get(node));
        Expression condition = conditionOf.apply(node);
        for (long side : List.of(sides.left(), sides.right())) {
          if (Long.bitCount(side) > 1
              && Iterables.any(
                  Junction.conjuncts(condition),
                  conjunct -> (ownersOf(conjunct.columns()) & ~side) == 0)) {
            return false;
          }
        }
        if (Iterables.any(
            classes,
            equal ->
                (ownersOf(equal) & sides.left()) != 0
                    && (ownersOf(equal) & sides.right()) != 0
                    && !condition.readsAny(Set.copyOf(equal)))) {
          return false;
        }
      }
      return true;
    }
  }
}
