package dev.shardplan.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shardplan.algebra.json.AlgebraJson;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.query.json.QueryJson;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs the example programs and the manual's snippets. Their comments say what they print or give.
 */
class ManualTest {
  private static final Path ROOT = Path.of(System.getProperty("shardplan.root"));
  private static final Path SHOP = ROOT.resolve("examples/shop.json");

  @TempDir Path folder;

  private static List<String> found(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().map(match -> match.group(1)).toList();
  }

  private static List<String> snippets(String language) throws IOException {
    return found(
        "(?s)```" + language + "\n(.*?)```", Files.readString(ROOT.resolve("docs/queries.md")));
  }

  private static List<Path> programs() throws IOException {
    try (Stream<Path> files = Files.list(ROOT.resolve("examples"))) {
      return files.filter(file -> file.toString().endsWith(".java")).toList();
    }
  }

  @ParameterizedTest
  @MethodSource("programs")
  void aProgramPrintsWhatItSays(Path program) throws Exception {
    assertThat(Programs.run(program, folder, SHOP.toString()))
        .isNotEmpty()
        .isEqualTo(found("// prints (.*)", Files.readString(program)));
  }

  @Test
  void theJavaSnippetsPrintWhatTheySay() throws Exception {
    aProgramPrintsWhatItSays(Programs.write(folder, String.join("", snippets("java"))));
  }

  @ParameterizedTest
  @ValueSource(strings = {"sql", "js", "json"})
  void theQueriesGiveWhatTheySay(String language) throws IOException {
    Cluster shop = Cluster.load(SHOP);
    assertThat(snippets(language))
        .isNotEmpty()
        .allSatisfy(
            text -> {
              LogicalPlan query =
                  switch (language) {
                    case "sql" -> Sql.parse(text, shop);
                    case "js" -> QueryJson.read(text, shop);
                    default -> AlgebraJson.read(text, shop);
                  };
              Stream<String> rows =
                  EmbeddedExecutor.forCluster(shop)
                      .run(Optimizer.forCluster(shop).optimize(query))
                      .rows()
                      .stream()
                      .map(Object::toString);
              assertThat(found(" gives (.*)", text))
                  .containsExactly(rows.sorted().toList().toString());
            });
  }
}
