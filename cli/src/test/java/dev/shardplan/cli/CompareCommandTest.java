package dev.shardplan.cli;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CompareCommandTest {
  private static final String JOIN =
      "SELECT n_name, sum(l_quantity) FROM lineitem, orders, customer, nation WHERE l_orderkey = o_orderkey AND o_custkey = c_custkey AND c_nationkey = n_nationkey AND n_name = 'PERU' GROUP BY n_name";
  private static final String SCAN = "SELECT max(l_quantity) FROM lineitem";

  @TempDir Path folder;

  private static Command compare(String... arguments) {
    return Command.run(JOIN, concat(List.of("compare"), List.of(arguments)).toArray(new String[0]));
  }

  private static List<JsonNode> entries(String... arguments) {
    JsonNode line =
        Iterables.getOnlyElement(
            compare(concat(List.of("-f", "json"), List.of(arguments)).toArray(new String[0]))
                .json());
    return line.get("entries").valueStream().toList();
  }

  private static List<String> labels(List<JsonNode> entries) {
    return mapAll(entries, entry -> entry.get("label").asText());
  }

  private static double seconds(JsonNode planOrEntry) {
    return planOrEntry.at("/estimate/seconds").asDouble();
  }

  private static JsonNode plan(String... arguments) {
    return Command.run(
            JOIN, concat(List.of("plan", "-f", "json"), List.of(arguments)).toArray(new String[0]))
        .json()
        .get(0);
  }

  private String file(String name, Object text) throws IOException {
    return Files.writeString(folder.resolve(name), text.toString()).toString();
  }

  @Test
  void oneQueryIsComparedAsWrittenWithItsBestPlan() {
    List<JsonNode> entries = entries("-c", "tpch-8", "-");

    assertThat(labels(entries)).containsExactly("as written", "best");
    assertThat(seconds(entries.get(1)))
        .isEqualTo(seconds(plan("-c", "tpch-8", "-")))
        .isLessThan(seconds(entries.get(0)));
    assertThat(compare("-c", "tpch-8", "-").out())
        .contains(
            "best takes",
            "joins customer with nation first, not lineitem with orders",
            "disk of worker-1..8");
  }

  @Test
  void aForcedChoiceIsComparedWithTheBestPlan() {
    assertThat(compare("-c", "tpch-8", "--broadcast", "orders", "-").out())
        .containsPattern("forced takes .* more\\n(?s:.*)broadcasts orders: [\\d.]+ GB more sent");
  }

  @Test
  void standardInputServesEveryCluster() {
    List<JsonNode> entries = entries("-c", "tpch-8", "-c", "two-zones", "-c", "one-machine", "-");

    assertThat(labels(entries)).containsExactly("tpch-8", "two-zones", "one-machine");
    assertThat(seconds(entries.get(1))).isEqualTo(seconds(plan("-c", "two-zones", "-")));
    assertThat(entries.get(2).at("/changes/0/action").asText())
        .startsWith("has other data: lineitem has 60M rows, not 600M");
  }

  @Test
  void settingsAreSweptInAllCombinations() {
    List<JsonNode> entries =
        entries(
            "-c",
            "tpch-8",
            "--set",
            "machines.worker.count=4,8",
            "--set",
            "machines.*.disk.read=1 GB/s, 2GB/s",
            "--sql",
            SCAN);

    assertThat(labels(entries))
        .containsExactly(
            "count=4, read=1 GB/s",
            "count=4, read=2GB/s",
            "count=8, read=1 GB/s",
            "count=8, read=2GB/s");
    assertThat(entries.get(2).at("/settings/machines.worker.count").asText()).isEqualTo("8");
    assertThat(entries.get(2).get("ratio").asDouble()).isCloseTo(0.5, within(0.01));
    assertThat(seconds(entries.get(3))).isEqualTo(seconds(plan("-c", "tpch-8", "--sql", SCAN)));
    assertThat(seconds(entries.get(1)))
        .isEqualTo(
            seconds(plan("-c", "tpch-8", "--set", "machines.worker.count=4", "--sql", SCAN)));
  }

  @Test
  void oneValueIsComparedWithTheClusterAsItIs() {
    assertThat(labels(entries("-c", "two-zones", "--set", "links.us-eu.bandwidth=10 Gbit/s", "-")))
        .containsExactly("two-zones", "bandwidth=10 Gbit/s");
    assertThat(
            labels(
                entries(
                    "-c",
                    "tpch-8",
                    "--set",
                    "engine.joins=[\"hash\", \"nested-loop\"],[\"merge\"]",
                    "--sql",
                    SCAN)))
        .hasSize(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      machines.wroker.count=4       | machines.wroker.count: unknown name "wroker"; the nearest is "worker"
      machines.worker.cout=4        | with machines.worker.cout=4: $.machines[0].cout: unknown field "cout"; the nearest is "count"
      machines.worker.count=4,many  | with machines.worker.count=many: $.machines[0].count: expected a whole number
      machines.worker.count=4,      | expected a whole number
      machines.worker.ram.size=1    | found the value "64 GiB", which has no "size"
      machines.worker=4             | expected a field after "worker"
      machines..count=4             | expected a path such as
      machines.worker.count         | expected NAME=VALUE
      engine.joins=[hash            | malformed JSON
      """)
  void aBadSettingIsNamed(String setting, String message) {
    Command outcome = compare("-c", "tpch-8", "--set", setting, "-");

    assertThat(outcome.status()).isEqualTo(2);
    assertThat(outcome.err()).contains(message);
    assertThat(outcome.out()).isEmpty();
  }

  @Test
  void severalQueriesOnSeveralClustersAreAddedUp() throws IOException {
    Command outcome =
        compare(
            "-c",
            "tpch-8",
            "-c",
            "two-zones",
            file("both.sql", JOIN + ";" + SCAN),
            "--sql",
            "SELECT nothing FROM orders");

    assertThat(outcome.out())
        .contains("both.sql #1 on 2 clusters", "both.sql #2 on 2 clusters", "All 2 queries");
    assertThat(outcome.err().lines())
        .singleElement()
        .asString()
        .contains("--sql on tpch-8: ", "unknown column \"nothing\"");
    assertThat(outcome.status()).isEqualTo(2);
  }

  @Test
  void anEditedPlanIsPricedBesideItsQuery() throws IOException {
    JsonNode plan = plan("-c", "tpch-8", "-");
    plan.findParents("build").forEach(join -> ((ObjectNode) join).put("algorithm", "merge"));
    List<JsonNode> entries =
        entries("-c", "tpch-8", "-", file("merging.json", plan.toPrettyString()));

    assertThat(labels(entries)).containsExactly("standard input", "merging.json");
    assertThat(entries.get(1).get("ratio").asDouble()).isGreaterThan(1.1);
    assertThat(entries.get(1).get("changes").findValuesAsText("kind"))
        .isNotEmpty()
        .containsOnly("algorithm");
  }

  @Test
  void aPlanIsRefusedOnlyOnTheClustersThatCannotRunIt() throws IOException {
    Command outcome =
        compare(
            "-c",
            "tpch-8",
            "--set",
            "machines.worker.count=8,4",
            file("plan.json", plan("-c", "tpch-8", "-")));

    assertThat(outcome.out()).contains("count=8").doesNotContain("count=4");
    assertThat(outcome.err())
        .contains(
            "plan.json on count=4: fragment 0, ", "it runs on a machine that the cluster lacks");
    assertThat(outcome.status()).isEqualTo(2);
  }

  @Test
  void planReadsBackWhatItWrites() {
    Command written =
        Command.run(
            "",
            "plan",
            "-c",
            "tpch-8",
            "-f",
            "json",
            "--trace",
            "--alternatives",
            "3",
            "--sql",
            JOIN,
            "--sql",
            SCAN);
    List<JsonNode> priced =
        Command.run(written.out(), "plan", "-c", "tpch-8", "-f", "json", "-").json();

    assertThat(priced).hasSize(2);
    for (int i = 0; i < priced.size(); i++) {
      assertThat(seconds(priced.get(i)))
          .isCloseTo(seconds(written.json().get(i)), withinPercentage(1e-7));
    }
    assertThat(Command.run(written.out(), "plan", "-c", "tpch-8", "-").out())
        .contains("Priced as it stands");
    assertThat(Command.run(written.out(), "plan", "-c", "tpch-8", "--trace", "-").err())
        .contains("--trace needs a query, and this is a physical plan");
  }

  @Test
  void runTakesAPhysicalPlan() {
    String shop = Path.of(System.getProperty("shardplan.root"), "examples/shop.json").toString();
    String sql = "SELECT count(*) FROM orders";
    String plan = Command.run(sql, "plan", "-c", shop, "-f", "json", "-").out();

    assertThat(Command.run(plan, "run", "-c", shop, "-f", "json", "-").json().get(0).get("rows"))
        .isEqualTo(Command.run(sql, "run", "-c", shop, "-f", "json", "-").json().get(0).get("rows"))
        .hasSize(1);
  }

  @Test
  void alternativesAreRankedWithWhatSetsEachApart() {
    JsonNode plan = plan("-c", "tpch-8", "--alternatives", "4", "-");
    List<JsonNode> ranked = plan.get("alternatives").valueStream().toList();

    assertThat(labels(ranked)).containsExactly("#1", "#2", "#3", "#4");
    assertThat(mapAll(ranked, CompareCommandTest::seconds)).isSorted().startsWith(seconds(plan));
    assertThat(ranked.subList(1, 4))
        .allSatisfy(entry -> assertThat(entry.get("changes")).isNotEmpty());
    assertThat(
            Command.run(JOIN, "plan", "-c", "tpch-8", "--alternatives", "2", "--plans", "-").out())
        .contains("Against #1:", "\n#2: ");
    assertThat(Command.run(JOIN, "plan", "-c", "tpch-8", "--alternatives", "0", "-").status())
        .isEqualTo(2);
  }

  @Test
  void theTraceNamesRewritesAndCountsTheSearch() {
    assertThat(Command.run(JOIN, "plan", "-c", "tpch-8", "--trace", "-").out())
        .contains("push down filters")
        .containsPattern("4 +6 +10 +exact");
    assertThat(plan("-c", "tpch-8", "--trace", "-").at("/trace/searches/0/pairs").asInt())
        .isEqualTo(10);
  }

  @Test
  void choicesCanBeForcedAndTheSearchCutShort() {
    double written = seconds(plan("-c", "tpch-8", "--written-order", "-"));

    assertThat(
            seconds(plan("-c", "tpch-8", "--join-order", "lineitem,orders,customer,nation", "-")))
        .isEqualTo(written)
        .isGreaterThan(seconds(plan("-c", "tpch-8", "-")));
    assertThat(plan("-c", "tpch-8", "--deadline", "0", "-").at("/planning/exact").asBoolean(true))
        .isFalse();
  }

  @Test
  void parametersReachQueryJsonAsValues() {
    String query =
        "{from: 'orders', where: {o_orderkey: {in: {param: 'keys'}}, o_clerk: {param: 'who'}}}";

    assertThat(
            Command.run(
                    query,
                    "plan",
                    "-c",
                    "tpch-8",
                    "--param",
                    "keys=[7, 9]",
                    "--param",
                    "who=O'Neil=1",
                    "-")
                .out())
        .contains("o_orderkey IN (7, 9)", "o_clerk = 'O''Neil=1'");
  }

  @Test
  void aParameterThatNoQueryReadsIsRefusedBeforeAnyIsPlanned() {
    String query = "{from: 'orders', where: {o_orderkey: {param: 'key'}}, params: {key: 1}}";
    Command misspelt = Command.run(query, "plan", "-c", "tpch-8", "--param", "kay=7", "-");

    assertThat(misspelt.status()).isEqualTo(2);
    assertThat(misspelt.out()).isEmpty();
    assertThat(misspelt.err()).contains("--param", "\"kay\"", "\"key\"");
  }

  @Test
  void aParameterNeedsOnlyOneReader() {
    String queries = "{from: 'region'}\n{from: 'orders', where: {o_orderkey: {param: 'key'}}}";

    assertThat(Command.run(queries, "plan", "-c", "tpch-8", "--param", "key=7", "-").out())
        .contains("Scan region", "o_orderkey = 7");
  }

  @ParameterizedTest
  @ValueSource(strings = {"plan", "compare", "run", "analyze", "calibrate"})
  void eachCommandsHelpHasAnExample(String name) {
    assertThat(Command.run("", name, "--help").out())
        .containsPattern("Examples?:\\s+shardplan " + name + " ");
  }
}
