package dev.shardplan.optimizer.pricing;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.Units;
import dev.shardplan.algebra.check.Rules;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Origins;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cost.CostModel;
import dev.shardplan.optimizer.context.PlanningContext;
import dev.shardplan.optimizer.context.Progress;
import dev.shardplan.optimizer.context.Settings;
import dev.shardplan.optimizer.distribution.ExchangeTargets;
import dev.shardplan.optimizer.distribution.Topology;
import dev.shardplan.optimizer.physical.Candidate;
import dev.shardplan.optimizer.physical.FirstRows;
import dev.shardplan.optimizer.physical.Fragmenter;
import dev.shardplan.optimizer.pushdown.Pushdown;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/** Gives a physical plan the figures that the search would have seen, had it built that plan. */
public record PlanPricer(Topology topology, Settings settings) {
  private static final ExchangeTargets NO_TARGETS =
      new ExchangeTargets(ImmutableList.of(), ImmutableList.of(), ImmutableList.of());

  /**
   * The estimates that the plan has are ignored. It is checked once its tables are the cluster's.
   */
  public Plan price(Plan given, BiConsumer<Plan, Cluster> checker) {
    Plan plan = TableBinding.to(topology.cluster(), given);
    checker.accept(plan, topology.cluster());
    Origins origins = Origins.of(plan);
    Priced priced = price(plan, origins, settings.model());
    refuseInfinitePrices(priced.fragmenter.fragments());
    // As in planning, operators get less memory each until together they fit.
    for (Optional<CostModel> thriftier = settings.model().withLessMemory();
        !priced.fragmenter.fitsInMemory() && thriftier.isPresent();
        thriftier = thriftier.get().withLessMemory()) {
      Priced spilling = price(plan, origins, thriftier.get());
      if (!Double.isFinite(spilling.fragmenter.estimate().seconds())) {
        break;
      }
      priced = spilling;
    }
    return priced.fragmenter.plan(plan.outputs(), plan.planning(), priced.assumptions);
  }

  private record Priced(Fragmenter fragmenter, ImmutableList<String> assumptions) {}

  /**
   * The steps are the planner's own: the operators, then the runtime filters, then the sources'
   * fees.
   */
  private Priced price(Plan plan, Origins origins, CostModel prices) {
    PlanningContext planning =
        new PlanningContext(
            topology, settings.withModel(prices), NO_TARGETS, new Progress(() -> false, null));
    PlanEstimator operators = new PlanEstimator(origins, planning);
    Candidate reduced = RuntimeFilterReplay.of(plan, operators);
    Pushdown sources = new Pushdown(planning, operators.reads);
    Candidate charged = reduced.rewrite((before, node) -> charged(before, node, sources));
    return new Priced(
        new Fragmenter(FirstRows.apply(charged, planning.engine())), planning.allAssumptions());
  }

  /** Where a source declines its part, that part runs as it stands, as it would in an executor. */
  private static Candidate charged(Candidate before, Candidate node, Pushdown sources) {
    if (node.operator() instanceof Operator.Scan scan) {
      return sources.fetching(node, scan);
    }
    return node.operator() instanceof Operator.Pushed
        ? sources.pushed(before.input()).orElse(node)
        : node;
  }

  private static void refuseInfinitePrices(List<Fragment> fragments) {
    for (Fragment fragment : fragments) {
      for (PhysicalNode node : fragment.nodes()) {
        if (!Double.isFinite(node.estimate().seconds())) {
          throw new Rules(fragment, node)
              .broken(
                  node.operator() instanceof Operator.Join join
                          && Double.isFinite(node.estimate().rows())
                      ? "it has no finite price; a build side that is copied to each machine cannot spill, and this one has "
                          + Units.bytes(join.build().of(node.inputs()).estimate().bytes())
                      : node.operator() instanceof Operator.Send send
                              && send.routing() == Operator.Routing.BROADCAST
                          ? "it has no finite price; it copies more to each machine than the engine may broadcast"
                          : "it has no finite price");
        }
      }
    }
  }
}
