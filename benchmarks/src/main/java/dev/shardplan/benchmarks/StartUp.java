package dev.shardplan.benchmarks;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Iterables;
import com.google.common.math.Quantiles;
import dev.shardplan.cluster.Cluster;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Times a whole {@code ./shardplan plan} on one TPC-H query, from the script's start to its exit,
 * beside Calcite's first query in a new JVM. Calcite is not charged for the start of its JVM, nor
 * for reading the cluster state. The two take turns, and the medians are compared.
 *
 * <p>Arguments: the names of the queries; by default q01, q05 and q08.
 */
public final class StartUp {
  private static final int ROUNDS = 7;

  /** What the new JVM runs. It prints the nanoseconds from Calcite's set-up to its first plan. */
  public static final class FirstCalciteQuery {
    private FirstCalciteQuery() {}

    public static void main(String[] arguments) throws Exception {
      Cluster cluster = Cluster.load(Path.of(arguments[0]));
      String sql = Files.readString(Path.of(arguments[1]));
      System.out.println(
          Contender.time(() -> new CalciteContender(cluster).preparing(sql).nanos()));
    }
  }

  private StartUp() {}

  public static void main(String[] arguments) throws Exception {
    Path tpch = Workload.directory().resolve("tpch");
    for (String name : arguments.length == 0 ? List.of("q01", "q05", "q08") : List.of(arguments)) {
      compare(
          name,
          tpch.resolve("cluster.json").toString(),
          tpch.resolve("queries").resolve(name + ".sql").toString());
    }
  }

  private static void compare(String name, String cluster, String query) throws Exception {
    List<String> shardplan = List.of("./shardplan", "plan", "--cluster", cluster, query);
    List<String> calcite =
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-cp",
            System.getProperty("java.class.path"),
            FirstCalciteQuery.class.getName(),
            cluster,
            query);
    // The first call builds the command, if need be.
    outputOf(shardplan);
    List<Long> ours = new ArrayList<>();
    List<Long> theirs = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      ours.add(Contender.time(() -> outputOf(shardplan)));
      theirs.add(Long.parseLong(Iterables.getLast(outputOf(calcite).lines().toList())));
    }
    double ourMillis = Quantiles.median().compute(ours) / 1e6;
    double theirMillis = Quantiles.median().compute(theirs) / 1e6;
    System.out.printf(
        Locale.ROOT,
        "%s: ./shardplan plan %.0f ms, Calcite's first query %.0f ms, ratio %.2f%n",
        name,
        ourMillis,
        theirMillis,
        ourMillis / theirMillis);
  }

  static String outputOf(List<String> command) throws IOException, InterruptedException {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    checkState(process.waitFor() == 0, "%s failed: %s", command.get(0), output);
    return output;
  }
}
