package dev.shardplan.spark;

import dev.shardplan.algebra.ShardplanException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerBlockUpdated;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.storage.BlockUpdatedInfo;

/**
 * What an application moved while something ran, whoever planned it.
 *
 * @param shuffled the bytes that shuffles wrote
 * @param broadcast the size of each broadcast, times the executors
 */
public record Traffic(double seconds, long shuffled, long broadcast) {
  public long bytes() {
    return shuffled + broadcast;
  }

  /** Counts all that the application does meanwhile, so nothing else should run in it. */
  public static Traffic of(SparkSession spark, Runnable action) {
    SparkContext context = spark.sparkContext();
    AtomicLong shuffled = new AtomicLong();
    Map<String, Long> pieces = new ConcurrentHashMap<>();
    SparkListener listener =
        new SparkListener() {
          @Override
          public void onTaskEnd(SparkListenerTaskEnd task) {
            if (task.taskMetrics() != null) {
              shuffled.addAndGet(task.taskMetrics().shuffleWriteMetrics().bytesWritten());
            }
          }

          @Override
          public void onBlockUpdated(SparkListenerBlockUpdated update) {
            BlockUpdatedInfo block = update.blockUpdatedInfo();
            if (block.blockManagerId().isDriver()
                && block.storageLevel().isValid()
                && block.blockId().name().matches("broadcast_\\d+_piece\\d+")) {
              pieces.putIfAbsent(block.blockId().name(), block.memSize() + block.diskSize());
            }
          }
        };
    awaitEvents(context);
    context.addSparkListener(listener);
    try {
      long start = System.nanoTime();
      action.run();
      double seconds = (System.nanoTime() - start) / 1e9;
      awaitEvents(context);
      return new Traffic(
          seconds,
          shuffled.get(),
          pieces.values().stream().mapToLong(Long::longValue).sum() * executors(context));
    } finally {
      context.removeSparkListener(listener);
    }
  }

  static int executors(SparkContext context) {
    return Math.max(1, context.getExecutorIds().size());
  }

  private static void awaitEvents(SparkContext context) {
    try {
      context.listenerBus().waitUntilEmpty();
    } catch (TimeoutException e) {
      throw new ShardplanException("Spark did not report what it moved", e);
    }
  }
}
