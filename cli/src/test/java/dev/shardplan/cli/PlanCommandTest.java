package dev.shardplan.cli;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Units;
import dev.shardplan.algebra.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PlanCommandTest {

  @TempDir Path folder;

  private static Command plan(String input, String... arguments) {
    return Command.run(input, concat(List.of("plan"), List.of(arguments)).toArray(new String[0]));
  }

  private String file(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text).toString();
  }

  @ParameterizedTest
  @ValueSource(strings = {"one-machine", "tpch-8", "unequal-machines", "two-zones"})
  void theBundledExamplesPlanOnEverySpec(String spec) throws IOException {
    try (Stream<Path> examples =
        Files.list(Path.of(System.getProperty("shardplan.root"), "examples"))) {
      assertThat(
              examples
                  .map(Path::toString)
                  .filter(
                      name -> name.contains("revenue-by-nation") || name.contains("open-orders")))
          .hasSize(2)
          .allSatisfy(
              example -> {
                Command outcome = plan("", "--cluster", spec, example);
                assertThat(outcome.err()).isEmpty();
                assertThat(outcome.out())
                    .contains("by exact search", "Scan orders", ", the result");
              });
    }
  }

  @Test
  void theTextShowsMachinesFiguresAndAssumptions() throws IOException {
    String cluster =
        file(
            "cluster.json",
            """
        {"machines": [{"name": "w", "count": 4}], "tables": [{"name": "t", "rows": 2000000, "columns": [{"name": "a", "type": "bigint"}]}]}""");
    assertThat(plan("", "--cluster", cluster, "--sql", "SELECT a FROM t").out())
        .contains(
            "2M rows, 12 MB sent",
            "Fragment 0 on w-1..4",
            "Send: gather to w-1",
            "Assumptions:\n  - machine w has the default cores, ram, disk, network")
        .containsPattern("2M +12 MB +\\d+ ms");
  }

  @Test
  void jsonGivesOneLineForEachQueryInOrderAndAFailureStopsNoOther() throws IOException {
    String script =
        file("two.sql", "SELECT 1 FROM nation;\nSELECT nme FROM nation;\nSELECT 2 FROM region;");
    String algebra = file("scan.json", "{\"type\": \"scan\", \"table\": \"part\"}");
    Command outcome =
        plan(
            "SELECT 3",
            "--cluster",
            "tpch-8",
            "--format",
            "json",
            script,
            "--sql",
            "SELECT 4",
            "-",
            "missing.sql",
            algebra);
    List<JsonNode> lines =
        outcome.out().lines().map(line -> Json.parse(line, InvalidInputException::new)).toList();
    assertThat(mapAll(lines, line -> line.get("query").asText()))
        .containsExactly(script, script, "--sql", "-", algebra);
    assertThat(lines.get(4).at("/estimate/rows").asDouble()).isEqualTo(2e7);
    assertThat(lines.get(4).at("/planning/exact").asBoolean()).isTrue();
    assertThat(outcome.err().lines())
        .containsExactly(
            "error: "
                + script
                + ": line 2, column 8: unknown column \"nme\"; the nearest is \"n_name\"",
            "error: missing.sql: no such file");
    assertThat(outcome.status()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      tpch-8 | SELECT 1 FROM ordrs | error: --sql: line 1, column 15: unknown table "ordrs"; the nearest is "orders"
      tpch-8 | SELECT 1 FROM orders WHERE o_orderdate = 5 | error: --sql: line 1, column 28: cannot compare o_orderdate (date) and 5 (integer)
      tpch8 | SELECT 1 | error: unknown ready-made spec "tpch8"; the nearest is "tpch-8"
      nowhere.json | SELECT 1 | error: nowhere.json: no such file
      """)
  void badInputGivesOneLineAndStatusTwo(String cluster, String sql, String message) {
    assertThat(plan("", "--cluster", cluster, "--sql", sql))
        .isEqualTo(new Command(2, "", message + "\n"));
  }

  @Test
  void aSyntaxErrorShowsItsLineWithACaret() {
    assertThat(plan("", "--cluster", "tpch-8", "--sql", "SELECT 1\nFROM orders ORDER 1"))
        .isEqualTo(
            new Command(
                2,
                "",
                """
                error: --sql: line 2, column 19: syntax error at "1"; expected BY
                  FROM orders ORDER 1
                                    ^
                """));
  }

  @Test
  void aBadClusterFileIsNamedWithTheJsonPath() throws IOException {
    String cluster = file("cluster.json", "{\"machines\": [{\"name\": \"w\", \"corse\": 4}]}");
    assertThat(plan("", "--cluster", cluster, "--sql", "SELECT 1"))
        .isEqualTo(
            new Command(
                2,
                "",
                "error: "
                    + cluster
                    + ": $.machines[0].corse: unknown field \"corse\"; the nearest is \"cores\"\n"));
  }

  @Test
  void unitsAreThoseThatPeopleRead() {
    assertThat(
            List.of(
                Units.bytes(999.6),
                Units.bytes(1.234e9),
                Units.seconds(0.0125),
                Units.seconds(600),
                Units.rows(1),
                Units.machines(List.of("a-9", "a-10", "a-12", "b"))))
        .containsExactly("1 kB", "1.23 GB", "12.5 ms", "10 min", "1 row", "a-9..10, a-12, b");
  }
}
