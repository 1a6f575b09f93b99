package dev.shardplan.optimizer.pricing;

import static dev.shardplan.algebra.Immutables.concat;
import static dev.shardplan.algebra.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.Units;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cost.CostModel;
import dev.shardplan.optimizer.distribution.Candidate;
import dev.shardplan.optimizer.distribution.Planning;
import dev.shardplan.optimizer.distribution.Progress;
import dev.shardplan.optimizer.distribution.Settings;
import dev.shardplan.optimizer.distribution.Sites;
import dev.shardplan.optimizer.distribution.Topology;
import dev.shardplan.optimizer.planner.Fragmenter;
import dev.shardplan.optimizer.planner.Pushdown;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;

/** Gives a physical plan the figures that the search would have seen, had it built that plan. */
public record PlanPricer(Topology topology, Settings settings) {
  private static final Sites NO_SITES =
      new Sites(ImmutableList.of(), ImmutableList.of(), ImmutableList.of());

  /**
   * The estimates that the plan has are ignored. It is checked once its tables are the cluster's.
   */
  public Plan price(Plan given, BiConsumer<Plan, Cluster> checker) {
    Plan plan = TableBinding.to(topology.cluster(), given);
    checker.accept(plan, topology.cluster());
    PlanTree tree = new PlanTree(plan);
    Priced priced = price(tree, settings.model());
    refuseInfinitePrices(priced.fragmenter.fragments());
    // As in planning, operators get less memory each until together they fit.
    for (Optional<CostModel> thriftier = settings.model().withLessMemory();
        !priced.fragmenter.fitsInMemory() && thriftier.isPresent();
        thriftier = thriftier.get().withLessMemory()) {
      Priced spilling = price(tree, thriftier.get());
      if (!Double.isFinite(spilling.fragmenter.estimate().seconds())) {
        break;
      }
      priced = spilling;
    }
    return new Plan(
        priced.fragmenter.fragments(),
        plan.outputs(),
        priced.fragmenter.estimate(),
        plan.planning(),
        concat(topology.cluster().assumptions(), priced.assumptions));
  }

  /**
   * Whether the plan has a price at all. One that a search found may not: a tree of joins can be
   * read as another block than the one that was ordered, and then gets other estimates.
   */
  public boolean canPrice(Plan plan) {
    return Double.isFinite(
        price(new PlanTree(plan), settings.model()).fragmenter.estimate().seconds());
  }

  private record Priced(Fragmenter fragmenter, Set<String> assumptions) {}

  /**
   * The steps are the planner's own: the operators, then the reductions, then the sources' fees.
   */
  private Priced price(PlanTree tree, CostModel prices) {
    Planning planning =
        new Planning(
            topology, settings.withModel(prices), NO_SITES, new Progress(() -> false, null));
    Rebuilder operators = new Rebuilder(tree, planning);
    operators.rebuild(tree.root());
    Candidate reduced = new ReductionReplay(tree, operators, planning).replay();
    Candidate charged =
        charged(
            reduced, new Pushdown(planning, operators.scans().reads()), new IdentityHashMap<>());
    return new Priced(new Fragmenter(charged), planning.assumptions());
  }

  /** Where a source declines its part, that part runs as it stands, as it would in an executor. */
  private static Candidate charged(
      Candidate node, Pushdown sources, Map<Candidate, Candidate> done) {
    Candidate result = done.get(node);
    if (result == null) {
      Optional<Candidate> pushed =
          node.operator() instanceof Operator.Pushed
              ? sources.pushed(node.input())
              : Optional.empty();
      result =
          node.operator() instanceof Operator.Scan scan
              ? sources.fetching(node, scan)
              : pushed.orElseGet(
                  () ->
                      node.with(
                          mapAll(node.inputs(), input -> charged(input, sources, done)),
                          node.output()));
      done.put(node, result);
    }
    return result;
  }

  private static void refuseInfinitePrices(List<Fragment> fragments) {
    for (Fragment fragment : fragments) {
      for (PhysicalNode node : fragment.nodes()) {
        if (!Double.isFinite(node.estimate().seconds())) {
          throw PlanTree.broken(
              fragment,
              node,
              node.operator() instanceof Operator.Join join
                      && Double.isFinite(node.estimate().rows())
                  ? "it has no finite price; a build side that is copied to each machine cannot spill, and this one has "
                      + Units.bytes(join.build().of(node.inputs()).estimate().bytes())
                  : "it has no finite price");
        }
      }
    }
  }
}
