package dev.shardplan.jdbc;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardplan.cluster.Cluster;
import java.io.IOException;
import java.nio.file.Files;
import java.time.LocalDate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AnalyzedPrivacyTest extends AnalyzerFixture {
  private String people(int rows) throws IOException {
    return write(
        "people.csv",
        IntStream.range(0, rows)
            .mapToObj(
                i ->
                    String.join(
                        ",",
                        "zq" + i + "@example.org",
                        "friend" + i / 5,
                        i == 0 ? "unheard-of" : "basic",
                        Integer.toString(41_237 + 173 * i),
                        LocalDate.of(1961, 7, 19).plusDays(43L * i).toString()))
            .collect(joining("\n", "email,contact,plan,salary,born\n", "\n")));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1000})
  void theStateHoldsNothingOfSingleRows(int sample) throws IOException {
    analyzer(people(300)).withSampleRows(sample).writeTo(state());
    String state = Files.readString(state());
    assertThat(state)
        .doesNotContain(
            "zq", "example", "friend", "unheard", "41237", "92964", "1961-07", "sample");
    assertThat(statistics(Cluster.load(state()), "people", 3).min()).isEqualTo(41_237L);

    Cluster alone = Cluster.parse(state);
    assertThat(statistics(alone, "people", 3).min()).isEqualTo(40_000L);
    assertThat(statistics(alone, "people", 3).max()).isEqualTo(100_000L);
    assertThat(statistics(alone, "people", 4).min()).isEqualTo(LocalDate.of(1961, 1, 1));
    assertThat(plan(alone, "SELECT * FROM people WHERE plan = 'basic'").estimate().rows())
        .isBetween(298.0, 300.0);
  }

  @Test
  void aFewRowsShowNoRange() throws IOException {
    analyze(people(3));
    assertThat(state()).content().doesNotContain("\"min\"", "\"max\"", "mostCommon");
  }

  @Test
  void aRefreshTakesOutWhatAnOlderStateHeld() throws IOException {
    people(300);
    write(
        "cluster.json",
        """
        {"version": 1, "tables": [{"name": "people", "rows": 300,
          "columns": [{"name": "email", "type": "varchar", "min": "zq0@example.org", "histogram": ["zq0", "zq9"]}],
          "source": {"type": "file", "path": "people.csv"},
          "sample": {"columns": ["email"], "rows": [[300, "zq1@example.org"]]}}]}""");
    assertThat(table(analyze(), "people").sample()).isPresent();
    assertThat(state()).content().doesNotContain("zq");
  }

  @Test
  void aKeyThatIsAWholeRowIsNotShown() throws IOException {
    String schema = write("s.sql", "CREATE TABLE t (a text, b text, PRIMARY KEY (a, b))");
    String data = write("t.csv", "a,b\nzq,1\nzq,1\n");
    assertThatThrownBy(() -> analyze(schema, data))
        .hasMessageContaining("primary key (a, b)")
        .hasMessageNotContaining("zq");
  }
}
