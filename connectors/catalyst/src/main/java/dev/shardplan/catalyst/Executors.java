package dev.shardplan.catalyst;

import org.apache.spark.SparkContext;

/** The executors that an application has at the moment. */
record Executors(int count, int slots, double memory) {
  static Executors of(SparkContext context) {
    // Spark shuffles even on one machine, and dynamic allocation may not have started any executor
    // yet.
    int count = Math.max(2, context.getExecutorIds().size());
    int slots = Math.max(1, context.defaultParallelism() / count);
    return context.isLocal()
        ? new Executors(count, slots, (double) Runtime.getRuntime().maxMemory() / count)
        : new Executors(
            count,
            context.getConf().getInt("spark.executor.cores", slots),
            context.executorMemory() * (double) (1 << 20));
  }

  /**
   * A broadcast's hash table takes several times its bytes, on the driver and on each executor. Its
   * rows reach the driver as a result does, of which Spark takes 1 GiB by default.
   */
  double mostBroadcastBytes() {
    return Math.min(Math.min(memory, (double) Runtime.getRuntime().maxMemory()) / 16, 1 << 29);
  }

  double memoryOfATask() {
    return memory / slots;
  }
}
