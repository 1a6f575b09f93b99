package dev.shardplan.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.Optimizer;
import java.sql.SQLException;
import java.util.concurrent.Callable;

/**
 * An optimizer under test. Each one times itself, since DuckDB's optimizer cannot be called alone.
 */
interface Contender {
  /** One query, ready to be planned again and again. */
  @FunctionalInterface
  interface Trial {
    /** Plans the query once, and gives the nanoseconds that the timed part took. */
    long nanos() throws Exception;
  }

  /** From a bound logical plan to an optimized one. */
  Trial optimizing(String sql) throws Exception;

  /** From SQL text to an optimized plan. */
  Trial preparing(String sql) throws Exception;

  static Contender named(String name, Cluster cluster) throws SQLException {
    return switch (name) {
      case "shardplan" -> new ShardplanContender(Optimizer.forCluster(cluster), 1);
      case "budget-1000" ->
          new ShardplanContender(Optimizer.forCluster(cluster).withSearchBudget(1_000), 1);
      case "alternatives" -> new ShardplanContender(Optimizer.forCluster(cluster), 5);
      case "duckdb" -> new DuckDbContender(cluster);
      case "calcite" -> new CalciteContender(cluster);
      default -> throw new IllegalArgumentException("unknown optimizer " + name);
    };
  }

  /** The time of a call. Its result is used, so that the compiler cannot drop it. */
  static long time(Callable<?> work) throws Exception {
    long start = System.nanoTime();
    Object result = work.call();
    long nanos = System.nanoTime() - start;
    requireNonNull(result);
    return nanos;
  }
}
