package dev.shardplan.cli;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ImmutableList;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.json.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.WebElement;

/** The formats html and dot, as Chromium and Graphviz read them. */
class ReportsTest {
  private static final Path EXAMPLES = Path.of(System.getProperty("shardplan.root"), "examples");
  private static final String REVENUE = EXAMPLES.resolve("revenue-by-nation.sql").toString();
  private static final String SHOP = EXAMPLES.resolve("shop.json").toString();

  private static final String MARKUP = "</td><img src=x>&amp;\\N";
  private static final String ODD_NAMES =
      """
      {"machines": [{"name": "<i>", "count": 2}],
       "tables": [
        {"name": "<script>", "columns": [{"name": "</style>", "type": "varchar"}],
         "source": {"type": "inline", "rows": [["</td><img src=x>&amp;\\\\N"]]}},
        {"name": "a\\"b", "columns": [{"name": "c\\\\", "type": "varchar"}],
         "source": {"type": "inline", "rows": [["x"], [null]]}}]}
      """;
  private static final String ODD_QUERY =
      """
      SELECT * FROM "<script>", "a""b" WHERE "</style>" = '</td><img src=x>&amp;\\N' ORDER BY "c\\"
      """;

  private static Browser browser;

  @TempDir Path folder;

  private final StringWriter err = new StringWriter();

  private static Browser browser() {
    if (browser == null) {
      browser = new Browser();
    }
    return browser;
  }

  @AfterAll
  static void closeBrowser() {
    if (browser != null) {
      browser.close();
    }
  }

  private String output(int status, String... arguments) {
    StringWriter out = new StringWriter();
    assertThat(
            Shardplan.execute(
                InputStream.nullInputStream(),
                new PrintWriter(out),
                new PrintWriter(err),
                arguments))
        .as("%s", err)
        .isEqualTo(status);
    return out.toString();
  }

  private String output(String format, List<String> arguments) {
    return output(0, concat(arguments, List.of("--format", format)).toArray(new String[0]));
  }

  /** Every page must load in silence, and every box must hold its content. */
  private void open(List<String> arguments) throws IOException {
    assertThat(
            browser()
                .open(Files.writeString(folder.resolve("page.html"), output("html", arguments))))
        .isEmpty();
    assertThat(
            browser.evaluate(
                "[...document.querySelectorAll('.box')].filter(box => box.scrollHeight > box.clientHeight).map(box => box.title)"))
        .isEmpty();
  }

