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
  private final int plans;

  /** More than one plan means alternatives. */
  ShardplanContender(Optimizer optimizer, int plans) {
    this.plans = plans;
    this.cluster = optimizer.cluster();
    this.optimizer = optimizer;
  }

  @Override
  public Trial optimizing(String sql) {
    Supplier<LogicalPlan> binding = Sql.parseScript(sql, cluster).get(0);
    return () -> {
      LogicalPlan query = binding.get();
      return Contender.time(() -> plan(query));
    };
  }

  @Override
  public Trial preparing(String sql) {
    return () -> Contender.time(() -> plan(Sql.parse(sql, cluster)));
  }

  private Object plan(LogicalPlan query) {
    return plans == 1 ? optimizer.optimize(query) : optimizer.alternatives(query, plans);
  }
}
