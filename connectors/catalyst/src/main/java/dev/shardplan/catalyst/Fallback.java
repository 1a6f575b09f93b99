package dev.shardplan.catalyst;

import static java.util.Objects.requireNonNull;

import dev.shardplan.algebra.ShardplanException;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Whatever goes wrong in one of our rules, Spark's plan is still there. */
final class Fallback {
  static final Logger LOG = LoggerFactory.getLogger(ShardplanExtensions.class);

  /** Carries a checked exception through Spark's functions. */
  static final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;

    Failure(Exception cause) {
      super(cause);
    }
  }

  private Fallback() {}

  static LogicalPlan around(LogicalPlan plan, Options options, Supplier<LogicalPlan> rule) {
    try {
      return rule.get();
    } catch (Exception | LinkageError | AssertionError | StackOverflowError e) {
      // Scala throws checked exceptions without declaring them.
      Throwable failure = e instanceof Failure ? requireNonNull(e.getCause()) : e;
      if (failure instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      String reason =
          failure instanceof TimeoutException
              ? "planning took longer than spark.shardplan.deadline"
              : failure.toString().lines().findFirst().orElse("");
      if (options.isStrict()) {
        throw new ShardplanException("Shardplan failed: " + reason, failure);
      }
      LOG.warn("Shardplan leaves the query as Spark planned it: {}", reason);
      LOG.debug("The failure", failure);
      return Verdict.left(reason).on(plan);
    }
  }
}
