package dev.shardplan.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.json.AlgebraJson;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cost.rows.Feedback;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.query.json.QueryJson;
import dev.shardplan.sql.Sql;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.Locale;
import java.util.TimeZone;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Files as people save them give the clean file's plan, in any locale and time zone. */
@ParameterizedClass
@CsvSource({
  "en-US, UTC",
  "tr-TR, Asia/Kathmandu",
  "ar-EG-u-nu-arab, Pacific/Kiritimati",
  "th-TH-u-ca-buddhist-nu-thai, America/St_Johns"
})
class SavedFilesTest {
  private static final String STATE =
      """
      {"version": 1,
       "machines": [{"name": "işçi", "count": 12, "ram": "64 GiB", "zone": "india", "disk": {"seek": "1 min"}, "network": "1.5 Gbit/s"}],
       "engine": {"profile": "druid", "buildLeft": ["inner"]},
       "tables": [{"name": "items", "rows": 1500000,
         "columns": [{"name": "id", "type": "bigint"}, {"name": "größe", "type": "decimal(8,2)", "min": 0.5, "max": 1234.5},
                     {"name": "city", "type": "varchar"}, {"name": "paid", "type": "timestamp", "min": "1994-12-30 00:00:00", "max": "1995-01-02 12:00:00"}],
         "primaryKey": ["id"], "placement": {"type": "single", "on": ["işçi-11"]}}],
       "views": [{"name": "big", "sql": "select * from items where größe > 10.5"}]}
      """;
  private static final String SQL =
      """
      select min(id), sum(größe) from big
      where city ilike 'Izmir' and paid >= timestamp '1994-12-31 00:30:00' - interval '1 minute' and id > cast('7' as integer) limit 10
      """;
  private static final String QUERY_JSON =
      """
      {"from": "big", "select": {"n": {"min": "id"}},
       "where": {"größe": {"lt": 99.5}}}
      """;
  private static final Cluster CLUSTER = Cluster.parse(STATE);
  private static final LogicalPlan QUERY = Sql.parse(SQL, CLUSTER);
  private static final Plan PLAN = Optimizer.forCluster(CLUSTER).optimize(QUERY);
  private static final String EXPECTED = text(PLAN);
  private static final String EXPECTED_OF_JSON =
      planOf(QueryJson.read(QUERY_JSON, CLUSTER), CLUSTER);

  /** The ways to save a file. */
  enum Saving {
    CLEAN,
    BYTE_ORDER_MARK,
    CRLF,
    LONE_CR,
    COMMENTS,
    DECOMPOSED_ACCENTS,
    BLANK_LINES;

    String of(String text, String lineComment) {
      return switch (this) {
        case CLEAN -> text;
        case BYTE_ORDER_MARK -> "\uFEFF" + text;
        case CRLF -> COMMENTS.of(text, lineComment).replace("\n", "\r\n");
        case LONE_CR -> COMMENTS.of(text, lineComment).replace("\n", "\r");
        case COMMENTS ->
            "/* it's; */\n" + text.replace("\n", " " + lineComment + " \"a; it's\n") + lineComment;
        case DECOMPOSED_ACCENTS -> Normalizer.normalize(text, Normalizer.Form.NFD);
        case BLANK_LINES -> text.replace("\n", " \t\n\n\n\n");
      };
    }

    String ofJson(String text) {
      return of(
          this == CLEAN ? text : text.replaceAll("([\\d\"])(\\s*[}\\]]\\s*[,}])", "$1,$2"), "//");
    }
  }

  private final Locale usualLocale = Locale.getDefault();
  private final TimeZone usualZone = TimeZone.getDefault();

  @Parameter(0)
  String locale = "";

  @Parameter(1)
  String zone = "";

  @BeforeEach
  void travel() {
    Locale.setDefault(Locale.forLanguageTag(locale));
    TimeZone.setDefault(TimeZone.getTimeZone(zone));
  }

  @AfterEach
  void comeBack() {
    Locale.setDefault(usualLocale);
    TimeZone.setDefault(usualZone);
  }

  /** A plan shows names as the cluster state spells them. */
  private static String text(Plan plan) {
    return Names.fold(PlanJson.write(plan).without("planning").toPrettyString());
  }

  private static String planOf(LogicalPlan query, Cluster cluster) {
    return text(Optimizer.forCluster(cluster).optimize(query));
  }

  @ParameterizedTest
  @EnumSource
  void aClusterState(Saving saving, @TempDir Path folder) throws IOException {
    Cluster cluster =
        Cluster.load(Files.writeString(folder.resolve("cluster.json"), saving.ofJson(STATE)));
    assertThat(planOf(Sql.parse(SQL, cluster), cluster)).isEqualTo(EXPECTED);
  }

