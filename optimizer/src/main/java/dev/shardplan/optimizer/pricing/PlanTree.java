package dev.shardplan.optimizer.pricing;

import static dev.shardplan.algebra.Immutables.keepIf;
import static dev.shardplan.algebra.Immutables.mapAll;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.check.Rules;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A valid plan as one tree across its fragments, with its reductions told from the query's own
 * work.
 */
final class PlanTree {
  private final Plan plan;
  private final List<Reduction> reductions = new ArrayList<>();
  private final Set<PhysicalNode> visited = Sets.newIdentityHashSet();

  /** Each temp's fragment, once for each of its readers that does not collect keys. */
  private final Multiset<Integer> readers = HashMultiset.create();

  /** The readers that put rows back in their place, after a temp has kept them for their keys. */
  private final Set<PhysicalNode> detours = Sets.newIdentityHashSet();

  private final Set<PhysicalNode> keyTemps = Sets.newIdentityHashSet();

  PlanTree(Plan plan) {
    this.plan = plan;
    countReaders(root());
    findReductions(root(), new ArrayList<>());
    reductions.sort(Comparator.comparingInt(Reduction::depth));
    for (Reduction reduction : reductions) {
      if (mayBeDetour(reduction.origin())) {
        detours.add(reduction.origin());
        keyTemps.add(sourcesOf(reduction.origin()).get(0));
      }
    }
  }

  static InvalidInputException broken(Fragment fragment, PhysicalNode node, String rule) {
    return new Rules(fragment, node).broken(rule);
  }

  PhysicalNode root() {
    return plan.result().root();
  }

  /** Those of the upper joins first, which is the order in which they are made. */
  List<Reduction> reductions() {
    return reductions;
  }

  List<PhysicalNode> sourcesOf(PhysicalNode node) {
    return plan.sourcesOf(node);
  }

  /** An operator's inputs as they were before any reduction. */
  List<PhysicalNode> inputsOf(PhysicalNode node) {
    return mapAll(sourcesOf(node), this::unreduced);
  }

  PhysicalNode inputOf(PhysicalNode node) {
    return unreduced(sourcesOf(node).get(0));
  }

  /** The operator or, if a reduction put it there, the first one below it that the query needs. */
  PhysicalNode unreduced(PhysicalNode node) {
    if (isDetour(node)) {
      return unreduced(sourcesOf(node).get(0).input());
    }
    return isTest(node) ? unreduced(node.input()) : node;
  }

  boolean isDetour(PhysicalNode node) {
    return detours.contains(node);
  }

  /** Whether this is the temp of a detour. */
  boolean keepsForKeys(PhysicalNode node) {
    return keyTemps.contains(node);
  }

  static boolean isTest(PhysicalNode node) {
    return node.operator() instanceof Operator.Join join && join.isReduction();
  }

  private void countReaders(PhysicalNode node) {
    if (!(node.operator() instanceof Operator.TempScan reader)
        || readers.add(reader.fragment(), 1) == 0) {
      ownSources(node).forEach(this::countReaders);
    }
  }

  private void findReductions(PhysicalNode node, List<PhysicalNode> above) {
    if (!visited.add(node)) {
      return;
    }
    above.add(node);
    if (isTest(node)) {
      reductions.add(
          reduction(above)
              .orElseThrow(
                  () ->
                      broken(
                          fragmentOf(node),
                          node,
                          "a reduction is a semi join of one column with keys that are collected from the other input of a join above it")));
    }
    ownSources(node).forEach(input -> findReductions(input, above));
    above.remove(above.size() - 1);
  }

  /** Leaves out the collecting of keys. */
  private List<PhysicalNode> ownSources(PhysicalNode node) {
    return isTest(node) ? List.of(node.input()) : sourcesOf(node);
  }

  private Optional<Reduction> reduction(List<PhysicalNode> path) {
    PhysicalNode test = path.get(path.size() - 1);
    Operator.Join join = (Operator.Join) test.operator();
    PhysicalNode collector = test.inputs().get(1);
    while (collector.operator() instanceof Operator.Receive
        || collector.operator() instanceof Operator.Send
        || collector.operator() instanceof Operator.Aggregate) {
      collector = sourcesOf(collector).get(0);
    }
    List<Column> tested =
        keepIf(
            test.input().columns(),
            column ->
                Iterables.any(
                    join.expressions(), expression -> expression.columns().contains(column)));
    if (join.kind() != JoinKind.SEMI || tested.size() != 1 || collector.columns().size() != 1) {
      return Optional.empty();
    }
    for (int depth = path.size() - 2; depth >= 0; depth--) {
      PhysicalNode served = path.get(depth);
      if (served.operator() instanceof Operator.Join && !isTest(served)) {
        PhysicalNode origin =
            originOf(
                collector,
                served.inputs().get(isSame(served.input(), path.get(depth + 1)) ? 1 : 0));
        if (origin != null) {

          return Optional.of(
              new Reduction(
                  ImmutableList.copyOf(path.subList(depth + 1, path.size())),
                  collector,
                  origin,
                  collector.columns().get(0),
                  tested.get(0),
                  depth));
        }
      }
    }
    return Optional.empty();
  }

  private @Nullable PhysicalNode originOf(PhysicalNode collector, PhysicalNode node) {
    boolean readsTheSame =
        collector.operator() instanceof Operator.TempScan keys
            ? node.operator() instanceof Operator.TempScan rows
                && rows.fragment() == keys.fragment()
            : collector.operator() instanceof Operator.Scan
                && node.operator() instanceof Operator.Scan;
    if (readsTheSame && node.columns().containsAll(collector.columns())) {
      return node;
    }
    if (!(node.operator() instanceof Operator.TempScan) || mayBeDetour(node)) {
      for (PhysicalNode input : ownSources(node)) {
        PhysicalNode origin = originOf(collector, input);
        if (origin != null) {
          return origin;
        }
      }
    }
    return null;
  }

  private boolean mayBeDetour(PhysicalNode node) {
    return node.operator() instanceof Operator.TempScan reader
        && readers.count(reader.fragment()) == 1
        && reader.outputs().equals(reader.sources())
        && node.columns().equals(sourcesOf(node).get(0).columns());
  }

  private Fragment fragmentOf(PhysicalNode node) {
    return keepIf(
            plan.fragments(),
            fragment -> Iterables.any(fragment.nodes(), other -> isSame(node, other)))
        .get(0);
  }

  @SuppressWarnings("ReferenceEquality") // Two operators may look alike.
  private static boolean isSame(PhysicalNode one, PhysicalNode other) {
    return one == other;
  }
}
