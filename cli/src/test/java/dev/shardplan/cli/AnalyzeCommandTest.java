package dev.shardplan.cli;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.json.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AnalyzeCommandTest {
  @TempDir Path folder;
  private String out = "";
  private String err = "";

  private int execute(String... arguments) {
    StringWriter output = new StringWriter();
    StringWriter errors = new StringWriter();
    int status =
        Shardplan.execute(
            InputStream.nullInputStream(),
            new PrintWriter(output),
            new PrintWriter(errors),
            arguments);
    out = output.toString();
    err = errors.toString();
    return status;
  }

  private String path(String name) {
    return folder.resolve(name).toString();
  }

  private String write(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text).toString();
  }

  private int analyze(String... arguments) {
    return execute(
        concat(List.of("analyze", "--output", path("c.json")), List.of(arguments))
            .toArray(new String[0]));
  }

  private JsonNode query(String command, String sql, String... options) {
    assertThat(
            execute(
                concat(
                        List.of(
                            command, "--cluster", path("c.json"), "--format", "json", "--sql", sql),
                        List.of(options))
                    .toArray(new String[0])))
        .as(err)
        .isZero();
    return Json.parse(out, InvalidInputException::new);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Zip Code,Größe,day\n00501,1.5,2024-01-31\n10001,,\n10002,-2.25,2024-02-01\n",
        "\uFEFF\"ZIP CODE\";\"größe\";Day\r\n00501;1.5;2024-01-31\r\n\r\n10001;;\r\n10002;\"-2.25\";2024-02-01\r\n\r\n",
        "Sizes, by place\n\nZip Code\tGröße\tday\n00501\t1.5\t2024-01-31\n10001\t\t\n10002\t-2.25\t2024-02-01",
        "Sizes,,\nZip Code,Größe,day\n00501,1.5,2024-01-31\n10001,,\n10002,-2.25,2024-02-01\n"
      })
  void filesAsPeopleSaveThemGiveTheSameRows(String text) throws IOException {
    assertThat(analyze(write("places.csv", text))).as(err).isZero();
    assertThat(
            query(
                    "run",
                    "SELECT min(\"zip code\"), sum(\"größe\"), max(places.day + 1), count(*) FROM places")
                .get("rows"))
        .hasToString("[[\"00501\",-0.75,\"2024-02-02\",3]]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1,5|decimalSeparator=,",
        "01/02/2024|dateFormat=",
        "NULL|stands for NULL",
        "1.234|groups thousands",
        "1.0|all its values are whole",
        "1e3|read as text",
        "1.2E+11|read as double",
        "oops|most of its values"
      })
  void aValueThatIsInDoubtIsNamed(String value, String cause) throws IOException {
    assertThat(analyze(write("t.csv", "a;b\nx;" + value + "\ny;7\nz;8\n"))).isZero();
    assertThat(err).contains("column b", value, cause);
  }

  @Test
  void plainFractionsNeedNoNote() throws IOException {
    assertThat(analyze(write("t.csv", "a,b\nx,1.0\ny,2.5\nz,3\n"))).isZero();
    assertThat(err).isEmpty();
  }

  @Test
  void blanksThatAreKeptAreNamed() throws IOException {
    assertThat(analyze(write("t.csv", "a,b\n\"\",1\nx ,2\n,\n"))).isZero();
    assertThat(err).contains("read as empty text", "end with a space", "rows of NULLs");
  }

  @Test
  void badInputIsNamedAndLeavesTheStateAsItWas() throws IOException {
    assertThat(analyze(write("t.csv", "a,b\n1,2\n"))).isZero();
    String before = Files.readString(folder.resolve("c.json"));
    assertThat(analyze(write("bare.csv", "1,x\n2,y\n"))).isEqualTo(2);
    assertThat(err).contains("bare.csv", "where a name belongs");
    assertThat(
            analyze(
                write("t.csv", "a,b\n1,2\nx,3\n"),
                write("t.sql", "CREATE TABLE u (a integer)"),
                write("u.csv", "a\n1\nx\n")))
        .isNotZero();
    assertThat(err).contains("u.csv", "\"x\" does not fit integer");
    assertThat(analyze("jdbc:postgresql://localhost/db?password=hunter2")).isEqualTo(2);
    assertThat(err).contains("password").doesNotContain("hunter2");
    assertThat(folder.resolve("c.json")).hasContent(before);
  }

  @Test
  void feedbackCorrectsAJoinInAnyOrder() throws SQLException, IOException {
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:" + path("d.duckdb"));
        Statement statement = connection.createStatement()) {
      statement.execute(
          "CREATE TABLE a AS SELECT i AS k, i AS x FROM range(1000) r(i); CREATE TABLE b AS SELECT i AS k, i AS y FROM range(1000) r(i); CREATE TABLE c AS SELECT i % 500 AS k FROM range(2000) r(i)");
    }
    assertThat(analyze("jdbc:duckdb:" + path("d.duckdb"), "--sample", "0")).as(err).isZero();
    String first =
        "SELECT a.k FROM a JOIN b ON a.k = b.k JOIN c ON b.k = c.k WHERE x < 100 AND y < 100 AND x <= y";
    String second =
        "SELECT a.k FROM c, b, a WHERE y >= x AND y < 100 AND c.k = a.k AND x < 100 AND c.k = b.k";
    assertThat(query("plan", second).at("/estimate/rows").asDouble()).isLessThan(100);
    assertThat(query("run", first, "--profile", "--save-feedback", path("f.json")).get("rows"))
        .hasSize(400);
    assertThat(query("plan", second, "--feedback", path("f.json")).at("/estimate/rows").asDouble())
        .isCloseTo(400, within(0.01));
    assertThat(
            query("plan", second.replace("x < 100", "x < 50"), "--feedback", path("f.json"))
                .at("/estimate/rows")
                .asDouble())
        .isLessThan(100);

    assertThat(
            execute(
                "plan",
                "-c",
                path("c.json"),
                "--sql",
                first,
                "--feedback",
                write("f.json", "{\"version\": 2}")))
        .isEqualTo(2);
    assertThat(err).contains("f.json", "version");
  }

  @Test
  void feedbackCoversGroupsAndOuterJoinsButNotRowsCutShort() throws IOException {
    assertThat(
            analyze(
                write(
                    "t.csv",
                    IntStream.range(0, 1000)
                        .mapToObj(i -> i % 10 + "," + i % 10 + "," + i)
                        .collect(joining("\n", "a,b,id\n", "\n"))),
                "--sample",
                "0"))
        .isZero();
    for (String sql :
        List.of(
            "SELECT a, b, count(*) FROM t GROUP BY a, b",
            "SELECT t.id FROM t LEFT JOIN t u ON t.a = u.a AND t.b = u.b AND u.id < 20",
            "SELECT id FROM t WHERE NOT EXISTS (SELECT 1 FROM t u WHERE u.id = t.id * 1 AND u.a = u.b AND u.a < 3)")) {
      int rows = query("run", sql, "--save-feedback", path("f.json")).get("rows").size();
      query("run", "SELECT * FROM t LIMIT 1", "--save-feedback", path("f.json"));
      assertThat(query("plan", sql, "--feedback", path("f.json")).at("/estimate/rows").asDouble())
          .as(sql)
          .isCloseTo(rows, within(0.01));
    }
    assertThat(
            query("plan", "SELECT * FROM t", "--feedback", path("f.json"))
                .at("/estimate/rows")
                .asDouble())
        .isEqualTo(1000);
  }
}
