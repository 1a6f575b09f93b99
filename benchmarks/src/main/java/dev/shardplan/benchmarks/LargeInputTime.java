package dev.shardplan.benchmarks;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.math.Quantiles;
import com.sun.management.ThreadMXBean;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.CommandLineOptionException;

/**
 * The time and the memory allocated from SQL text to fragments, for each {@link LargeInput} at its
 * full size and at a tenth. The larger clusters are timed on the 22 TPC-H queries from their
 * logical plans, beside the plain cluster. One operation plans everything in turn, so that all
 * share one warm JVM.
 */
@State(Scope.Thread)
@Fork(
    value = 1,
    jvmArgsAppend = {"-Xms512m", "-Xmx512m", "-XX:+UseSerialGC"})
@Warmup(iterations = 1, time = 40)
@Measurement(iterations = 1, time = 20)
public class LargeInputTime {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  /** A short trial is repeated for so long, which keeps it in the processor's caches. */
  private static final long LEAST_NANOS = 20_000_000;

  private final List<Trial> trials = new ArrayList<>();

  /** Some queries on one cluster, with the samples of their mean. */
  private record Trial(
      String name,
      int size,
      Optimizer optimizer,
      List<String> queries,
      List<Double> millis,
      List<Double> megabytes) {
    Trial(String name, int size, Cluster cluster, List<String> queries) {
      this(
          name, size, Optimizer.forCluster(cluster), queries, new ArrayList<>(), new ArrayList<>());
    }

    void run() {
      boolean fromText = queries.size() == 1;
      List<LogicalPlan> bound = fromText ? List.of() : mapAll(queries, this::bind);
      long bytes = THREADS.getCurrentThreadAllocatedBytes();
      long start = System.nanoTime();
      (fromText ? mapAll(queries, this::bind) : bound).forEach(optimizer::optimize);
      millis.add((System.nanoTime() - start) / 1e6 / queries.size());
      megabytes.add((THREADS.getCurrentThreadAllocatedBytes() - bytes) / 1e6 / queries.size());
    }

    private LogicalPlan bind(String sql) {
      return Sql.parse(sql, optimizer.cluster());
    }
  }

  @Setup
  public void prepare() throws IOException {
    Workload tpch = Workload.read("tpch");
    List<String> queries = tpch.queries().values().asList();
    for (LargeInput input : LargeInput.values()) {
      for (int size : List.of(input.fullSize / 10, input.fullSize)) {
        String sql = input.sql(size);
        trials.add(
            new Trial(
                Names.of(input),
                size,
                input.cluster(tpch.cluster(), size),
                sql.equals(LargeInput.REVENUE) ? queries : List.of(sql)));
      }
    }
    trials.add(new Trial("plain tpch", tpch.cluster().machines().size(), tpch.cluster(), queries));
  }

  @Setup(Level.Iteration)
  public void clear() {
    for (Trial trial : trials) {
      trial.millis.clear();
      trial.megabytes.clear();
    }
  }

  @Benchmark
  public void planAll() {
    for (Trial trial : trials) {
      long start = System.nanoTime();
      do {
        trial.run();
      } while (System.nanoTime() - start < LEAST_NANOS);
    }
  }

  @TearDown
  public void report() {
    System.out.printf("%n%-20s %8s %12s %14s%n", "input", "size", "median ms", "allocated MB");
    for (Trial trial : trials) {
      System.out.printf(
          Locale.ROOT,
          "%-20s %8d %12.3f %14.2f%n",
          trial.name,
          trial.size,
          Quantiles.median().compute(trial.millis),
          Quantiles.median().compute(trial.megabytes));
    }
  }

  /** Takes JMH's options. */
  public static void main(String[] arguments) throws CommandLineOptionException, RunnerException {
    Jmh.run(LargeInputTime.class, arguments);
  }
}