  @ParameterizedTest
  @EnumSource
  void sql(Saving saving) {
    assertThat(planOf(Sql.parse(saving.of(SQL, "--"), CLUSTER), CLUSTER)).isEqualTo(EXPECTED);
    assertThat(Sql.parseScript(saving.of(SQL + ";\n;\n" + SQL + ";\n", "--"), CLUSTER))
        .map(query -> planOf(query.get(), CLUSTER))
        .containsExactly(EXPECTED, EXPECTED);
  }

  @ParameterizedTest
  @EnumSource
  void jsonQueriesAndPlans(Saving saving) {
    assertThat(planOf(QueryJson.read(saving.ofJson(QUERY_JSON), CLUSTER), CLUSTER))
        .isEqualTo(EXPECTED_OF_JSON);
    String algebra = AlgebraJson.write(QUERY).toPrettyString();
    assertThat(planOf(AlgebraJson.read(saving.ofJson(algebra), CLUSTER), CLUSTER))
        .isEqualTo(planOf(AlgebraJson.read(algebra, CLUSTER), CLUSTER));
    assertThat(text(PlanJson.read(saving.ofJson(PlanJson.write(PLAN).toPrettyString()), CLUSTER)))
        .isEqualTo(EXPECTED);
  }

  @Test
  void namesTypesAndUnitsInAnyLetterCase() {
    UnaryOperator<String> shout =
        text -> text.toUpperCase(Locale.ROOT).replace("GRÖSSE", "GRÖ\u1E9EE");
    String state =
        Pattern.compile("(?<=: \\[?)\"[^\"]*\"")
            .matcher(STATE)
            .replaceAll(value -> shout.apply(value.group()));
    Cluster cluster = Cluster.parse(state.replace("IŞÇI-11", "İŞÇİ-11"));
    assertThat(planOf(Sql.parse(SQL, cluster), cluster)).isEqualTo(EXPECTED);
    assertThat(planOf(Sql.parse(shout.apply(SQL), CLUSTER), CLUSTER)).isEqualTo(EXPECTED);
  }

  @ParameterizedTest
  @CsvSource({
    "64GB, 64e9",
    "64 gb, 64e9",
    "64 GiB, 68719476736",
    "64GIB, 68719476736",
    "0.5 tib, 549755813888"
  })
  void aSize(String written, double bytes) {
    assertThat(Cluster.parse(STATE.replace("64 GiB", written)).machines().get(0).hardware().ram())
        .isEqualTo(bytes);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      "count": 12  | "count": 12, "count": 1 | line 2, column 52: malformed JSON: Duplicate field 'count'
      "64 GiB"     | "-64 GiB"               | $.machines[0].ram: expected a size such as "64 GiB", but found "-64 GiB"
      "64 GiB"     | "6,4 GiB"               | $.machines[0].ram: expected a size such as "64 GiB", but found "6,4 GiB"
      1500000      | -1                      | $.tables[0].rows: expected a number that is not negative, but found -1
      işçi-11      | işçi-13                 | $.tables[0].placement.on[0]: unknown machine "işçi-13"; the nearest is "işçi-1"
      "version": 1 | "version": 2            | $.version: this is format version 2, and this release reads up to 1; upgrade Shardplan
      from items   | from BIG                | view big: line 1, column 15: a view reads itself: big -> big
      from items   | from\u00A0items         | view big: line 1, column 14: the character U+00A0 (NO-BREAK SPACE) is not SQL
      """)
  void aFaultIsRefusedWithItsPlace(String clean, String faulty, String message) {
    assertThatThrownBy(() -> Sql.parse(SQL, Cluster.parse(STATE.replace(clean, faulty))))
        .isInstanceOf(InvalidInputException.class)
        .satisfies(error -> assertThat(error.getMessage().lines()).first().isEqualTo(message));
  }

  @Test
  void newerPlansAndFeedbackAreRefused() {
    String newer = "$.version: this is format version 2";
    assertThatThrownBy(() -> AlgebraJson.read(AlgebraJson.write(QUERY).put("version", 2), CLUSTER))
        .hasMessageStartingWith(newer);
    assertThatThrownBy(
            () -> PlanJson.read(Json.print(PlanJson.write(PLAN).put("version", 2)), CLUSTER))
        .hasMessageStartingWith(newer);
    assertThatThrownBy(() -> Feedback.parse("{\"version\": 2}")).hasMessageStartingWith(newer);
  }

  @Test
  void anotherEncodingIsNamed(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("cluster.json"), STATE, StandardCharsets.UTF_16);
    assertThatThrownBy(() -> Cluster.load(file))
        .hasMessage(file + ": the file is not UTF-8 text; save it as UTF-8");
  }
}
