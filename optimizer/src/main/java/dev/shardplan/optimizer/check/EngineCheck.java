package dev.shardplan.optimizer.check;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.check.Rules;
import dev.shardplan.algebra.function.KeyFilters;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.LimitOperator;
import dev.shardplan.algebra.physical.LoopOperator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.Engine;
import dev.shardplan.cluster.Machine;
import java.util.Collections;
import java.util.Set;

/**
 * Checks that a plan uses only machines that are up, and only what the cluster's engine can run.
 */
public final class EngineCheck {
  private EngineCheck() {}

  public static void check(Plan plan, Cluster cluster) {
    Set<String> down = Set.copyOf(mapAll(cluster.down(), Machine::name));
    for (Fragment fragment : plan.fragments()) {
      for (PhysicalNode node : fragment.nodes()) {
        Rules rules = new Rules(fragment, node);
        rules.require(
            down.isEmpty() || Collections.disjoint(down, node.machines()),
            "it runs on a machine that is down");
        rules.require(
            canRun(cluster.engine(), node.operator()), "the cluster's engine cannot run it");
      }
    }
  }

  private static boolean canRun(Engine engine, Operator operator) {
    if (operator instanceof Operator.Scan scan) {
      return scan.index() == null || engine.has(Engine.Extra.INDEXES);
    }
    if (!operator.sortedBy().isEmpty() && !engine.has(Engine.Extra.SORTED_INPUTS)) {
      return false;
    }
    if (operator instanceof Operator.Join join) {
      return engine.joins().contains(join.algorithm())
          && (join.build() == Operator.Side.RIGHT
              || join.algorithm() == Operator.JoinAlgorithm.LOOKUP
              || engine.buildLeft().contains(join.kind()));
    }
    if (operator instanceof Operator.Aggregate aggregate) {
      return engine.bloomFilters()
          || aggregate.calls().stream().noneMatch(call -> call.function() == KeyFilters.BUILD);
    }
    if (operator instanceof LimitOperator.GroupLimit
        || operator instanceof LimitOperator.FirstShards) {
      return engine.has(
          operator instanceof LimitOperator.GroupLimit
              ? Engine.Extra.GROUP_LIMITS
              : Engine.Extra.ORDERED_SHARDS);
    }
    if (operator instanceof Operator.Send send) {
      return (engine.skewJoins() || send.heavy() == null)
          && (send.table() == null || send.toCopies() || engine.has(Engine.Extra.SHARD_ROUTING));
    }
    return engine.temps()
        || !(operator instanceof Operator.Temp || operator instanceof LoopOperator.Loop);
  }
}
