package dev.shardplan.cli;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardplan.cluster.Cluster;
import dev.shardplan.sql.Sql;
import dev.shardplan.substrait.Substrait;
import io.substrait.proto.Plan;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands take Substrait files as queries, and {@code plan} prints Substrait. */
class SubstraitCommandTest {
  private static final Path SHOP =
      Path.of(System.getProperty("shardplan.root"), "examples/shop.json");
  private static final String SQL =
      "SELECT c.name, count(*) AS n FROM customers c JOIN orders o ON o.customer_id = c.id GROUP BY 1 ORDER BY 1";

  @TempDir Path folder;

  private static String output(String command, String format, String... query) {
    StringWriter out = new StringWriter();
    Shardplan.execute(
        InputStream.nullInputStream(),
        new PrintWriter(out),
        new PrintWriter(out),
        concat(List.of(command, "--cluster", SHOP.toString(), "--format", format), List.of(query))
            .toArray(String[]::new));
    return out.toString();
  }

  @Test
  void whatPlanPrintsRunsUnderAnyName() throws IOException {
    String expected = output("run", "csv", "--sql", SQL);
    String printed = output("plan", "substrait", "--sql", SQL);
    Plan binary = Substrait.write(Sql.parse(SQL, Cluster.load(SHOP)));

    assertThat(expected).contains("Ada");
    assertThat(printed).hasLineCount(1).contains("\"exchange\"");
    for (Path file :
        List.of(
            Files.writeString(folder.resolve("q.json"), printed),
            Files.writeString(folder.resolve("q.substrait"), printed),
            Files.write(folder.resolve("q.PB"), binary.toByteArray()))) {
      assertThat(output("run", "csv", file.toString())).isEqualTo(expected);
    }
  }

  @Test
  void refusalsNameTheFileAndTheCause() throws IOException {
    assertThat(output("plan", "substrait", "--sql", "SELECT md5(name) FROM customers"))
        .contains("in Substrait, the function \"md5\"");
    assertThat(
            output(
                "plan", "text", Files.writeString(folder.resolve("q.pb"), "SELECT 1").toString()))
        .contains("q.pb: this is not a Substrait plan");
    assertThat(output("plan", "text", folder.resolve("gone.pb").toString()))
        .contains("gone.pb: no such file");
  }

  @Test
  void otherQueriesLoadNoneOfSubstraitsClasses() throws IOException, InterruptedException {
    Process command =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-verbose:class",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Shardplan.class.getName(),
                "plan",
                "--cluster",
                SHOP.toString(),
                SHOP.resolveSibling("big-orders.json").toString())
            .redirectErrorStream(true)
            .start();
    List<String> lines =
        new String(command.getInputStream().readAllBytes(), StandardCharsets.UTF_8)
            .lines()
            .toList();

    assertThat(command.waitFor()).isZero();
    assertThat(lines)
        .anyMatch(line -> line.contains("] dev.shardplan.cli.Queries "))
        .noneMatch(
            line ->
                line.matches(
                    ".*] (io\\.substrait|com\\.google\\.protobuf|dev\\.shardplan\\.substrait).*"));
  }
}
