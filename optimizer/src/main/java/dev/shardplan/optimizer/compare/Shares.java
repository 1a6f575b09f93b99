package dev.shardplan.optimizer.compare;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Origin;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.Spread;
import dev.shardplan.optimizer.distribution.Topology;
import dev.shardplan.optimizer.physical.Candidate;
import dev.shardplan.optimizer.physical.Output;
import dev.shardplan.optimizer.physical.Pricer;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** How each operator's rows are divided among its machines, if no key is heavier than another. */
final class Shares {
  private final Topology topology;
  private final Map<PhysicalNode, Candidate> derived = new IdentityHashMap<>();

  Shares(Plan plan, Cluster cluster) {
    topology = new Topology(cluster);
    Pricer pricer = new Pricer(topology, CostModel.standard());
    for (PhysicalNode node : plan.nodes()) {
      List<Candidate> inputs =
          mapAll(plan.sourcesOf(node), input -> requireNonNull(derived.get(input)));
      derived.put(
          node,
          pricer.derive(
              node,
              inputs,
              new Output(node.columns(), node.estimate().rows(), 0),
              Origin.Step.OWN));
    }
  }

  Spread of(PhysicalNode node) {
    return requireNonNull(derived.get(node)).load();
  }

  /** Where a send leaves its rows. */
  Spread after(Operator.Send send) {
    return topology.after(send).spread();
  }
}
