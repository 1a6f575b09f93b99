package dev.shardplan.spark;

import static dev.shardplan.spark.Scala.list;
import static dev.shardplan.spark.Scala.seq;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.ApplyColumnarRulesAndInsertTransitions;
import org.apache.spark.sql.execution.CollapseCodegenStages;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.apache.spark.storage.StorageLevel;

/** The trees of one query that must run before its result can: temps and Bloom filters. */
final class Stages {
  private static final String TEMP_SCAN = "TempScan";

  private final SparkContext context;
  private final List<SparkPlan> trees = new ArrayList<>();
  private final List<Runnable> pending = new ArrayList<>();
  private final List<JavaRDD<InternalRow>> kept = new ArrayList<>();
  private final AtomicInteger generatedClasses = new AtomicInteger();

  Stages(SparkContext context) {
    this.context = context;
  }

  SparkContext context() {
    return context;
  }

  List<SparkPlan> trees() {
    return ImmutableList.copyOf(trees);
  }

  /** Of Spark's rules for physical plans, applies just those that generate code. */
  SparkPlan finish(SparkPlan tree) {
    SparkPlan ready =
        new CollapseCodegenStages(generatedClasses)
            .apply(new ApplyColumnarRulesAndInsertTransitions(seq(List.of()), false).apply(tree));
    trees.add(ready);
    return ready;
  }

  void runFirst(SparkPlan tree, Consumer<SparkPlan> action) {
    SparkPlan ready = finish(tree);
    pending.add(() -> action.accept(ready));
  }

  /** Computes the rows once and keeps each partition where it is. Gives a reader each time. */
  Supplier<Rows> keep(Rows rows) {
    AtomicReference<JavaRDD<InternalRow>> temp = new AtomicReference<>();
    runFirst(
        rows.plan(),
        tree -> {
          JavaRDD<InternalRow> filled =
              Scala.run(tree).map(InternalRow::copy).persist(StorageLevel.MEMORY_AND_DISK());
          kept.add(filled);
          temp.set(filled);
          filled.foreachPartition(unused -> {});
        });
    return () ->
        Rows.computed(
            TEMP_SCAN, rows.columns(), rows.types(), List.of(), none -> requireNonNull(temp.get()));
  }

  void run() {
    if (!pending.isEmpty()) {
      trees.forEach(Stages::startBroadcasts);
    }
    pending.forEach(Runnable::run);
  }

  /** Starts the broadcasts that need no temp and no filter, so that they do not wait for those. */
  private static void startBroadcasts(SparkPlan node) {
    if (node instanceof BroadcastExchangeExec && !node.exists(Stages::needsStage)) {
      node.prepare();
    } else {
      list(node.children()).forEach(Stages::startBroadcasts);
    }
  }

  private static boolean needsStage(SparkPlan node) {
    return node.nodeName().equals(TEMP_SCAN)
        || (node instanceof FilterExec filter && KeyBits.isTestedBy(filter.condition()));
  }

  void release() {
    kept.forEach(temp -> temp.unpersist(false));
  }
}
