package dev.shardplan.optimizer.distribution;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.cluster.Engine;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.rows.JoinBlock;
import dev.shardplan.cost.rows.JoinEstimates;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.cost.rows.RowEstimator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** What the planning of one query needs everywhere, and what it has to report. */
public final class Planning {
  private final Topology topology;
  private final RowEstimator estimator;
  private final CostModel model;
  private final int budget;
  private final Sites sites;
  private final Set<String> assumptions = new TreeSet<>();
  private boolean exact = true;

  public Planning(
      Topology topology, RowEstimator estimator, CostModel model, int budget, Sites sites) {
    this.topology = topology;
    this.estimator = estimator;
    this.model = model;
    this.budget = budget;
    this.sites = sites;
  }

  /** This planning with one machine as its only site. */
  public Planning confinedTo(Layout machine) {
    ImmutableList<Layout> only = ImmutableList.of(machine);
    return new Planning(
        topology, estimator, model, budget, new Sites(ImmutableList.of(), only, only));
  }

  public Topology topology() {
    return topology;
  }

  public Engine engine() {
    return topology.cluster().engine();
  }

  public CostModel model() {
    return model;
  }

  /** The most connected sub-joins that one exact search may have. */
  public int budget() {
    return budget;
  }

  public Sites sites() {
    return sites;
  }

  public RelationEstimate estimate(LogicalNode node, List<RelationEstimate> inputs) {
    return estimator.estimate(node, inputs, assumptions::add);
  }

  public JoinEstimates estimate(JoinBlock block) {
    return estimator.estimate(block, assumptions::add);
  }

  public Set<String> assumptions() {
    return assumptions;
  }

  public boolean isExact() {
    return exact;
  }

  public void markInexact() {
    exact = false;
  }
}
