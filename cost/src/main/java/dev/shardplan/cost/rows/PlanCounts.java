package dev.shardplan.cost.rows;

import static dev.shardplan.algebra.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import dev.shardplan.algebra.Immutables;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.logical.Sort;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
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
        if (node.operator() instanceof Operator.Limit || (cutShort.contains(node) && !readsAll)) {
          cutShort.addAll(reader.inputs(node));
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

  private List<PhysicalNode> inputs(PhysicalNode node) {
    if (node.operator() instanceof Operator.Receive receive) {
      return List.of(plan.fragments().get(receive.fragment()).root());
    }
    return node.operator() instanceof Operator.TempScan scan
        ? List.of(plan.fragments().get(scan.fragment()).root())
        : node.inputs();
  }

  private Derivation derive(PhysicalNode node) {
    Operator operator = node.operator();
    List<Derivation> inputs = mapAll(inputs(node), input -> requireNonNull(derivations.get(input)));
    if (operator instanceof Operator.Scan scan) {
      return Derivation.scan(scan.table(), scan.alias()).where(List.of(scan.filter()));
    }
    if (operator instanceof Operator.Filter filter) {
      return inputs.get(0).where(List.of(filter.condition()));
    }
    if (operator instanceof Operator.Join join) {
      return inputs
          .get(0)
          .join(
              join.kind(),
              inputs.get(1),
              Immutables.<Expression>concat(
                  mapAll(join.keys(), Operator.JoinKey::asComparison),
                  List.of(join.residual(), join.test())));
    }
    if (operator instanceof Operator.Aggregate aggregate) {
      return aggregate.phase() == Operator.Phase.PARTIAL
          ? inputs.get(0)
          : inputs.get(0).groupedBy(aggregate.keys());
    }
    if (operator instanceof Operator.Union) {
      return Derivation.union(inputs);
    }
    boolean dropsRows =
        operator instanceof Operator.Limit
            || (operator instanceof Operator.Sort sort && sort.limit() != Sort.NO_LIMIT);
    return inputs.isEmpty() || dropsRows ? Derivation.UNKNOWN : inputs.get(0);
  }

  private static boolean isPartial(PhysicalNode node) {
    return node.operator() instanceof Operator.Aggregate aggregate
        ? aggregate.phase() == Operator.Phase.PARTIAL
        : Iterables.any(node.inputs(), PlanCounts::isPartial);
  }
}
