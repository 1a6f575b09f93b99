package dev.shardplan.query;

import static dev.shardplan.algebra.builder.Terms.column;
import static dev.shardplan.query.Bookshop.CLUSTER;
import static dev.shardplan.query.Bookshop.TABLES;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.algebra.LimitExceededException;
import dev.shardplan.algebra.Limits;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Relation;
import dev.shardplan.algebra.builder.Select;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.json.AlgebraJson;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.InvalidClusterException;
import dev.shardplan.cost.rows.Feedback;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.embedded.QueryResult;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.query.json.QueryJson;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * What is within a limit gives its rows, and what is past one is refused. The pom sets a heap of
 * 512 MiB and a stack of 1 MiB.
 */
@Timeout(120)
class LimitsTest {
  private static final String BOOKS = "SELECT id FROM books WHERE ";

  /** The core inside so many pairs of an opening and a closing text. */
  private static String nested(int depth, String opening, String core, String closing) {
    return opening.repeat(depth) + core + closing.repeat(depth);
  }

  /** Copies of a text, in which # is the copy's number from 0, and @ the next number. */
  private static String repeated(int count, String separator, String text) {
    return IntStream.range(0, count)
        .mapToObj(i -> text.replace("#", "" + i).replace("@", "" + (i + 1)))
        .collect(joining(separator));
  }

  private static String rows(String sql) {
    return Bookshop.rows(Sql.parse(sql, CLUSTER));
  }

  private static void assertRefused(Limits limit, ThrowingCallable query) {
    assertThatThrownBy(query)
        .isInstanceOf(LimitExceededException.class)
        .hasMessageContaining(String.format(Locale.ROOT, "more than %,d ", limit.most()));
  }

  private static void assertRefused(Limits limit, String sql) {
    assertRefused(limit, () -> rows(sql));
  }

