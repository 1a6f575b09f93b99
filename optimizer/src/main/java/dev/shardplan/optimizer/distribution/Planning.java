package dev.shardplan.optimizer.distribution;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.cluster.Engine;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.rows.JoinBlock;
import dev.shardplan.cost.rows.JoinEstimates;
import dev.shardplan.cost.rows.RelationEstimate;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** What the planning of one query needs everywhere, and the assumptions that it has to report. */
public record Planning(
    Topology topology, Settings settings, Sites sites, Progress progress, Set<String> assumptions) {
  public Planning(Topology topology, Settings settings, Sites sites, Progress progress) {
    this(topology, settings, sites, progress, new TreeSet<>());
  }

  /** This planning with one machine as its only site. */
  public Planning confinedTo(Layout machine) {
    ImmutableList<Layout> only = ImmutableList.of(machine);
    return new Planning(
        topology, settings, new Sites(ImmutableList.of(), only, only), progress, assumptions);
  }

  public Engine engine() {
    return topology.cluster().engine();
  }

  public CostModel model() {
    return settings.model();
  }

  public RelationEstimate estimate(LogicalNode node, List<RelationEstimate> inputs) {
    return settings.estimator().estimate(node, inputs, assumptions::add);
  }

  public JoinEstimates estimate(JoinBlock block) {
    return settings.estimator().estimate(block, assumptions::add);
  }
}
