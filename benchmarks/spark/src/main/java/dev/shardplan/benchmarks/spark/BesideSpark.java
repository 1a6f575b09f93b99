package dev.shardplan.benchmarks.spark;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Maps;
import dev.shardplan.algebra.Names;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.spark.SparkExecutor;
import dev.shardplan.spark.SparkSessions;
import dev.shardplan.spark.Traffic;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs a TPC benchmark with our plans and with Spark's own. See docs/spark.md. */
@Command(
    name = "benchmarks/spark/run",
    mixinStandardHelpOptions = true,
    showDefaultValues = true,
    description = "Run our plans beside Spark's own, on the same Parquet files and executors.")
public final class BesideSpark implements Callable<Integer> {
  enum Workload {
    TPCH,
    TPCDS
  }

  @Parameters(index = "0", description = "tpch or tpcds.")
  private Workload workload = Workload.TPCH;

  @Parameters(index = "1", description = "The scale factor.")
  private BigDecimal scale = BigDecimal.ONE;

  @Option(names = "--queries", split = ",", description = "Query numbers; all if none is given.")
  private List<Integer> numbers = new ArrayList<>();

  @Option(names = "--set-ups", split = ",", arity = "0..1", description = "Spark's set-ups.")
  private List<SetUp> setUps = new ArrayList<>(List.of(SetUp.values()));

  @Option(names = "--runs", description = "Runs of each query by each side. The fastest counts.")
  private int runs = 3;

  @Option(names = "--master", description = "Spark's master.")
  private String master = "local-cluster[2,1,4096]";

  @Option(names = "--data", description = "Where the generated files are kept.")
  private Path data = Path.of(System.getProperty("java.io.tmpdir"), "shardplan-data");

  @Option(names = "--workloads", description = "Where the queries are.")
  private Path workloads = Path.of("../shared/workloads");

  @Option(names = "--no-calibration", description = "Leave a state that has no rates without them.")
  private boolean skipsCalibration;

  private BesideSpark() {}

  public static void main(String[] arguments) {
    System.exit(
        new CommandLine(new BesideSpark())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .execute(arguments));
  }

  @Override
  public Integer call() throws Exception {
    Path source = workloads.resolve(Names.of(workload));
    Path folder = data.resolve(Names.of(workload) + "-" + scale.toPlainString()).toAbsolutePath();
    List<String> tables =
        ParquetTables.generate(
            Names.of(workload),
            scale.doubleValue(),
            Files.readString(source.resolve("schema.sql")),
            folder);
    try (SparkSession spark = SparkSessions.start(master);
        Answers answers = new Answers(folder, tables)) {
      if (!setUps.isEmpty()) {
        SparkTables.register(spark, folder, tables);
      }
      Cluster cluster =
          BenchmarkState.of(
              spark,
              folder,
              tables,
              keepIf(
                  List.of(source.resolve("schema.sql"), source.resolve("foreign-keys.sql")),
                  Files::exists),
              !skipsCalibration);
      Optimizer optimizer = Optimizer.forCluster(cluster);
      SparkExecutor executor = SparkExecutor.of(spark, cluster);
      Map<SetUp, SparkSession> sessions = Maps.toMap(setUps, setUp -> setUp.session(spark));
      Report report = new Report();
      List<Path> files = queries(source);
      for (Path file : files) {
        String sql = Files.readString(file);
        List<List<@Nullable Object>> rows = new ArrayList<>();
        List<Traffic> ours = new ArrayList<>();
        Map<SetUp, Traffic> theirs = new EnumMap<>(SetUp.class);
        // The sides take turns, so that none has a warmer JVM. Both times include planning.
        // The first query has one more run, since it warms the JVMs up.
        for (int run = file.equals(files.get(0)) ? -1 : 0; run < runs; run++) {
          rows.clear();
          ours.add(
              Traffic.of(
                  spark,
                  () ->
                      rows.addAll(
                          executor
                              .prepare(optimizer.optimize(Sql.parse(sql, cluster)))
                              .collect())));
          sessions.forEach(
              (setUp, session) ->
                  theirs.merge(
                      setUp,
                      Traffic.of(spark, () -> session.sql(sql).collectAsList()),
                      BesideSpark::faster));
        }
        report.add(
            new Report.Line(
                file.getFileName().toString().replace(".sql", ""),
                optimizer.optimize(Sql.parse(sql, cluster)).estimate().seconds(),
                ours.stream().reduce(BesideSpark::faster).orElseThrow(),
                theirs,
                answers.match(sql, rows)));
      }
      report.finish();
      return report.isRight() ? 0 : 1;
    }
  }

  private List<Path> queries(Path source) throws IOException {
    try (Stream<Path> files = Files.list(source.resolve("queries"))) {
      return numbers.isEmpty()
          ? files.sorted().toList()
          : mapAll(numbers, number -> source.resolve("queries/q%02d.sql".formatted(number)));
    }
  }

  private static Traffic faster(Traffic one, Traffic other) {
    return one.seconds() <= other.seconds() ? one : other;
  }
}
