package dev.shardplan.cli;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.json.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RunCommandTest {
  private static final String SHOP =
      Path.of(System.getProperty("shardplan.root"), "examples", "shop.json").toString();
  private static final String SPENDING =
      "SELECT name, sum(total) AS spent FROM customers c LEFT JOIN orders o ON o.customer_id = c.id GROUP BY name ORDER BY name";

  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();

  private int run(Writer output, String... arguments) {
    return Shardplan.execute(
        InputStream.nullInputStream(),
        new PrintWriter(output),
        new PrintWriter(err),
        concat(List.of("run", "--cluster", SHOP), List.of(arguments)).toArray(new String[0]));
  }

  private List<String> lines(String... arguments) {
    assertThat(run(out, arguments)).as("%s", err).isZero();
    return out.toString().lines().toList();
  }

  @Test
  void printsATable() {
    assertThat(lines("--engine", "embedded", "--sql", SPENDING))
        .containsExactly(
            "name  |  spent",
            "------+-------",
            "Ada   | 112.50",
            "Bo    |  27.25",
            "Chloé |   NULL",
            "(3 rows)",
            "");
  }

  @Test
  void parametersBindSqlAndItsStoredGenericPlan(@TempDir Path folder) throws IOException {
    String sql = "SELECT name FROM customers WHERE name = ANY(?) ORDER BY name DESC LIMIT ?";
    Path generic = folder.resolve("generic.json");
    Files.writeString(generic, Command.run(sql, "plan", "-c", SHOP, "-f", "json", "-").out());
    for (String query : List.of("-", generic.toString())) {
      Command bound =
          Command.run(
              sql,
              "run",
              "-c",
              SHOP,
              "-f",
              "csv",
              "--param",
              "1=['Ada', 'Bo']",
              "--param",
              "$2=1",
              query);
      assertThat(bound.out().lines()).as(bound.err()).containsExactly("\"name\"", "\"Bo\"");
      Command unbound = Command.run(sql, "run", "-c", SHOP, query);
      assertThat(unbound.status()).isEqualTo(2);
      assertThat(unbound.err()).contains("needs a value for", "$1", "$2");
    }
  }

  @Test
  void aParameterInBracesIsADocumentOrAnArray() {
    assertThat(
            lines(
                "-f", "csv",
                "--sql", "SELECT (:doc::jsonb ->> 'a')::int, 2 = ANY(:ids), :day::date + 1",
                "--param", "doc={\"a\": 7}",
                "--param", "ids={1,2}",
                "--param", "day={value: '2024-02-28', as: 'date'}"))
        .endsWith("7,true,2024-02-29");
  }

  @Test
  void aTableShowsControlCharactersAndObeysNone() {
    assertThat(lines("--sql", "SELECT 'a\nb\u001b[2J' AS v")).contains("a\\nb\\u001b[2J");
  }

  @Test
  void csvTellsNullFromEmptyTextAndDisarmsFormulas() {
    assertThat(
            lines(
                "-f",
                "csv",
                "--sql",
                "SELECT NULL AS a, '' AS b, 'x,\"y\"' AS c, '=1+1' AS \"@d\", ' -2' AS e, -2.50 AS f, DATE '2024-02-29' AS g"))
        .containsExactly(
            "\"a\",\"b\",\"c\",\"'@d\",\"e\",\"f\",\"g\"",
            ",\"\",\"x,\"\"y\"\"\",\"'=1+1\",\"' -2\",-2.50,2024-02-29");
  }

  @Test
  void jsonHasOneLineForEachQuery() {
    List<String> lines =
        lines("-f", "json", "--sql", SPENDING, "--sql", "SELECT id FROM orders WHERE id < 0");
    assertThat(lines).hasSize(2);
    assertThat(lines.get(0))
        .startsWith(
            "{\"query\":\"--sql\",\"columns\":[\"name\",\"spent\"],\"types\":[\"varchar\",\"decimal\"],\"rows\":[[\"Ada\",112.50],[\"Bo\",27.25],[\"Chloé\",null]],\"measured\":{\"seconds\":");
    assertThat(lines.get(1)).contains("\"rows\":[]").endsWith("\"networkBytes\":0}}");
  }

  @Test
  void aFailedQueryPrintsNoRowsAndTheOthersGoOn() {
    assertThat(
            run(
                out,
                "-f",
                "csv",
                "--sql",
                "SELECT 1 / (id - 5) FROM orders",
                "--sql",
                "SELECT count(*) AS n FROM orders"))
        .isEqualTo(1);
    assertThat(out.toString().lines()).containsExactly("\"n\"", "5");
    assertThat(err.toString().lines()).containsExactly("error: --sql: division by zero");
  }

  @Test
  void aTableWithoutASourceIsBadInput() {
    assertThat(
            Shardplan.execute(
                InputStream.nullInputStream(),
                new PrintWriter(out),
                new PrintWriter(err),
                "run",
                "-c",
                "tpch-8",
                "--sql",
                "SELECT * FROM region"))
        .isEqualTo(2);
    assertThat(err.toString()).contains("table region: there is no \"source\"");
  }

  @Test
  void aResultThatCannotBeWrittenIsAFailure() throws IOException {
    Writer closed = Writer.nullWriter();
    closed.close();
    assertThat(run(closed, "--sql", SPENDING)).isEqualTo(1);
    assertThat(err.toString()).contains("could not be written");
  }

  @Test
  void aProfileSetsActualBesideEstimatedAndStaysOutOfCsv() {
    assertThat(lines("-f", "csv", "--profile", "--sql", "SELECT id FROM orders WHERE total > 50"))
        .containsExactly("\"id\"", "1");
    assertThat(err.toString())
        .containsPattern("Scan orders .*\\{estimated \\d rows?, \\d+ B; actual 1 row, 8 B}")
        .contains("Ran in this process");
  }

  @Test
  void aProfilesOperatorsAndLinksAddUpToTheMeasuredBytes() {
    JsonNode json =
        Json.parse(
            lines("-f", "json", "--profile", "--sql", SPENDING).get(0), InvalidInputException::new);
    assertThat(json.at("/measured/networkBytes").asLong())
        .isPositive()
        .isEqualTo(
            json.at("/profile/links")
                .valueStream()
                .mapToLong(link -> link.get("bytes").asLong())
                .sum())
        .isEqualTo(
            json.at("/profile/operators")
                .valueStream()
                .mapToLong(operator -> operator.at("/actual/networkBytes").asLong())
                .sum());
  }
}
