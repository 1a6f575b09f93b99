package dev.shardplan.optimizer.compare;

import static dev.shardplan.algebra.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.shardplan.algebra.InvalidPlanException;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.Machine;
import dev.shardplan.cluster.Placement;
import dev.shardplan.cost.Spread;
import dev.shardplan.optimizer.distribution.Topology;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** How each operator's rows are divided among its machines, if no key is heavier than another. */
final class Shares {
  private final Plan plan;
  private final Map<String, Machine> machines;
  private final Map<PhysicalNode, Spread> spreads = new IdentityHashMap<>();

  Shares(Plan plan, Cluster cluster) {
    this.plan = plan;
    this.machines = Maps.uniqueIndex(cluster.machines(), Machine::name);
    plan.fragments()
        .forEach(fragment -> fragment.nodes().forEach(node -> spreads.put(node, derive(node))));
  }

  Spread of(PhysicalNode node) {
    return requireNonNull(spreads.get(node));
  }

  /** Where a send leaves its rows. */
  Spread after(Operator.Send send) {
    if (send.routing() == Operator.Routing.BROADCAST) {
      return Spread.onEach(mapAll(send.targets(), this::machine));
    }
    Map<Machine, Double> buckets = new HashMap<>();
    send.targets().forEach(target -> buckets.merge(machine(target), 1.0, Double::sum));
    return Spread.divided(buckets);
  }

  private Spread derive(PhysicalNode node) {
    List<PhysicalNode> inputs = plan.sourcesOf(node);
    if (node.operator() instanceof Operator.Receive) {
      return after((Operator.Send) inputs.get(0).operator());
    }
    Map<Machine, Double> rows = new HashMap<>();
    if (node.operator() instanceof Operator.Scan scan
        && scan.table() instanceof ClusterTable table
        && table.placement().kind() != Placement.Kind.REPLICATED) {
      double[] weights = Topology.weights(table.placement());
      scan.shards()
          .forEach(read -> rows.merge(machine(read.machine()), weights[read.shard()], Double::sum));
    } else if (node.operator() instanceof Operator.Union) {
      for (PhysicalNode input : inputs) {
        Spread spread = of(input);
        for (int i = 0; i < spread.machines().size(); i++) {
          rows.merge(
              spread.machines().get(i), input.estimate().rows() * spread.share(i), Double::sum);
        }
      }
    } else if (!inputs.isEmpty()) {
      return of(of(inputs.get(0)).isReplicated() ? inputs.get(inputs.size() - 1) : inputs.get(0));
    }
    return rows.isEmpty()
        ? Spread.onEach(mapAll(node.machines(), this::machine))
        : Spread.divided(rows);
  }

  private Machine machine(String name) {
    Machine machine = machines.get(name);
    if (machine == null) {
      throw new InvalidPlanException("the plan runs on \"" + name + "\", which the cluster lacks");
    }
    return machine;
  }
}
