package dev.shardplan.benchmarks;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * Times a whole {@code analyze} of 2,000 small files in partition folders, and a whole {@code run}
 * that sums a column of them, for Parquet and for CSV.
 *
 * <p>Arguments: the launchers to compare, such as an earlier release's; by default ./shardplan.
 */
public final class SmallFiles {
  private static final int FILES = 2000;
  private static final int ROWS = 50 * FILES;

  private SmallFiles() {}

  public static void main(String[] arguments) throws Exception {
    Path folder = Files.createTempDirectory("small-files");
    try {
      for (String format : List.of("parquet", "csv")) {
        Path table = Files.createDirectories(folder.resolve(format)).resolve("sales");
        write(table, format);
        for (String launcher :
            arguments.length == 0 ? List.of("./shardplan") : List.of(arguments)) {
          time(launcher, table, format, Files.createTempDirectory(folder, "state"));
        }
      }
    } finally {
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  private static void write(Path table, String format) throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = connection.createStatement()) {
      statement.execute(
          String.format(
              Locale.ROOT,
              "COPY (SELECT i // %d AS batch, i AS id, i %% 7 AS amount, 'item ' || i %% 300 AS item FROM range(%d) r(i)) TO '%s' (FORMAT %s, PARTITION_BY batch)",
              ROWS / FILES,
              ROWS,
              table.toString().replace("'", "''"),
              format));
    }
  }

  private static void time(String launcher, Path table, String format, Path work) throws Exception {
    String state = work.resolve("cluster.json").toString();
    String sum = String.valueOf(IntStream.range(0, ROWS).map(i -> i % 7).sum());
    List<String> analyze = List.of(launcher, "analyze", table.toString(), "-o", state);
    List<String> run =
        List.of(launcher, "run", "--cluster", state, "--sql", "SELECT sum(amount) FROM sales");
    // The first call builds the command, if need be.
    StartUp.outputOf(List.of(launcher, "--version"));
    long analyzing = Contender.time(() -> StartUp.outputOf(analyze));
    long summing =
        Contender.time(
            () -> {
              String output = StartUp.outputOf(run);
              checkState(output.contains(sum), "the sum is not %s: %s", sum, output);
              return output;
            });
    System.out.printf(
        Locale.ROOT,
        "%s, %s: analyze %.1f s, sum %.1f s%n",
        format,
        launcher,
        analyzing / 1e9,
        summing / 1e9);
  }
}
