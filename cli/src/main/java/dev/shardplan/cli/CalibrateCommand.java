package dev.shardplan.cli;

import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.algebra.Units;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.RunningEngine;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code shardplan calibrate}. */
@Command(
    name = "calibrate",
    description =
        "Time small queries over generated rows, and record the engine's rates in the cluster state.",
    footer = "%nExample:%n  shardplan calibrate --cluster cluster.json --engine spark")
final class CalibrateCommand implements Callable<Integer> {
  private static final int LEAST_ROWS = 1000;

  @Mixin private ClusterOption clusterOption = new ClusterOption();
  @Mixin private EngineOption engineOption = new EngineOption();

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "Where to write the state; by default over the one that was read.")
  private @Nullable Path output;

  @Option(
      names = "--rows",
      paramLabel = "N",
      description =
          "Rows of the largest table for each task that runs at once; by default 200000, or 1500000 on Spark.")
  private @Nullable Integer rows;

  @Option(
      names = "--scratch",
      paramLabel = "FOLDER",
      description =
          "Where the generated files lie meanwhile. Spark's executors must see it at the same path.")
  private Path scratch = Path.of(System.getProperty("java.io.tmpdir"));

  @Spec
  @SuppressWarnings("NullAway.Init")
  private CommandSpec command;

  @Override
  public Integer call() {
    Cluster cluster = clusterOption.load();
    Path file =
        Optional.ofNullable(output)
            .or(clusterOption::file)
            .orElseThrow(
                () ->
                    new ParameterException(
                        command.commandLine(),
                        "A ready-made spec cannot be changed: give --output"));
    int size =
        rows != null ? rows : engineOption.isEmbedded() ? 200_000 : Calibration.ROWS_FOR_SPARK;
    if (size < LEAST_ROWS) {
      throw new ParameterException(command.commandLine(), "--rows must be at least " + LEAST_ROWS);
    }
    Calibration calibration;
    try (RunningEngine engine = engineOption.start()) {
      calibration = Calibration.measure(engine, engineOption.profile(), size, scratch);
    }
    PrintWriter out = command.commandLine().getOut();
    out.printf("%-24s%10s%10s%n", "micro-query", "measured", "priced");
    calibration
        .timings()
        .forEach(
            timing ->
                out.printf(
                    "%-24s%10s%10s%n",
                    timing.name(),
                    Units.seconds(timing.seconds()),
                    Units.seconds(timing.priceAt(calibration.rates()))));
    out.println();
    calibration
        .rates()
        .forEach(
            (rate, seconds) -> out.printf("%-24s%s%n", Names.of(rate), Calibration.text(seconds)));
    try {
      calibration.recordIn(cluster).save(file);
    } catch (IOException e) {
      throw new ShardplanException("cannot write " + file + ": " + e.getMessage(), e);
    }
    out.println("Recorded in " + file);
    return 0;
  }
}
