package dev.shardplan.cost.rows;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.LimitOperator;
import dev.shardplan.algebra.physical.LoopOperator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.ScanBelowFilter;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Names the counts of a plan that has run, leaving out those that are not of whole results. */
final class PlanCounts {
  private final Plan plan;
  private final Map<PhysicalNode, Derivation> derivations = new IdentityHashMap<>();

  private PlanCounts(Plan plan) {
    this.plan = plan;
  }

  static Map<ImmutableSortedSet<String>, Long> of(
      Plan plan, Function<PhysicalNode, Optional<Long>> counted) {
    PlanCounts reader = new PlanCounts(plan);
    Set<PhysicalNode> cutShort = Sets.newIdentityHashSet();
    for (Fragment fragment : Lists.reverse(plan.fragments())) {
      for (PhysicalNode node : fragment.nodes().reverse()) {
        boolean readsAll =
            node.operator() instanceof Operator.Sort
                || node.operator() instanceof Operator.Aggregate;
        // An executor may skip what a runtime filter's keys are not in.
        if (node.isRuntimeFilter()) {
          ScanBelowFilter.of(node).ifPresent(below -> cutShort.add(below.node()));
        }
        // An operator of a loop may run in each round.
        if (node.operator() instanceof LoopOperator.Loop) {
          addAll(plan, node.inputs().get(1), cutShort);
        }
        if (node.operator() instanceof Operator.Limit
            || node.operator() instanceof LimitOperator.FirstShards
            || (cutShort.contains(node) && !readsAll)) {
          cutShort.addAll(plan.sourcesOf(node));
        }
      }
    }
    Map<ImmutableSortedSet<String>, Long> counts = new LinkedHashMap<>();
    for (Fragment fragment : plan.fragments()) {
      for (PhysicalNode node : fragment.nodes()) {
        Derivation derivation = reader.derive(node);
        reader.derivations.put(node, derivation);
        if (derivation.isKnown() && makesRows(node) && !cutShort.contains(node)) {
          counted.apply(node).ifPresent(rows -> counts.put(derivation.sentences(), rows));
        }
      }
    }
    return counts;
  }

  private static boolean makesRows(PhysicalNode node) {
    Operator operator = node.operator();
    if (operator instanceof Operator.Pushed) {
      return !isPartial(node);
    }
    return operator instanceof Operator.Scan
        || operator instanceof Operator.Filter
        || operator instanceof Operator.Join
        || (operator instanceof Operator.Aggregate aggregate
            && aggregate.phase() != Operator.Phase.PARTIAL);
  }

  private Derivation derive(PhysicalNode node) {
    Operator operator = node.operator();
    List<Derivation> inputs =
        mapAll(plan.sourcesOf(node), input -> requireNonNull(derivations.get(input)));
    if (operator instanceof Operator.Scan scan) {
      return Derivation.scan(scan.table(), scan.alias()).where(List.of(scan.filter()));
    }
    if (operator instanceof Operator.Filter filter) {
      return inputs.get(0).where(List.of(filter.condition()));
    }
    if (operator instanceof Operator.Join join) {
      return inputs.get(0).join(join.kind(), inputs.get(1), List.of(join.condition(), join.test()));
    }
    if (operator instanceof Operator.Aggregate aggregate) {
      return aggregate.phase() == Operator.Phase.PARTIAL
          ? inputs.get(0)
          : inputs.get(0).groupedBy(aggregate.keys());
    }
    if (operator instanceof Operator.Union) {
      return Derivation.union(inputs);
    }
    boolean keepsRows =
        operator instanceof Operator.Project
            || operator instanceof Operator.Window
            || operator instanceof Operator.Send
            || operator instanceof Operator.Receive
            || operator instanceof Operator.Temp
            || operator instanceof Operator.TempScan
            || operator instanceof Operator.Pushed
            || (operator instanceof Operator.Sort sort && sort.limit() == Sort.NO_LIMIT);
    return keepsRows ? inputs.get(0) : Derivation.UNKNOWN;
  }

  private static boolean isPartial(PhysicalNode node) {
    return node.operator() instanceof Operator.Aggregate aggregate
        ? aggregate.phase() == Operator.Phase.PARTIAL
        : Iterables.any(node.inputs(), PlanCounts::isPartial);
  }

  private static void addAll(Plan plan, PhysicalNode root, Set<PhysicalNode> nodes) {
    if (nodes.add(root)) {
      plan.sourcesOf(root).forEach(source -> addAll(plan, source, nodes));
    }
  }
}
