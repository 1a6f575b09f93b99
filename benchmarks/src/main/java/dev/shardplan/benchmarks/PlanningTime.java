package dev.shardplan.benchmarks;

import static java.util.Objects.requireNonNull;

import com.google.common.math.Quantiles;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.DoubleStream;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.CommandLineOptionException;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.OptionsBuilder;

/**
 * Planning time beside DuckDB and Calcite. One operation plans every query of a workload once. The
 * figures are the geometric mean and the largest of the queries' median times, after warming up. On
 * two cores the JIT compiler takes some 40 seconds to finish.
 */
@State(Scope.Thread)
@Fork(
    value = 1,
    jvmArgsAppend = {"-Xms2g", "-Xmx2g", "-XX:+UseParallelGC"})
@Warmup(iterations = 1, time = 45)
@Measurement(iterations = 1, time = 5)
public class PlanningTime {
  @Param({"job", "tpch"})
  public String workload = "";

  @Param({"plan", "sql"})
  public String from = "";

  @Param({"shardplan", "duckdb", "calcite"})
  public String optimizer = "";

  private final List<Contender.Trial> trials = new ArrayList<>();

  /** The samples of one iteration. JMH reports what the public methods give. */
  @State(Scope.Thread)
  @AuxCounters(AuxCounters.Type.EVENTS)
  public static class Times {
    private final Map<Integer, List<Long>> nanos = new HashMap<>();

    @Setup(Level.Iteration)
    public void clear() {
      nanos.clear();
    }

    public double geomeanMillis() {
      return Math.exp(medians().map(Math::log).average().orElse(0));
    }

    public double slowestMillis() {
      return medians().max().orElse(0);
    }

    private DoubleStream medians() {
      return nanos.values().stream()
          .mapToDouble(samples -> Quantiles.median().compute(samples) / 1e6);
    }
  }

  @Setup
  public void prepare() throws Exception {
    Workload read = Workload.read(workload);
    Contender contender = Contender.named(optimizer, read.cluster());
    for (String sql : read.queries().values()) {
      trials.add(from.equals("sql") ? contender.preparing(sql) : contender.optimizing(sql));
    }
  }

  @Benchmark
  public void planAll(Times times) throws Exception {
    for (int query = 0; query < trials.size(); query++) {
      times
          .nanos
          .computeIfAbsent(query, unused -> new ArrayList<>())
          .add(trials.get(query).nanos());
    }
  }

  /** Takes JMH's options, such as {@code -p workload=tpch}. */
  public static void main(String[] arguments) throws CommandLineOptionException, RunnerException {
    Collection<RunResult> results =
        new Runner(
                new OptionsBuilder()
                    .parent(new CommandLineOptions(arguments))
                    .include(PlanningTime.class.getName())
                    .shouldFailOnError(true)
                    .build())
            .run();
    System.out.printf(
        "%n%-9s %-5s %-10s %12s %12s %16s%n",
        "workload", "from", "optimizer", "geomean ms", "slowest ms", "times shardplan");
    for (RunResult result : results) {
      String ratio =
          results.stream()
              .filter(
                  other ->
                      parameter(other, "optimizer").equals("shardplan")
                          && setting(other).equals(setting(result)))
              .findFirst()
              .map(
                  ours ->
                      String.format(
                          Locale.ROOT,
                          "%.2f",
                          figure(result, "geomeanMillis") / figure(ours, "geomeanMillis")))
              .orElse("");
      System.out.printf(
          Locale.ROOT,
          "%s %-10s %12.3f %12.2f %16s%n",
          setting(result),
          parameter(result, "optimizer"),
          figure(result, "geomeanMillis"),
          figure(result, "slowestMillis"),
          ratio);
    }
  }

  private static String setting(RunResult result) {
    return String.format("%-9s %-5s", parameter(result, "workload"), parameter(result, "from"));
  }

  private static String parameter(RunResult result, String name) {
    return result.getParams().getParam(name);
  }

  /** The score of a counter is its sum over iterations and forks, so this takes their mean. */
  private static double figure(RunResult result, String name) {
    return requireNonNull(result.getSecondaryResults().get(name)).getStatistics().getMean();
  }
}