  /** The lines of text that Graphviz draws. */
  private List<String> drawn(List<String> arguments) throws Exception {
    Path graph = Files.writeString(folder.resolve("plan.dot"), output("dot", arguments));
    Process dot =
        new ProcessBuilder(Programs.find("dot").getPath(), "-Tjson", graph.toString())
            .redirectErrorStream(true)
            .start();
    String json = new String(dot.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(dot.waitFor()).as(json).isZero();
    return new ObjectMapper()
        .readerFor(JsonNode.class).<JsonNode>readValues(json).readAll().stream()
            .flatMap(one -> one.findValuesAsText("text").stream())
            .toList();
  }

  private List<String> onOddNames(String command) throws IOException {
    return concat(
        List.of(command.split(" ")),
        List.of(
            "--cluster",
            Files.writeString(folder.resolve("cluster.json"), ODD_NAMES).toString(),
            Files.writeString(folder.resolve("a&amp;b.sql"), ODD_QUERY).toString()));
  }

  @Test
  void theBrowserNoticesErrorsAndRequests() throws IOException {
    Path page =
        Files.writeString(
            folder.resolve("noisy.html"),
            "<img src='missing.png'><script>noSuchFunction()</script>");
    assertThat(browser().open(page))
        .anyMatch(event -> event.startsWith("request: ") && event.endsWith("missing.png"))
        .anyMatch(event -> event.startsWith("console: ") && event.contains("noSuchFunction"));
  }

  @Test
  void aPlanIsDrawnByFragmentWithLinesAsThickAsTheirBytes() throws IOException {
    List<String> plan = List.of("plan", "--cluster", "tpch-8", REVENUE);
    int fragments =
        Json.parse(output("json", plan), InvalidInputException::new).get("fragments").size();
    open(plan);
    assertThat(browser.elements(".diagram .fragment")).hasSize(fragments);
    assertThat(browser.elements(".arrow.sent")).hasSize(fragments - 1);
    assertThat(browser.texts(".box.scan .title"))
        .containsExactlyInAnyOrder(
            "Scan lineitem", "Scan orders", "Scan customer", "Scan nation", "Scan region");
    assertThat(
            browser.evaluate(
                "[...document.querySelectorAll('.arrow')].sort((a, b) => b.getAttribute('stroke-width') - a.getAttribute('stroke-width')).map(arrow => arrow.textContent)"))
        .first()
        .asString()
        .startsWith("600M rows");
    assertThat(browser.texts(".pair td")).contains("Scan lineitem", "worker-1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "plan",
        "plan --alternatives 3",
        "compare",
        "compare --set machines.<i>.count=1,2",
        "run --profile"
      })
  void namesStayTextInHtml(String command) throws IOException {
    open(onOddNames(command));
    assertThat(browser.texts(".box .title")).contains("Scan <script>", "Scan a\"b");
    assertThat(browser.evaluate("[...document.querySelectorAll('.box')].map(box => box.title)"))
        .anyMatch(title -> title.contains(MARKUP));
    assertThat(browser.texts("h1")).singleElement().asString().contains("a&amp;b.sql");
    assertThat(browser.elements("script")).hasSize(1);
    assertThat(browser.elements("img, i:not([class])")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"plan", "plan --alternatives 2", "run --profile"})
  void namesStayTextInDot(String command) throws Exception {
    assertThat(drawn(onOddNames(command)))
        .contains("Scan <script>", "Scan a\"b", "by c\\")
        .anyMatch(line -> line.contains(MARKUP));
  }

  @Test
  void alternativesStandSideBySideWithWhatSetsThemApart() throws IOException {
    open(List.of("plan", "--cluster", "tpch-8", "--alternatives", "3", REVENUE));
    List<WebElement> plans = browser.elements(".side-by-side svg");
    assertThat(plans).hasSize(3);
    assertThat(mapAll(plans, plan -> plan.getLocation().x)).isSorted().doesNotHaveDuplicates();
    assertThat(browser.texts(".caption b")).containsExactly("#1", "#2", "#3");
    assertThat(browser.texts(".caption .note").subList(1, 3)).noneMatch(String::isEmpty);
    assertThat(browser.texts("td:has(.badge) b")).containsExactly("#1");
  }

  @Test
  void aSweepsColumnsAreAsHighAsItsTimes() throws IOException {
    List<String> sweep =
        List.of("compare", "--cluster", "tpch-8", "--set", "machines.worker.count=2,4,16", REVENUE);
    List<Double> seconds =
        mapAll(
            ImmutableList.copyOf(
                Json.parse(output("json", sweep), InvalidInputException::new).get("entries")),
            entry -> entry.findValue("seconds").asDouble());
    open(sweep);
    List<Double> heights =
        mapAll(
            browser.evaluate(
                "[...document.querySelectorAll('.chart g')].map(column => [...column.querySelectorAll('rect')].reduce((sum, block) => sum + block.getBBox().height, 0))"),
            Double::valueOf);
    assertThat(browser.texts(".chart g text:last-child")).containsExactly("2", "4", "16");
    for (int i = 1; i < 3; i++) {
      assertThat(heights.get(i) / heights.get(0))
          .isCloseTo(seconds.get(i) / seconds.get(0), within(0.01));
    }
  }

  @Test
  void aRunShowsItsRowsAsText() throws IOException {
    open(onOddNames("run"));
    assertThat(browser.texts(".result th, .result td"))
        .containsExactly("</style>", "c\\", MARKUP, "x", MARKUP, "NULL");
    assertThat(browser.elements(".actual")).isEmpty();
  }

  @Test
  void aProfileSetsActualBesideEstimatedAndMarksABadMiss() throws IOException {
    String cluster =
        """
        {"machines": [{"name": "node"}],
         "tables": [{"name": "stale", "rows": 5000, "columns": [{"name": "n", "type": "bigint"}],
                     "source": {"type": "inline", "rows": [[1], [2]]}}]}
        """;
    open(
        List.of(
            "run",
            "--profile",
            "--cluster",
            Files.writeString(folder.resolve("stale.json"), cluster).toString(),
            "--sql",
            "SELECT sum(n) FROM stale"));
    assertThat(browser.texts(".box.missed .figures"))
        .containsExactly("estimated 5k rows · 40 kB", "actual 2 rows · 16 B");
    assertThat(browser.texts(".tile .figure")).contains("2.5k× off");
  }

  @Test
  void severalQueriesShareAPageAndOneThatFailsIsLeftOut() {
    String page =
        output(
            2,
            "plan",
            "-c",
            SHOP,
            "-f",
            "html",
            "--sql",
            "SELECT * FROM orders",
            "--sql",
            "SELECT nothing",
            "--sql",
            "SELECT 1");
    assertThat(page)
        .containsOnlyOnce("<!DOCTYPE html>")
        .contains("href=\"#part-2\"")
        .doesNotContain("part-3");
    assertThat(output(2, "plan", "-c", SHOP, "-f", "html", "--sql", "SELECT nothing")).isEmpty();
  }

  @Test
  void aWideDiagramGrowsOnAClick() throws IOException {
    open(List.of("plan", "-c", SHOP, "--sql", union(8)));
    WebElement diagram = browser.elements(".diagram svg").get(0);
    int fitted = diagram.getSize().width;
    browser.elements(".diagram .box").get(0).click();
    assertThat(diagram.getSize().width).isGreaterThan(fitted);
  }

  @Test
  void aPlanTooLargeToDrawStillListsItsOperators() {
    assertThat(output("html", List.of("plan", "-c", SHOP, "--sql", union(700))))
        .contains("a diagram holds 600", "699")
        .doesNotContain("<svg");
  }

  private static String union(int branches) {
    return IntStream.range(0, branches)
        .mapToObj(n -> "SELECT id FROM orders WHERE total > " + n)
        .collect(joining(" UNION ALL "));
  }

  @Test
  void aRunsGraphNeedsAProfile() {
    output(2, "run", "-c", SHOP, "-f", "dot", "--sql", "SELECT 1");
    assertThat(err.toString()).contains("needs --profile");
  }
}