  private static Cluster withViews(int count, String sql) {
    ObjectNode state = Bookshop.STATE.deepCopy();
    state.withArray("views").addObject().put("name", "v0").put("sql", BOOKS + "id = 2");
    for (int i = 0; i < count; i++) {
      state
          .withArray("views")
          .addObject()
          .put("name", "v" + (i + 1))
          .put("sql", sql.replace("#", "" + i));
    }
    return Cluster.of(state, Path.of(""));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      (                         | id  | )                | 195
      (0 +                      | id  | )                | 195
      abs(                      | id  | )                | 195
      coalesce(NULL,            | id  | )                | 195
      CAST(                     | id  | AS bigint)       | 195
      `CASE WHEN id > 0 THEN `  | id  | ` END`           | 195
      (SELECT                   | id  | )                | 98
      """)
  void nestedSqlRunsOrIsRefused(String opening, String core, String closing, int depth) {
    assertThat(rows(BOOKS + nested(depth, opening + " ", core, " " + closing) + " = 2"))
        .isEqualTo("2");
    assertRefused(
        Limits.SQL_BRACKETS, BOOKS + nested(50_000, opening + " ", core, " " + closing) + " = 2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {" + 0; 495", " * 1.0; 490", "::bigint::integer; 245"})
  void aLongChainRunsAndIsStoredOrIsRefused(String link, int length) {
    LogicalPlan query = Sql.parse(BOOKS + "id" + link.repeat(length) + " = 2", CLUSTER);
    assertThat(Bookshop.rows(AlgebraJson.read(Json.print(AlgebraJson.write(query)), CLUSTER)))
        .isEqualTo("2");
    assertRefused(Limits.EXPRESSION_DEPTH, BOOKS + "id" + link.repeat(20_000) + " = 2");
  }

  @Test
  void subqueriesNest() {
    assertThat(rows(nested(195, "SELECT id FROM (", BOOKS + "id = 2", ") b WHERE id > 0")))
        .isEqualTo("2");
    assertThat(rows(nested(98, BOOKS + "id IN (", BOOKS + "id = 2", ")"))).isEqualTo("2");
    assertRefused(Limits.QUERY_DEPTH, nested(101, BOOKS + "id IN (", BOOKS + "id = 2", ")"));
  }

  @Test
  void viewsNest() {
    Cluster cluster = withViews(2_000, "SELECT id FROM v#");
    assertThat(Bookshop.rows(Sql.parse("SELECT * FROM v98", cluster), cluster)).isEqualTo("2");
    assertRefused(Limits.QUERY_DEPTH, () -> PlanBuilder.over(cluster).scan("v2000"));
  }

  @Test
  void commonTableExpressionsFollowOneAnother() {
    IntFunction<String> chain =
        length ->
            "WITH c0 AS ("
                + BOOKS
                + "id = 2), "
                + repeated(length, ", ", "c@ AS (SELECT id + 1 AS id FROM c# WHERE id > 0)")
                + " SELECT * FROM c"
                + length;
    assertThat(rows(chain.apply(300))).isEqualTo("302");
    assertRefused(Limits.PLAN_DEPTH, chain.apply(5_000));
  }

  @Test
  void aFilterStopsWhereItWouldGrowTooLarge() {
    for (String step : List.of("n * n", "n * 1.0 * 1.0 * 1.0")) {
      assertThat(
              rows(
                  "WITH c0 AS (SELECT id * 1.0 AS n FROM books WHERE id = 1), "
                      + repeated(200, ", ", "c@ AS (SELECT round(" + step + ") AS n FROM c#)")
                      + " SELECT n FROM c200 WHERE n > 0"))
          .isEqualTo("1");
    }
  }

  @Test
  void aPlanTooDeepForTheExecutorsThreadIsRefused() {
    String sql =
        "SELECT count(*) FROM books b0"
            + repeated(900, "", " LEFT JOIN books b@ ON b@.price = b#.price");
    Plan plan = Optimizer.forCluster(CLUSTER).optimize(Sql.parse(sql, CLUSTER));
    FutureTask<QueryResult> run =
        new FutureTask<>(() -> EmbeddedExecutor.forCluster(CLUSTER).run(plan));
    new Thread(null, run, "small stack", 160 << 10).start();

    assertThatThrownBy(run::get)
        .cause()
        .isInstanceOf(LimitExceededException.class)
        .hasMessageContaining("-Xss");
  }

  @Test
  void aChainOfJoinsOnTheSameNamesTakesFewSteps() {
    String chain = "SELECT * FROM books" + repeated(3_000, "", " JOIN books AS b# USING (id)");
    int columns = CLUSTER.table("books").orElseThrow().columns().size();

    assertThat(Sql.parse(chain, CLUSTER).outputs()).hasSize(1 + 3_001 * (columns - 1));
    assertRefused(
        Limits.STEPS,
        "SELECT 1 FROM books"
            + repeated(3_000, "", " JOIN (SELECT id AS k#, id AS k@ FROM books) AS b# USING (k#)")
                .replace("USING (k0)", "ON TRUE"));
  }

  @Test
  void whatDoublesAtEachLevelIsRefused() {
    assertRefused(
        Limits.STEPS,
        () ->
            Sql.parse(
                "SELECT * FROM v60", withViews(60, "SELECT * FROM v# UNION ALL SELECT * FROM v#")));
    assertRefused(Limits.STEPS, nested(60, "SELECT max(id + (", "SELECT 1", ")) FROM books"));
    assertRefused(Limits.COLUMNS, nested(60, "SELECT *, * FROM (", "SELECT 1", ") b"));
    assertRefused(
        Limits.EXPRESSION_SIZE, BOOKS + nested(60, "(", "id > 0", ") BETWEEN FALSE AND TRUE"));
    assertRefused(
        Limits.COPIED_OPERATORS,
        "SELECT (WITH c0 AS ("
            + BOOKS
            + "price > b.id), "
            + repeated(60, ", ", "c@ AS (SELECT * FROM c# UNION ALL SELECT * FROM c#)")
            + " SELECT max(id) FROM c60) FROM books b");
  }

  @Test
  void groupingSetsAreCountedBeforeTheyAreMade() {
    String grouped = "SELECT count(*) FROM books WHERE id = 1 GROUP BY ";
    assertThat(
            rows(grouped + "CUBE (" + repeated(12, ", ", "id + #") + ")")
                .chars()
                .filter(digit -> digit == '1'))
        .hasSize(4096);
    assertRefused(Limits.GROUPING_SETS, grouped + "CUBE (" + repeated(100, ", ", "id + #") + ")");
    assertRefused(
        Limits.GROUPING_SETS, grouped + "GROUPING SETS (" + repeated(5_000, ", ", "id + #") + ")");
    assertRefused(Limits.STEPS, grouped + "ROLLUP (" + repeated(20_000, ", ", "id") + ")");
    assertRefused(
        Limits.GROUPING_SETS,
        () ->
            TABLES
                .scan("books")
                .select(
                    Select.of(Terms.count())
                        .groupBySets(Collections.nCopies(5_000, List.of(column("id"))))));
  }

  @Test
  void textThatIsTooLongIsRefused() {
    assertRefused(Limits.SQL_CHARACTERS, BOOKS + "title = '" + "a".repeat(10_000_000) + "'");
    assertRefused(Limits.SQL_TOKENS, BOOKS + "id IN (" + "1,".repeat(500_000) + "1)");
    assertRefused(Limits.DIGITS, BOOKS + "id = " + "9".repeat(1_000_000));
    assertRefused(Limits.NAME_PARTS, BOOKS + "a.".repeat(100_000) + "id = 1");
  }

  @Test
  void textThatMakesTheParserSearchEndsSoon() {
    assertThat(
            rows("SELECT length(substring(concat(" + repeated(50_000, ", ", "'a'") + ") FROM 2))"))
        .isEqualTo("49999");
    for (String condition :
        List.of(
            nested(90, "f(id > (", "a b,", "))"),
            nested(190, "CASE WHEN ", "a b c", " THEN 1 END"),
            "id ? ".repeat(50_000),
            "INTERVAL ".repeat(50_000) + "1",
            "id & ".repeat(50_000) + "1")) {
      assertThatThrownBy(() -> rows(BOOKS + condition)).isInstanceOf(InvalidQueryException.class);
    }
  }

  @Test
  void aHugeConstantIsLeftToTheRun() {
    String tenfold = nested(40, "replace(", "'a'", ", 'a', 'aaaaaaaaaa')");
    String squares =
        "WITH c0 AS (SELECT 9.9 AS n), "
            + repeated(60, ", ", "c@ AS (SELECT n * n AS n FROM c#)")
            + " SELECT n FROM c60";
    for (String sql :
        List.of(
            "SELECT " + tenfold,
            squares,
            "SELECT " + repeated(100, ", ", "lpad('a', 6000000#)"),
            "SELECT '" + "a".repeat(60) + "!' ~ '^(.*a){30}$'")) {
      assertThat(Bookshop.planOf(Sql.parse(sql, CLUSTER))).hasSizeLessThan(1_000_000);
    }
    assertThat(rows("SELECT length(repeat('ab', 50000))")).isEqualTo("100000");
  }

  @Test
  void theBuilderHasTheSameLimits() {
    assertThat(
            Bookshop.rows(
                TABLES
                    .scan("books")
                    .where(iterated(495, column("id"), term -> term.plus(1)).eq(497))
                    .select(column("id"))))
        .isEqualTo("2");
    assertRefused(
        Limits.EXPRESSION_DEPTH,
        () -> TABLES.scan("books").select(iterated(100_000, column("id"), term -> term.plus(1))));
    assertRefused(
        Limits.EXPRESSION_SIZE,
        () -> TABLES.scan("books").select(iterated(60, column("id"), term -> term.plus(term))));
    assertRefused(
        Limits.PLAN_DEPTH, () -> iterated(100_000, TABLES.scan("books"), rows -> rows.limit(3)));
    assertRefused(Limits.QUERY_DEPTH, () -> endless(TABLES));
    assertThat(
            Bookshop.rows(
                iterated(
                    500,
                    TABLES.scan("books").select(column("id")).orderBy(column("id").ascending()),
                    rows -> rows.limit(2))))
        .isEqualTo("1; 2");
  }

  private static <T> T iterated(int times, T first, UnaryOperator<T> step) {
    return Stream.iterate(first, step).skip(times).findFirst().orElseThrow();
  }

  private static Relation endless(PlanBuilder builder) {
    return builder.oneRow().where(Terms.exists(LimitsTest::endless));
  }

  @Test
  void jsonHasTheSameLimits() {
    String selection = "{\"type\": \"selection\", \"table\": \"books\", \"condition\": ";
    assertRefused(
        Limits.EXPRESSION_DEPTH,
        () ->
            AlgebraJson.read(
                selection + nested(2_000, "{\"type\": \"not\", \"base\": ", "true", "}") + "}",
                CLUSTER));
    assertRefused(
        Limits.PLAN_DEPTH,
        () ->
            AlgebraJson.read(
                nested(2_000, "{\"type\": \"distinct\", \"base\": ", "\"books\"", "}"), CLUSTER));
    for (Consumer<String> reader :
        List.<Consumer<String>>of(
            json -> AlgebraJson.read(json, CLUSTER),
            json -> QueryJson.read(json, CLUSTER),
            json -> PlanJson.read(json, CLUSTER),
            Cluster::parse,
            Feedback::parse)) {
      assertThatThrownBy(() -> reader.accept("[".repeat(1_000_000)))
          .isInstanceOf(InvalidInputException.class)
          .hasMessageContaining("past a limit");
    }
  }

  @Test
  void theLongestTextFitsInTheHeap() {
    assertThat(
            rows(
                "SELECT count(*) FROM (VALUES "
                    + repeated(160_000, ", ", "(#, 'a#')")
                    + ") v WHERE column1 < 7"))
        .isEqualTo("7");
  }

  @Test
  void jsonThatWouldFillTheHeapIsRefused() {
    assumeTrue(Runtime.getRuntime().maxMemory() <= 512 << 20, "the limit grows with the heap");
    assertThatThrownBy(() -> Cluster.parse("[" + "{\"a\":1.5},".repeat(4_000_000) + "1]"))
        .hasMessageContaining("past a limit");
  }

  @Test
  void aClusterHasLimits() {
    String table =
        "{\"name\": \"t#\", \"columns\": {\"name\": \"k\", \"type\": \"int\"}, \"placement\": {\"shards\": 99999#}}";
    Map.of(
            "{\"machines\": {\"name\": \"m\", \"count\": 2000000000}}",
            "$.machines.count: expected a whole number from 1 to 100000",
            "{\"tables\": " + table.replace("#", "999") + "}",
            "$.tables.placement.shards: expected a whole number from 1 to 1000000",
            "{\"tables\": [" + repeated(10, ",", table) + "]}",
            "$.tables[3].placement: the different placements have at most 3000000 copies of shards in all",
            "{\"description\": " + nested(2_000, "[", "", "]") + "}",
            "at most 100 levels of nesting")
        .forEach(
            (state, message) ->
                assertThatThrownBy(() -> Cluster.parse(state))
                    .isInstanceOf(InvalidClusterException.class)
                    .hasMessageContaining(message));
  }

  @ParameterizedTest
  @EnumSource
  void theManualStatesEachLimit(Limits limit) throws IOException {
    assertThat(Files.readString(Path.of(System.getProperty("shardplan.root"), "docs/limits.md")))
        .contains(String.format(Locale.ROOT, "| %,d | `%s` |", limit.most(), limit));
  }
}
