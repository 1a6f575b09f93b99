package dev.shardplan.cli;

import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.jdbc.analyze.Analyzer;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code shardplan analyze}. */
@Command(
    name = "analyze",
    description = "Write a cluster state from data, or refresh the statistics of an existing one.",
    footer =
        "%nExamples:%n  shardplan analyze data/%n  shardplan analyze schema.sql data/ --scale 1000 --fixed nation,region%n  shardplan analyze jdbc:postgresql://localhost/shop --user ada --password-env PGPASSWORD")
final class AnalyzeCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "SOURCE",
      description =
          "A CSV or Parquet file, a folder or glob of them, an SQL script such as pg_dump or mysqldump writes, or a JDBC URL. Several URLs are shards of the same tables. With none, the output's own sources are read.")
  private List<String> sources = new ArrayList<>();

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "The state to write or refresh; cluster.json by default.")
  private Path output = Path.of("cluster.json");

  @Option(
      names = "--scale",
      paramLabel = "N",
      description = "Project the statistics to N times the rows.")
  private double scale = 1;

  @Option(
      names = "--fixed",
      paramLabel = "TABLE",
      split = ",",
      description = "Tables that --scale leaves at their size.")
  private List<String> fixed = new ArrayList<>();

  @Option(
      names = "--sample",
      paramLabel = "ROWS",
      description =
          "How many rows of each table the private statistics hold: from 0 to 1000, the default.")
  private int sampleRows = Analyzer.MOST_SAMPLE_ROWS;

  @Option(
      names = "--file-option",
      paramLabel = "NAME=VALUE",
      description =
          "How the named files are read, as in delimiter=';', skip=2 or encoding=latin-1. The state keeps it.")
  private Map<String, String> fileOptions = new LinkedHashMap<>();

  @Option(names = "--user", paramLabel = "NAME", description = "Who logs in to PostgreSQL.")
  private @Nullable String user;

  @Option(
      names = "--password-env",
      paramLabel = "VARIABLE",
      description = "The environment variable that holds the password.")
  private @Nullable String passwordVariable;

  @Spec
  @SuppressWarnings("NullAway.Init")
  private CommandSpec command;

  @Override
  public Integer call() {
    return CtrlC.interrupting(this::analyze);
  }

  private int analyze() {
    Cluster cluster;
    try (ProgressBar progress =
        new ProgressBar(command.commandLine().getErr(), ProgressBar.hasTerminal())) {
      cluster =
          Analyzer.of(sources)
              .withLogin(user, passwordVariable)
              .withScale(scale, fixed)
              .withSampleRows(sampleRows)
              .withFileOptions(fileOptions)
              .withListener(progress)
              .writeTo(output);
    }
    PrintWriter out = command.commandLine().getOut();
    for (ClusterTable table : cluster.tables()) {
      out.printf(
          Locale.ROOT,
          "%s: %s rows, %d columns%n",
          table,
          table.rows().isPresent()
              ? String.format(Locale.ROOT, "%,.0f", table.rows().getAsDouble())
              : "unknown",
          table.columns().size());
    }
    cluster.views().forEach(view -> out.println(view.name() + ": a view"));
    out.println("Wrote " + output);
    if (cluster.hasPrivateStatistics()) {
      out.println("Wrote " + Cluster.privateFile(output) + ", which holds values of single rows");
    }
    return 0;
  }
}
