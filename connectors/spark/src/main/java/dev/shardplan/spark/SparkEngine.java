package dev.shardplan.spark;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.Profile;
import dev.shardplan.embedded.QueryResult;
import dev.shardplan.embedded.RunningEngine;
import java.util.List;
import java.util.ServiceLoader;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** A session as the command line's engine. Closing it stops the session. */
public record SparkEngine(SparkSession spark) implements RunningEngine {
  /** For {@link ServiceLoader}. */
  public static final class Starter implements RunningEngine.Starter {
    public Starter() {}

    @Override
    public String name() {
      return "spark";
    }

    @Override
    public RunningEngine start(@Nullable String master) {
      return new SparkEngine(SparkSessions.start(master == null ? "local[*]" : master));
    }
  }

  @Override
  public Function<Plan, QueryResult> executorFor(Cluster cluster) {
    SparkExecutor executor = SparkExecutor.of(spark, cluster);
    return plan -> {
      ImmutableList.Builder<List<@Nullable Object>> rows = ImmutableList.builder();
      Traffic traffic = Traffic.of(spark, () -> rows.addAll(executor.prepare(plan).collect()));
      return new QueryResult(
          mapAll(
              plan.outputs(),
              output -> new QueryResult.Heading(output.name(), output.column().type())),
          rows.build(),
          Profile.ofTotals(traffic.seconds(), traffic.bytes()));
    };
  }

  @Override
  public int tasksAtOnce() {
    return SparkCluster.slots(spark.sparkContext());
  }

  @Override
  public void close() {
    spark.stop();
  }
}
