package dev.shardplan.catalyst;

import dev.shardplan.catalyst.translation.JoinWriter;
import dev.shardplan.catalyst.translation.SparksJoins;
import dev.shardplan.catalyst.trees.Trees;
import java.util.Arrays;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.HintInfo;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.LogicalQueryStage;
import org.apache.spark.sql.catalyst.plans.logical.SHUFFLE_HASH$;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;

/**
 * While a query runs, joins two shuffled inputs by a hash table in place of two sorts, if one has
 * turned out small enough. Spark's hash join cannot spill, so no estimate may decide this. Only the
 * joins that we planned are changed.
 */
final class ChooseHashJoins extends Rule<LogicalPlan> {
  /**
   * Of a task's memory, what the rows of one table may take. A task may hold several, and each
   * needs as much again.
   */
  private static final double MEMORY_SHARE = 0.1;

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return Fallback.around(plan, new Options(conf()), () -> withHashJoins(plan));
  }

  private LogicalPlan withHashJoins(LogicalPlan plan) {
    LogicalPlan node = plan.mapChildren(this::withHashJoins);
    if (!(node instanceof Join join)
        || node.getTagValue(JoinWriter.OURS).isEmpty()
        || !join.hint().isEmpty()
        || !SparksJoins.hasKeys(join)
        || SparksJoins.broadcastSide(join).isPresent()
        || isRunning(join.left())
        || isRunning(join.right())) {
      return node;
    }
    double left =
        SparksJoins.SELECTION.canBuildShuffledHashJoinLeft(join.joinType())
            ? bytesToBuild(join.left())
            : Double.POSITIVE_INFINITY;
    double right =
        SparksJoins.SELECTION.canBuildShuffledHashJoinRight(join.joinType())
            ? bytesToBuild(join.right())
            : Double.POSITIVE_INFINITY;
    if (Double.isInfinite(Math.min(left, right))) {
      return node;
    }
    Option<HintInfo> build = Option.apply(new HintInfo(Option.apply(SHUFFLE_HASH$.MODULE$)));
    return Trees.withFields(
        node,
        JoinHint.class,
        none ->
            left < right
                ? new JoinHint(build, Option.empty())
                : new JoinHint(Option.empty(), build));
  }

  /** It may yet turn out small enough to be broadcast. */
  private static boolean isRunning(LogicalPlan input) {
    return input.exists(node -> node instanceof LogicalQueryStage stage && !stage.isMaterialized());
  }

  /** Infinite unless the input is a finished shuffle, and the rows of each task are sure to fit. */
  private double bytesToBuild(LogicalPlan input) {
    if (!(input instanceof LogicalQueryStage logical
            && logical.physicalPlan() instanceof ShuffleQueryStageExec stage)
        || stage.mapStats().isEmpty()) {
      return Double.POSITIVE_INFINITY;
    }
    long[] compressed = stage.mapStats().get().bytesByPartitionId();
    double bytes = input.stats().sizeInBytes().doubleValue();
    double all = (double) Math.max(1, Arrays.stream(compressed).sum());
    long coalesced = (Long) conf().getConf(SQLConf.ADVISORY_PARTITION_SIZE_IN_BYTES());
    double largest =
        Math.max(
            (double) Arrays.stream(compressed).max().orElse(0), Math.min(all, (double) coalesced));
    return bytes * largest / all
            <= MEMORY_SHARE * Executors.of(SparkSession.active().sparkContext()).memoryOfATask()
        ? bytes
        : Double.POSITIVE_INFINITY;
  }
}
