package dev.shardplan.cli;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WriteCommandTest {
  private static final Path SHOP =
      Path.of(System.getProperty("shardplan.root"), "examples/shop.json");
  private static final String UPDATE = "UPDATE orders SET total = total + $1 WHERE customer_id = 1";

  @TempDir Path folder;

  private static Command on(String command, String input, String... arguments) {
    return Command.run(
        input,
        concat(List.of(command, "-c", SHOP.toString(), "-"), List.of(arguments))
            .toArray(String[]::new));
  }

  @ParameterizedTest
  @ValueSource(strings = {"text", "algebra", "html", "dot"})
  void everyReportShowsAWrite(String format) {
    Command plan =
        on(
            "plan",
            UPDATE
                + "; DELETE FROM orders; INSERT INTO customers VALUES (4, 'Di'); CREATE TABLE n AS TABLE orders",
            "--format",
            format);
    assertThat(plan.err()).isEmpty();
    assertThat(plan.out())
        .contains("Update orders", "Delete from orders", "Insert into customers", "Create table n");
  }

  @Test
  void aStoredWriteIsPricedAgainAndRun() {
    Command plan = on("plan", UPDATE, "-f", "json");
    assertThat(on("plan", plan.out(), "-f", "json").json().get(0).get("estimate"))
        .isEqualTo(plan.json().get(0).get("estimate"));
    assertThat(on("run", plan.out(), "-f", "csv", "--param", "1=5").out().lines())
        .containsExactly("\"written\"", "3");
  }

  @Test
  void aWriteIsComparedWithItsWrittenOrderAndAcrossClusters() {
    assertThat(on("compare", UPDATE, "--param", "1=5").out()).contains("as written", "best");
    assertThat(
            on("compare", UPDATE, "--set", "machines.node.count=2,4", "-f", "json")
                .json()
                .get(0)
                .get("entries"))
        .hasSize(2);
  }

  @Test
  void runWritesInMemoryForTheQueriesThatFollow() throws IOException {
    String state = Files.readString(SHOP);
    Command run =
        on(
            "run",
            """
            DELETE FROM customers WHERE id = 1;
            CREATE TABLE big AS SELECT * FROM orders WHERE total > 15 DISTRIBUTED BY (customer_id);
            UPDATE big SET customer_id = 3 WHERE id = 1;
            SELECT name FROM big JOIN customers c ON c.id = customer_id ORDER BY 1""",
            "-f",
            "csv",
            "--profile",
            "--save-feedback",
            folder.resolve("feedback.json").toString());
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.out().replace("\"", "").lines())
        .containsExactly("written", "2", "written", "1", "name", "Bo", "Chloé");
    assertThat(run.err())
        .contains("would have no row in customers", "big is written in memory only");
    assertThat(SHOP).hasContent(state);
  }

  @Test
  void runWritesNoFile() throws IOException {
    Path rows = Files.writeString(folder.resolve("t.csv"), "k\n1\n");
    Path state =
        Files.writeString(
            folder.resolve("cluster.json"),
            """
            {"tables": [{"name": "t", "columns": [{"name": "k", "type": "int"}], "source": {"type": "file", "path": "t.csv"}},
                        {"name": "u", "columns": [{"name": "k", "type": "int"}]}]}""");
    Command run = Command.run("DELETE FROM t; DELETE FROM u", "run", "-c", state.toString(), "-");
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err())
        .contains(
            "a write to t (its source is of the type file)", "a write to u (it has no source)");
    assertThat(rows).hasContent("k\n1\n");
  }

  @ParameterizedTest
  @CsvSource({
    "machine:node-2, 'on node-2, the result'",
    "distributed, Keep the result",
    "hash:customer_id, 'Keep the result, hashed on customer_id'",
    "replicated, 'Keep the result, replicated'"
  })
  void aQueryHasADestination(String destination, String shown) {
    assertThat(on("plan", "TABLE orders", "--destination", destination).out()).contains(shown);
    assertThat(on("compare", "TABLE orders", "--destination", destination, "--plans").out())
        .contains(shown);
  }

  @ParameterizedTest
  @CsvSource({
    "DELETE FROM orders, --format=substrait, 'in Substrait, a write to orders is not supported'",
    "DELETE FROM orders, --destination=replicated, '--destination needs a query, and this is a write'",
    "TABLE orders, --destination=hash, expected machine:NAME",
    "TABLE orders, --destination=hash:idd, 'the nearest is \"id\"'",
    "TABLE orders, --destination=machine:nod-1, 'the nearest is \"node-1\"'"
  })
  void whatDoesNotFitIsRefused(String sql, String option, String message) {
    Command plan = on("plan", sql, option);
    assertThat(plan.status()).isEqualTo(2);
    assertThat(plan.err()).contains(message);
  }
}
