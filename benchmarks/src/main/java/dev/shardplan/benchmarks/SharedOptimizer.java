package dev.shardplan.benchmarks;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Threads;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.CommandLineOptionException;

/**
 * The throughput of one optimizer on one thread and on two. An operation parses and plans all of
 * TPC-H.
 */
@State(Scope.Benchmark)
@Fork(
    value = 1,
    jvmArgsAppend = {"-Xms2g", "-Xmx2g", "-XX:+UseParallelGC"})
@Warmup(iterations = 1, time = 50)
@Measurement(iterations = 5, time = 2)
public class SharedOptimizer {
  private final List<Supplier<Plan>> queries = new ArrayList<>();

  @Setup
  public void prepare() throws IOException {
    Workload tpch = Workload.read("tpch");
    Optimizer optimizer = Optimizer.forCluster(tpch.cluster());
    tpch.queries()
        .values()
        .forEach(sql -> queries.add(() -> optimizer.optimize(Sql.parse(sql, tpch.cluster()))));
  }

  @Benchmark
  public List<Plan> oneThread() {
    return mapAll(queries, Supplier::get);
  }

  @Benchmark
  @Threads(2)
  public List<Plan> twoThreads() {
    return oneThread();
  }

  /** Takes JMH's options. */
  public static void main(String[] arguments) throws CommandLineOptionException, RunnerException {
    Jmh.run(SharedOptimizer.class, arguments);
  }
}
