package dev.shardplan.optimizer.context;

import static dev.shardplan.algebra.internal.Immutables.concat;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.cluster.Engine;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.rows.JoinBlock;
import dev.shardplan.cost.rows.JoinEstimates;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.optimizer.distribution.ExchangeTargets;
import dev.shardplan.optimizer.distribution.Partitioning;
import dev.shardplan.optimizer.distribution.Topology;
import dev.shardplan.optimizer.physical.Orders;
import dev.shardplan.optimizer.physical.Pricer;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** What the planning of one query needs everywhere, and the assumptions that it has to report. */
public record PlanningContext(
    Topology topology,
    Settings settings,
    ExchangeTargets targets,
    Progress progress,
    Set<String> assumptions) {
  public PlanningContext(
      Topology topology, Settings settings, ExchangeTargets targets, Progress progress) {
    this(topology, settings, targets, progress, new TreeSet<>());
  }

  /** This planning with one machine as its only target. */
  public PlanningContext confinedTo(Partitioning machine) {
    ImmutableList<Partitioning> only = ImmutableList.of(machine);
    return new PlanningContext(
        topology,
        settings,
        new ExchangeTargets(ImmutableList.of(), only, only),
        progress,
        assumptions);
  }

  public Engine engine() {
    return topology.cluster().engine();
  }

  public CostModel model() {
    return settings.model();
  }

  public Pricer pricer() {
    return new Pricer(topology, model());
  }

  public Orders orders() {
    return new Orders(pricer(), !settings.untried().contains(Orders.OF_INDEXES));
  }

  /** Those of the cluster too. */
  public ImmutableList<String> allAssumptions() {
    return concat(topology.cluster().assumptions(), assumptions);
  }

  public RelationEstimate estimate(LogicalNode node, List<RelationEstimate> inputs) {
    return settings.estimator().estimate(node, inputs, assumptions::add);
  }

  public JoinEstimates estimate(JoinBlock block) {
    return settings.estimator().estimate(block, assumptions::add);
  }
}
