package dev.shardplan.optimizer.pricing;

import static dev.shardplan.algebra.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cluster.Machine;
import dev.shardplan.cost.Spread;
import dev.shardplan.optimizer.distribution.Candidate;
import dev.shardplan.optimizer.distribution.Distribution;
import dev.shardplan.optimizer.distribution.Layout;
import dev.shardplan.optimizer.distribution.Partitioning;
import dev.shardplan.optimizer.distribution.Planning;
import dev.shardplan.optimizer.distribution.Topology;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Turns the names of machines that a plan has into the planner's layouts. */
final class Places {
  private final Planning planning;
  private final Topology topology;
  private final Map<String, Machine> machines;

  Places(Planning planning) {
    this.planning = planning;
    this.topology = planning.topology();
    this.machines = Maps.uniqueIndex(topology.cluster().machines(), Machine::name);
  }

  List<Machine> machines(List<String> names) {
    return mapAll(names, name -> requireNonNull(machines.get(name)));
  }

  Layout onEach(List<String> names) {
    return topology.layout(Spread.onEach(ImmutableSet.copyOf(machines(names))));
  }

  Layout after(Operator.Send send) {
    return send.routing() == Operator.Routing.HASH
        ? topology.layout(Partitioning.hashed(machines(send.targets())))
        : onEach(send.targets());
  }

  /** The receive of some rows' send, which loads its targets as its layout says. */
  Candidate received(Candidate rows, Operator.Send send) {
    return rows.sent(send, after(send), after(send), 1, planning.model());
  }

  /**
   * The distribution if it is on just these machines, and else its shares, with none for the rest.
   */
  Distribution on(List<String> names, Distribution distribution) {
    Spread spread = distribution.layout().spread();
    if (Set.copyOf(spread.names()).equals(Set.copyOf(names))) {
      return distribution;
    }
    Map<Machine, Double> shares = new HashMap<>(Maps.toMap(machines(names), machine -> 0.0));
    for (int i = 0; i < spread.machines().size(); i++) {
      shares.replace(spread.machines().get(i), spread.share(i));
    }
    return Distribution.of(topology.layout(Spread.divided(shares)));
  }
}
