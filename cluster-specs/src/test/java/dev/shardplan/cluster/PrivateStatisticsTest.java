package dev.shardplan.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PrivateStatisticsTest {
  private static final String STATE =
      """
      {"tables": [{"name": "People", "rows": 300, "columns": [
        {"name": "email", "type": "varchar", "distinct": 300},
        {"name": "pay", "type": "integer", "min": 1000, "max": 9000,
         "mostCommon": [{"value": 2000, "fraction": 0.50}]}]}]}
      """;
  private static final JsonNode PRIVATE =
      json(
          """
          {"columns": [{"name": "email", "min": "ada@example.org"}, {"name": "pay", "max": 8765}],
           "sample": {"columns": ["email", "pay"],
                      "matches": [{"column": "pay", "table": "people", "on": "pay"}],
                      "rows": [[300, "ada@example.org", 8765, 1]]}}
          """);

  @TempDir Path folder;
  private Path file;
  private Path privateFile;

  private static JsonNode json(String text) {
    return Json.parse(text, InvalidClusterException::new);
  }

  @BeforeEach
  void save() throws IOException {
    file = folder.resolve("cluster.json");
    privateFile = Cluster.privateFile(file);
    Cluster.parse(STATE).withPrivateStatistics("people", PRIVATE).save(file);
  }

  private static ClusterTable people(Cluster cluster) {
    return cluster.tables().get(0);
  }

  private static ColumnStatistics pay(Cluster cluster) {
    return people(cluster).columns().get(1).statistics();
  }

  private Cluster edited(String from, String to) throws IOException {
    assertThat(STATE).contains(from);
    return Cluster.load(Files.writeString(file, STATE.replace(from, to)));
  }

  @Test
  void loadingMergesThemIn() {
    Cluster cluster = Cluster.load(file);
    assertThat(pay(cluster).min()).isEqualTo(1000L);
    assertThat(pay(cluster).max()).isEqualTo(8765L);
    assertThat(pay(cluster).mostCommon()).hasSize(1);
    assertThat(people(cluster).sample().orElseThrow().values().get(0))
        .containsExactly("ada@example.org");
    assertThat(cluster.privateStatistics("people")).isEqualTo(PRIVATE);
  }

  @Test
  void onlyTheOwnerCanReadThemAndGitIgnoresThem() throws IOException {
    Files.setPosixFilePermissions(privateFile, PosixFilePermissions.fromString("rw-r--r--"));
    Cluster.load(file).withPrivateStatistics("people", PRIVATE).save(file);

    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(privateFile)))
        .isEqualTo("rw-------");
    assertThat(
            PosixFilePermissions.toString(Files.getPosixFilePermissions(privateFile.getParent())))
        .isEqualTo("rwx------");
    assertThat(privateFile.resolveSibling(".gitignore")).hasContent("*");
    assertThat(privateFile.getParent().toFile().list()).hasSize(2);
  }

  @Test
  void theyFollowAChangedStateAndNeverEnterIt() throws IOException {
    Cluster loaded = Cluster.load(file);
    ObjectNode state = loaded.toJson();
    state.withObject("/tables/0").put("rows", 600);
    Path copy = folder.resolve("copy.json");
    loaded.withState(state).withEngine(Engine.GENERIC).save(copy);

    assertThat(Files.readString(file)).isEqualTo(STATE);
    assertThat(state + Files.readString(copy)).doesNotContain("ada", "8765", "sample");
    assertThat(Cluster.load(copy).privateStatistics("people")).isEqualTo(PRIVATE);
  }

  @Test
  void aLinkToTheStateFindsThem() throws IOException {
    Path link = Files.createSymbolicLink(folder.resolve("link.json"), file);
    assertThat(pay(Cluster.load(link)).max()).isEqualTo(8765L);
  }

  @Test
  void anEditedColumnLosesThemAndTheOthersKeepTheirs() throws IOException {
    for (List<String> edit :
        List.of(
            List.of("\"integer\"", "\"double\""),
            List.of("\"pay\"", "\"wage\""),
            List.of("1000", "1500"))) {
      Cluster cluster = edited(edit.get(0), edit.get(1));
      TableSample sample = people(cluster).sample().orElseThrow();

      assertThat(((Number) pay(cluster).max()).longValue()).isEqualTo(9000);
      assertThat(sample.values()).containsOnlyKeys(0);
      assertThat(sample.matches()).isEmpty();
      assertThat(people(cluster).columns().get(0).statistics().min()).isEqualTo("ada@example.org");
    }
    assertThat(edited("People", "staff").hasPrivateStatistics()).isFalse();
  }

  @Test
  void aFormatterLeavesThemFitting() throws IOException {
    assertThat(
            edited("\"value\": 2000, \"fraction\": 0.50", "\"fraction\": 0.5, \"value\": 2e3")
                .privateStatistics("people"))
        .isEqualTo(PRIVATE);
  }

  @Test
  void aSampleInTheStateWins() throws IOException {
    Cluster cluster =
        edited("\"rows\"", "\"sample\": {\"columns\": [\"pay\"], \"rows\": [[1, 5]]}, \"rows\"");
    assertThat(people(cluster).sample().orElseThrow().values().get(1)).containsExactly(5L);
  }

  @Test
  void aDamagedFileIsNeitherUsedNorReplacedByAnUnrelatedChange() throws IOException {
    String whole = Files.readString(privateFile);
    for (String damaged :
        List.of(
            "",
            "[1]",
            whole.substring(0, 80),
            whole.replace("8765", "\"much\""),
            whole.replace("\"version\": 1", "\"version\": 2"))) {
      Files.writeString(privateFile, damaged);
      Cluster cluster = Cluster.load(file);
      cluster.withEngine(Engine.GENERIC).save(file);

      assertThat(pay(cluster).max()).isEqualTo(9000L);
      assertThat(people(cluster).sample()).isEmpty();
      assertThat(Files.readString(privateFile)).isEqualTo(damaged);
    }
  }

  @Test
  void withNoneLeftTheirFolderGoes() throws IOException {
    Cluster.load(file).withPrivateStatistics("people", Json.object()).save(file);
    assertThat(folder.toFile().list()).containsExactly("cluster.json");
    assertThat(pay(Cluster.load(file)).max()).isEqualTo(9000L);
  }

  @Test
  void theStateIsUntouchedIfTheyCannotBeWritten() throws IOException {
    Path other = Files.writeString(folder.resolve("other.json"), "{}");
    Files.createFile(Cluster.privateFile(other).getParent());
    assertThatThrownBy(() -> Cluster.load(file).save(other)).isInstanceOf(IOException.class);
    assertThat(other).hasContent("{}");
  }

  @Test
  void thoseGivenInCodeAreChecked() {
    Cluster cluster = Cluster.parse(STATE);
    assertThatThrownBy(() -> cluster.withPrivateStatistics("peple", PRIVATE))
        .hasMessageContaining("unknown table \"peple\"");
    assertThatThrownBy(
            () ->
                cluster.withPrivateStatistics(
                    "people", json("{\"columns\": [{\"name\": \"pay\", \"max\": \"much\"}]}")))
        .hasMessageContaining("$.columns[0].max");
  }
}
