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

  double memoryOfATask() {
    return memory / slots;
  }
}
