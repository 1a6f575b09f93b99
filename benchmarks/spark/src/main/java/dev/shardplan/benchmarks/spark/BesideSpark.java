package dev.shardplan.benchmarks.spark;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.io.MoreFiles;
import dev.shardplan.algebra.Names;
import dev.shardplan.catalyst.ShardplanExtensions;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.spark.SparkSessions;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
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

  @Option(names = "--contenders", split = ",", description = "Who runs the queries.")
  private List<Contender> contenders = new ArrayList<>(List.of(Contender.values()));

  @Option(names = "--network", description = "The speed of the links, as we are told it.")
  private String network = "1 Gbit/s";

  @Option(names = "--explain", description = "Show what the extension does with each query.")
  private boolean explains;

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
    System.setProperty("spark.sql.extensions", ShardplanExtensions.class.getName());
    System.setProperty("spark.shardplan.enabled", "false");
    System.setProperty("spark.shardplan.network", network);
    try (SparkSession spark = SparkSessions.start(master);
        Answers answers = new Answers(folder, tables)) {
      if (Iterables.any(contenders, Contender::needsAnalyze)) {
        SparkTables.register(spark, folder, tables);
      }
      Map<Contender, SparkSession> sessions =
          Maps.toMap(
              keepIf(contenders, contender -> contender != Contender.EXECUTOR),
              contender -> contender.session(spark, folder, tables));
      Optimizer optimizer =
          !contenders.contains(Contender.EXECUTOR)
              ? null
              : Optimizer.forCluster(
                  BenchmarkState.of(
                      spark,
                      folder,
                      tables,
                      keepIf(
                          List.of(source.resolve("schema.sql"), source.resolve("foreign-keys.sql")),
                          Files::exists),
                      !skipsCalibration,
                      network));
      Map<String, String> queries = queries(source);
      Heat heat = new Heat(spark, sessions, optimizer, answers);
      heat.warmUp(queries.values());
      Report report = new Report(contenders);
      for (Map.Entry<String, String> query : queries.entrySet()) {
        report.add(heat.run(query.getKey(), query.getValue(), runs));
        if (explains) {
          System.out.println(heat.explain(query.getValue()));
        }
      }
      report.finish();
      return report.isRight() ? 0 : 1;
    }
  }

  private Map<String, String> queries(Path source) throws IOException {
    Map<String, String> texts = new LinkedHashMap<>();
    try (Stream<Path> files = Files.list(source.resolve("queries"))) {
      for (Path file :
          numbers.isEmpty()
              ? files.sorted().toList()
              : mapAll(numbers, number -> source.resolve("queries/q%02d.sql".formatted(number)))) {
        texts.put(MoreFiles.getNameWithoutExtension(file), Files.readString(file));
      }
    }
    return texts;
  }
}
