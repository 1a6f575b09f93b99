package dev.shardplan.benchmarks;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Table;
import com.google.common.math.Quantiles;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.optimizer.Optimizer;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;

/**
 * Planning time for generated joins of 10 to 5,000 tables, beside DuckDB and Calcite.
 *
 * <p>A peer can take hours and cannot be interrupted, which JMH has no answer to. So each optimizer
 * gets a JVM that ends itself when one plan is overdue; a new one goes on with the next shape.
 */
public final class JoinShapes {
  private static final List<String> OPTIMIZERS =
      List.of("shardplan", "budget-1000", "duckdb", "calcite");
  private static final List<String> PEERS = List.of("duckdb", "calcite");
  private static final int LARGEST = 5_000;
  private static final long SEED = Long.getLong("shardplan.seed", 1);
  private static final Duration WARM_UP = Duration.ofSeconds(30);
  private static final Duration SAMPLING = Duration.ofMillis(600);
  private static final Duration PATIENCE =
      Duration.ofSeconds(Long.getLong("shardplan.patience", 20));
  private static final int LEAST_SAMPLES = 3;

  private record Case(GeneratedJoin.Kind kind, int size) {
    @Override
    public String toString() {
      return Names.of(kind) + "-" + size;
    }
  }

  private JoinShapes() {}

  /** With no arguments, prints the table. A child gets an optimizer and the cases to time. */
  public static void main(String[] arguments) throws Exception {
    if (arguments.length > 0) {
      List<String> wanted = List.of(arguments);
      timeAll(arguments[0], keepIf(cases(), each -> wanted.contains(each.toString())));
      return;
    }
    Table<Case, String, Double> millis = HashBasedTable.create();
    for (String optimizer : OPTIMIZERS) {
      Deque<Case> left =
          new ArrayDeque<>(
              keepIf(cases(), each -> each.size < LARGEST || optimizer.equals("shardplan")));
      while (!left.isEmpty()) {
        runChild(optimizer, List.copyOf(left))
            .forEach(time -> millis.put(left.remove(), optimizer, time));
        Case overdue = left.peek();
        left.removeIf(each -> each.kind == requireNonNull(overdue).kind);
      }
    }
    print(millis);
  }

  private static List<Case> cases() {
    List<Case> cases = new ArrayList<>();
    for (GeneratedJoin.Kind kind : GeneratedJoin.Kind.values()) {
      IntStream.of(10, 14, 20, 50, 100).forEach(size -> cases.add(new Case(kind, size)));
      if (kind == GeneratedJoin.Kind.CHAIN || kind == GeneratedJoin.Kind.STAR) {
        cases.add(new Case(kind, 1_000));
      } else if (kind == GeneratedJoin.Kind.TREE) {
        cases.add(new Case(kind, LARGEST));
      }
    }
    return cases;
  }

  private static List<Double> runChild(String optimizer, List<Case> cases) throws IOException {
    List<String> java =
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Xms1g",
            "-Xmx1g",
            "-XX:+UseParallelGC",
            "-Dshardplan.seed=" + SEED,
            "-Dshardplan.patience=" + PATIENCE.toSeconds(),
            "-cp",
            System.getProperty("java.class.path"),
            JoinShapes.class.getName(),
            optimizer);
    Process child =
        new ProcessBuilder(concat(java, mapAll(cases, Case::toString)))
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    try (BufferedReader lines = child.inputReader(StandardCharsets.UTF_8)) {
      return lines.lines().map(line -> Double.valueOf(line.substring(line.indexOf(' ')))).toList();
    }
  }

  private static void timeAll(String optimizer, List<Case> cases) throws Exception {
    // Other joins than those that are timed. DuckDB has no code to compile.
    List<Contender.Trial> others = new ArrayList<>();
    for (GeneratedJoin.Kind kind : GeneratedJoin.Kind.values()) {
      for (int size :
          PEERS.contains(optimizer)
              ? List.of(8)
              : kind == GeneratedJoin.Kind.CLIQUE ? List.of(7, 16) : List.of(8, 12, 30, 70)) {
        others.add(trial(optimizer, new Case(kind, size), SEED + 1));
      }
    }
    for (long end = System.nanoTime() + (optimizer.equals("duckdb") ? 0 : WARM_UP.toNanos());
        System.nanoTime() < end; ) {
      for (Contender.Trial other : others) {
        other.nanos();
      }
    }
    for (Case each : cases) {
      System.out.println(
          each + " " + medianMillis(trial(optimizer, each, SEED), each + " in " + optimizer));
    }
  }

  private static Contender.Trial trial(String optimizer, Case shape, long seed) throws Exception {
    GeneratedJoin join = new GeneratedJoin(shape.kind, shape.size, seed);
    if (shape.size < LARGEST) {
      return Contender.named(optimizer, join.cluster()).optimizing(join.sql());
    }
    Optimizer ours = Optimizer.forCluster(join.cluster());
    return () -> {
      LogicalPlan query = join.built();
      return Contender.time(() -> ours.optimize(query));
    };
  }

  private static double medianMillis(Contender.Trial trial, String name)
      throws InterruptedException {
    List<Long> samples = new ArrayList<>();
    long start = System.nanoTime();
    while (System.nanoTime() - start
        < (samples.size() < LEAST_SAMPLES ? PATIENCE.dividedBy(2) : SAMPLING).toNanos()) {
      FutureTask<Long> sample = new FutureTask<>(trial::nanos);
      new Thread(sample).start();
      try {
        samples.add(sample.get(PATIENCE.toSeconds(), TimeUnit.SECONDS));
      } catch (TimeoutException | ExecutionException failure) {
        System.err.println(name + ": " + Ascii.truncate(failure.toString(), 200, "..."));
        Runtime.getRuntime().halt(1);
      }
    }
    return Quantiles.median().compute(samples) / 1e6;
  }

  private static void print(Table<Case, String, Double> millis) {
    System.out.printf("%-12s", "ms");
    OPTIMIZERS.forEach(optimizer -> System.out.printf(" %12s", optimizer));
    System.out.printf(" %22s%n", "faster peer / ours");
    for (Case each : cases()) {
      Map<String, Double> row = millis.row(each);
      System.out.printf("%-12s", each);
      OPTIMIZERS.forEach(
          optimizer ->
              System.out.printf(Locale.ROOT, " %12.2f", row.getOrDefault(optimizer, Double.NaN)));
      double peer =
          PEERS.stream().filter(row::containsKey).mapToDouble(row::get).min().orElse(Double.NaN);
      System.out.printf(Locale.ROOT, " %22.2f%n", peer / row.getOrDefault("shardplan", Double.NaN));
    }
    System.out.println(
        "NaN: this or a smaller join of the shape failed, or took over "
            + PATIENCE.toSeconds()
            + " s");
  }
}
