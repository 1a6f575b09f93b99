package dev.shardplan.benchmarks;

import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.util.function.Supplier;

/**
 * Shardplan, to fragments. Each trial binds anew, so that no property cached on an operator carries
 * over.
 */
final class ShardplanContender implements Contender {
  private final Cluster cluster;
  private final Optimizer optimizer;

  ShardplanContender(Cluster cluster) {
    this.cluster = cluster;
    this.optimizer = Optimizer.forCluster(cluster);
  }

  @Override
  public Trial optimizing(String sql) {
    Supplier<LogicalPlan> binding = Sql.parseScript(sql, cluster).get(0);
    return () -> {
      LogicalPlan query = binding.get();
      return Contender.time(() -> optimizer.optimize(query));
    };
  }

  @Override
  public Trial preparing(String sql) {
    return () -> Contender.time(() -> optimizer.optimize(Sql.parse(sql, cluster)));
  }
}
