package dev.shardplan.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SavingTest {
  @TempDir Path folder;

  @Test
  void aSavedStateIsTheFileThatWasRead() throws IOException {
    Path file = folder.resolve("cluster.json");
    States.everyField().save(file);
    assertThat(file).content(StandardCharsets.UTF_8).isEqualTo(States.resource("every-field.json"));
    assertThat(Cluster.load(file).directory()).isEqualTo(folder);
  }

  @Test
  void everyReadyMadeSpecReadsBackAlike() throws IOException {
    Path file = folder.resolve("cluster.json");
    for (String name : Cluster.SPECS) {
      Cluster.spec(name).save(file);
      assertThat(Cluster.load(file).toJson()).hasToString(Cluster.spec(name).toJson().toString());
    }
    assertThat(folder.toFile().list()).containsExactly("cluster.json");
  }

  @Test
  void savingKeepsALinkAndItsFilesPermissions() throws IOException {
    Path file = Files.createTempFile(folder, "private", ".json");
    Object permissions = Files.getPosixFilePermissions(file);
    Path link = Files.createSymbolicLink(folder.resolve("link.json"), file);
    States.everyField().save(link);
    assertThat(link).isSymbolicLink();
    assertThat(Files.getPosixFilePermissions(file)).isEqualTo(permissions);
    assertThat(Cluster.load(file).tables()).hasSize(3);
  }

  @Test
  void aHandWrittenFileMayHaveAByteOrderMarkCommentsAndTrailingCommas() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("c.json"),
            "\uFEFF{ // two\r\n\"machines\": [{\"name\": \"m\", \"count\": 2},]}");
    assertThat(Cluster.load(file).machines()).hasSize(2);
  }

  @Test
  void changingTheJsonLeavesTheClusterAsItIs() {
    Cluster cluster = States.everyField();
    cluster.toJson().removeAll();
    assertThat(cluster.toJson()).isEqualTo(States.everyField().toJson());
  }
}
