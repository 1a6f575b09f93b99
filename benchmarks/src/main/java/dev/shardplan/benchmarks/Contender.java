package dev.shardplan.benchmarks;

import static java.util.Objects.requireNonNull;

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

  /** The time of a call. Its result is used, so that the compiler cannot drop it. */
  static long time(Callable<?> work) throws Exception {
    long start = System.nanoTime();
    Object result = work.call();
    long nanos = System.nanoTime() - start;
    requireNonNull(result);
    return nanos;
  }
}
