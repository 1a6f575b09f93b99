package dev.shardplan.spark;

import static dev.shardplan.spark.Scala.list;
import static dev.shardplan.spark.Scala.seq;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.shardplan.algebra.expression.Column;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkContext$;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.ApplyColumnarRulesAndInsertTransitions;
import org.apache.spark.sql.execution.CollapseCodegenStages;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.apache.spark.sql.types.DataType;

/**
 * The steps of one run of a query: what the driver reads, temps and Bloom filters, and last the
 * result.
 */
final class Stages {
  private static final String TEMP_SCAN = "TempScan";
  private static final String INTERRUPTS = SparkContext$.MODULE$.SPARK_JOB_INTERRUPT_ON_CANCEL();
  private static final Duration BETWEEN_CANCELS = Duration.ofMillis(20);

  private final SparkContext context;
  private final Runnable readOnDriver;
  private final List<SparkPlan> trees = new ArrayList<>();
  private final List<Runnable> pending = new ArrayList<>();
  private final List<JavaRDD<InternalRow>> kept = new ArrayList<>();
  private final List<Future<?>> broadcasts = new ArrayList<>();
  private final AtomicInteger generatedClasses = new AtomicInteger();

  Stages(SparkContext context, Runnable readOnDriver) {
    this.context = context;
    this.readOnDriver = readOnDriver;
  }

  SparkContext context() {
    return context;
  }

  List<SparkPlan> trees() {
    return ImmutableList.copyOf(trees);
  }

  SparkPlan result() {
    return trees.get(trees.size() - 1);
  }

  /** Adds a tree. Of Spark's rules for physical plans, applies just those that generate code. */
  void add(SparkPlan tree) {
    trees.add(
        new CollapseCodegenStages(generatedClasses)
            .apply(new ApplyColumnarRulesAndInsertTransitions(seq(List.of()), false).apply(tree)));
  }

  void runFirst(SparkPlan tree, Consumer<SparkPlan> action) {
    add(tree);
    SparkPlan ready = trees.get(trees.size() - 1);
    pending.add(
        () -> {
          startBroadcasts(ready, any -> true);
          action.accept(ready);
        });
  }

  /**
   * Computes the rows once and keeps each partition where it is. Gives a reader each time.
   *
   * <p>A checkpoint cannot be computed again when its executor is lost. A second run might give
   * later readers other rows, as with {@code random()}, a LIMIT, or ties in a window.
   */
  Supplier<Rows> keep(Rows rows) {
    AtomicReference<JavaRDD<InternalRow>> temp = new AtomicReference<>();
    runFirst(
        rows.plan(),
        tree -> {
          temp.set(fill(Scala.run(tree)));
        });
    return () -> reader(rows.columns(), rows.types(), () -> requireNonNull(temp.get()));
  }

  /** Computes the rows now, and keeps them until the run ends. */
  JavaRDD<InternalRow> fill(JavaRDD<InternalRow> rows) {
    JavaRDD<InternalRow> filled = rows.map(InternalRow::copy).rdd().localCheckpoint().toJavaRDD();
    kept.add(filled);
    filled.foreachPartition(unused -> {});
    return filled;
  }

  /** Reads rows that an earlier step has left. */
  static Rows reader(
      List<Column> columns, List<DataType> types, Supplier<JavaRDD<InternalRow>> rows) {
    return Rows.computed(TEMP_SCAN, columns, types, List.of(), none -> rows.get());
  }

  /** The steps of a part of the query that is lowered while these run. */
  Stages nested() {
    return new Stages(context, readOnDriver);
  }

  /** Runs all steps, with the action as the last. However it ends, it leaves no job and no temp. */
  <T> T run(Function<SparkPlan, T> action) {
    String tag = "shardplan-" + UUID.randomUUID();
    String interrupts = context.getLocalProperty(INTERRUPTS);
    context.addJobTag(tag);
    context.setInterruptOnCancel(true);
    try {
      readOnDriver.run();
      // Those that need no temp and no filter do not wait for them.
      trees.forEach(tree -> startBroadcasts(tree, node -> !node.exists(Stages::needsStage)));
      pending.forEach(Runnable::run);
      startBroadcasts(result(), any -> true);
      return action.apply(result());
    } finally {
      context.removeJobTag(tag);
      context.setLocalProperty(INTERRUPTS, interrupts);
      if (!context.isStopped()) {
        cancel(tag);
        kept.forEach(temp -> context.unpersistRDD(temp.id(), false));
      }
    }
  }

  private void startBroadcasts(SparkPlan node, Predicate<SparkPlan> isReady) {
    list(node.children()).forEach(child -> startBroadcasts(child, isReady));
    if (node instanceof BroadcastExchangeExec broadcast && isReady.test(node)) {
      broadcasts.add(broadcast.relationFuture());
    }
  }

  private static boolean needsStage(SparkPlan node) {
    return node.nodeName().equals(TEMP_SCAN)
        || (node instanceof FilterExec filter && KeyBits.isTestedBy(filter.condition()));
  }

  /** Each broadcast has a thread of its own, which may submit its job after a cancel. */
  private void cancel(String tag) {
    context.cancelJobsWithTag(tag);
    while (!broadcasts.stream().allMatch(Future::isDone) && !context.isStopped()) {
      Uninterruptibles.sleepUninterruptibly(BETWEEN_CANCELS);
      context.cancelJobsWithTag(tag);
    }
  }
}
