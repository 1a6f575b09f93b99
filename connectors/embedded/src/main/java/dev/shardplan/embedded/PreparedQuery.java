package dev.shardplan.embedded;

import dev.shardplan.algebra.Limits;
import dev.shardplan.algebra.expression.ParameterValues;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.physical.PlanRoutes;
import dev.shardplan.cluster.adapter.Snapshots;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A generic plan that has been checked once, to be run with many values. Where the values leave one
 * shard, the query goes to its database as a statement that is already written. Thread-safe.
 */
public final class PreparedQuery {
  private final EmbeddedExecutor executor;
  private final Plan generic;
  private final PlanRoutes routes;
  private final Results results;
  private final @Nullable SingleShardQuery singleShard;

  PreparedQuery(EmbeddedExecutor executor, Plan generic, @Nullable SingleShardQuery singleShard) {
    this.executor = executor;
    this.generic = generic;
    this.routes = new PlanRoutes(generic);
    this.results = new Results(generic);
    this.singleShard = singleShard;
  }

  /**
   * As {@link EmbeddedExecutor#run(Plan)} of the bound plan, but the profile has only totals.
   *
   * @throws InvalidQueryException if a value is missing, or does not fit its type
   */
  public QueryResult run(ParameterValues given) {
    long start = System.nanoTime();
    ParameterValues values = given.started();
    try (Snapshots snapshots = new Snapshots()) {
      return Limits.withinStack(
          () -> {
            Optional<SingleShardQuery.Answer> answer =
                singleShard == null
                    ? Optional.empty()
                    : singleShard.open(values, snapshots, /* isLast= */ true);
            if (answer.isPresent()) {
              return results.of(
                  executor.finish(generic, answer.get(), values, snapshots),
                  seconds -> Profile.ofTotals(seconds, 0),
                  start);
            }
            Plan bound = routes.bind(values);
            Meter meter = executor.meterOf(bound);
            return new Results(bound)
                .of(
                    executor.open(
                        bound, meter, snapshots, /* ownsSnapshots= */ true, /* countsRows= */ true),
                    seconds -> Profile.ofTotals(seconds, meter.networkBytes()),
                    start);
          });
    }
  }

  /** With values for {@code $1}, {@code $2} and so on, or for the question marks. */
  public QueryResult run(@Nullable Object... values) {
    return run(ParameterValues.inOrder(values));
  }
}
