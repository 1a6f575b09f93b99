package dev.shardplan.spark;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.ImmutableMap;
import dev.shardplan.algebra.Limits;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.algebra.check.StructureCheck;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Runs plans on Spark exactly as they stand: their join order, algorithms, build sides, sends and
 * temps. Each machine of the cluster state is one partition, and so one task at a time.
 *
 * <pre>{@code
 * Cluster cluster = SparkCluster.of(spark);
 * Plan plan = Optimizer.forCluster(cluster).optimize(Sql.parse(sql, cluster));
 * Dataset<Row> rows = SparkExecutor.of(spark, cluster).run(plan);
 * }</pre>
 *
 * <p>It works in a copy of the session, whose settings it leaves alone. It sees the temporary views
 * that the session had when it was made. Thread-safe.
 */
public final class SparkExecutor {
  private final org.apache.spark.sql.classic.SparkSession user;
  private final org.apache.spark.sql.classic.SparkSession own;
  private final Cluster cluster;
  private final Interpreter interpreter;

  private SparkExecutor(
      org.apache.spark.sql.classic.SparkSession user,
      org.apache.spark.sql.classic.SparkSession own,
      Cluster cluster,
      UserFunctions functions) {
    this.user = user;
    this.own = own;
    this.cluster = cluster;
    this.interpreter = new Interpreter(functions);
  }

  public static SparkExecutor of(SparkSession spark, Cluster cluster) {
    if (!(spark instanceof org.apache.spark.sql.classic.SparkSession user)) {
      throw new ShardplanException("a Spark Connect session cannot be given a physical plan");
    }
    org.apache.spark.sql.classic.SparkSession own = user.cloneSession();
    ImmutableMap.of(
            "files.minPartitionNum", String.valueOf(cluster.machines().size()),
            "files.openCostInBytes", "1m",
            "sources.bucketing.enabled", "true",
            "broadcastTimeout", "-1",
            "timeType.enabled", "true",
            // It would shift stored timestamps by the session's time zone.
            "parquet.int96TimestampConversion", "false",
            // A shuffle that is computed again may differ; all its readers then start over.
            "shuffle.orderIndependentChecksum.enabled", "true",
            "shuffle.orderIndependentChecksum.enableFullRetryOnMismatch", "true",
            // To Spark each of our phases is a complete aggregation.
            "codegen.aggregate.map.twolevel.partialOnly", "false",
            // An operand of AND or OR must not run ahead of the one that guards it.
            "subexpressionElimination.skipForShortcutExpr", "true")
        .forEach((name, value) -> own.conf().set("spark.sql." + name, value));
    return new SparkExecutor(user, own, cluster, List::of);
  }

  /** This executor, able to run the functions that {@link Cluster#withFunctions} added. */
  public SparkExecutor withFunctions(UserFunctions functions) {
    return new SparkExecutor(user, own, cluster, functions);
  }

  /** The plan's rows, in the user's session. Nothing runs until an action needs them. */
  public Dataset<Row> run(Plan plan) {
    return prepare(plan).dataset(user);
  }

  /**
   * The plan as Spark's operators, to look at or to run.
   *
   * @throws InvalidPlanException if the plan is malformed, or does not fit the cluster
   * @throws InvalidClusterException if Spark cannot read a table as the cluster state describes it
   */
  public SparkQuery prepare(Plan plan) {
    return new SparkQuery(
        own, plan.outputs(), () -> Limits.withinStack(() -> own.withActive(() -> lower(plan))));
  }

  private Stages lower(Plan plan) {
    StructureCheck.check(plan);
    plan.checkBound();
    DriverReads driver = new DriverReads(cluster);
    Stages stages = new Stages(own.sparkContext(), driver::run);
    stages.add(
        new Lowering(plan, new Scans(own, cluster, driver), interpreter, stages)
            .lower(plan.result().root())
            .narrow(mapAll(plan.outputs(), LogicalPlan.Output::column))
            .plan());
    return stages;
  }
}
