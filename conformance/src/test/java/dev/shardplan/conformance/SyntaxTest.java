package dev.shardplan.conformance;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Resources;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.conformance.random.Referee;
import dev.shardplan.optimizer.Optimizer;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;

/** We read SQL as a real PostgreSQL does. See docs/testing.md. */
class SyntaxTest {
  /** The valid queries that are refused, by a word of theirs, with the cause that we give. */
  private static final Map<String, String> LACKING =
      Map.of("'infinity'", "none is infinite", "'NaN'::numeric", "is not a valid decimal");

  private static final List<String> USES_OF_A_WORD =
      List.of(
          "SELECT x FROM %s",
          "SELECT %1$s.x FROM public.%1$s",
          "SELECT %s FROM words",
          "SELECT words.%s FROM words",
          "SELECT 1 + %1$s * 2, (%1$s), abs(%1$s) FROM words WHERE %1$s IS NOT NULL GROUP BY %1$s ORDER BY %1$s DESC",
          "SELECT count(%1$s) OVER (PARTITION BY %1$s ORDER BY %1$s) FROM words",
          "SELECT 1 %s",
          "SELECT x %1$s, 2 %1$s FROM words",
          "SELECT x AS %s FROM words",
          "SELECT x FROM words %s",
          "SELECT %1$s.x FROM words AS %1$s",
          "WITH %1$s (%1$s) AS (SELECT 3) SELECT * FROM %1$s");

  /** These stand for facts of a session, which we lack, or for the time, which moves on. */
  private static final Pattern SESSION_WORD =
      Pattern.compile("current_\\w+|localtime(stamp)?|(session_|system_)?user");

  /** PostgreSQL wants AS before these, lest they go on with a type or a call. We can do without. */
  private static final Pattern WITHOUT_AS =
      Pattern.compile(
          "SELECT [1x] (char|character|precision|varying|without|filter|over|within|year|month|day|hour|minute|second)\\b.*");

  private static final int EXPRESSIONS = Integer.getInteger("shardplan.expressions", 3000);

  private static String resource(String name) throws IOException {
    return Resources.toString(
        Resources.getResource("cases/syntax/" + name), StandardCharsets.UTF_8);
  }

  private static Optimizer load(Referee referee) throws IOException, SQLException {
    referee.database().execute("SET TimeZone = 'UTC';" + resource("tables.sql"));
    return Optimizer.forCluster(Cluster.parse(resource("cluster.json")));
  }

  @Test
  void writtenQueriesGiveItsRowsOrErrors() throws IOException, SQLException {
    SoftAssertions softly = new SoftAssertions();
    try (Referee referee = new Referee()) {
      Optimizer optimizer = load(referee);
      for (String sql : resource("valid.sql").lines().toList()) {
        Outcome ours = Outcome.ours(sql, optimizer);
        LACKING.keySet().stream()
            .filter(sql::contains)
            .findAny()
            .ifPresentOrElse(
                word ->
                    softly.assertThat(ours.error()).as(sql).hasMessageContaining(LACKING.get(word)),
                () ->
                    softly
                        .assertThat(ours)
                        .as(sql)
                        .isEqualTo(Outcome.theirs(sql, referee.database())));
      }
      for (String sql : resource("invalid.sql").lines().toList()) {
        softly.assertThat(Outcome.theirs(sql, referee.database()).fails()).as(sql).isTrue();
        softly.assertThat(Outcome.ours(sql, optimizer).fails()).as(sql).isTrue();
      }
    }
    softly.assertAll();
  }

  @Test
  void aKeyWordIsANameJustWhereItIsOneThere() throws SQLException {
    List<String> differences = new ArrayList<>();
    try (Referee referee = new Referee()) {
      Reference postgres = referee.database();
      List<String> words =
          mapAll(
              postgres.query("SELECT word FROM pg_get_keywords()"), row -> row.get(0).toString());
      assertThat(words).hasSizeGreaterThan(400);
      postgres.execute("DROP TYPE dictionary");
      for (String word : words) {
        postgres.execute(
            "CREATE TABLE \"%1$s\" AS SELECT 5 AS x; CREATE OR REPLACE VIEW words AS SELECT 6 AS x, 7 AS \"%1$s\""
                .formatted(word));
        Optimizer optimizer =
            Optimizer.forCluster(
                Cluster.parse(
                    """
            {"tables": [
              {"name": "public.%1$s", "columns": [{"name": "x", "type": "int"}], "source": {"type": "inline", "rows": [[5]]}},
              {"name": "words", "columns": [{"name": "x", "type": "int"}, {"name": "%1$s", "type": "int"}],
               "source": {"type": "inline", "rows": [[6, 7]]}}]}"""
                        .formatted(word)));
        for (String use : USES_OF_A_WORD) {
          String sql = use.formatted(word);
          Outcome theirs =
              Outcome.theirs(
                  WITHOUT_AS.matcher(sql).matches() ? sql.replace(" " + word, " AS " + word) : sql,
                  postgres);
          Outcome ours = Outcome.ours(sql, optimizer);
          boolean readsSession =
              SESSION_WORD.matcher(word).matches()
                  && (use.equals("SELECT %s FROM words") || use.startsWith("SELECT count("))
                  && !theirs.fails();
          if (!(readsSession
              ? !ours.rows().equals(List.of(List.of("7")))
              : ours.agreesWith(theirs))) {
            differences.add(sql + " gives " + ours + ", not " + theirs);
          }
        }
        postgres.execute("DROP VIEW words");
      }
    }
    assertThat(differences).isEmpty();
  }

  @Test
  void operatorsBindAsTheyDoThere() throws IOException, SQLException {
    List<String> differences = new ArrayList<>();
    int valid = 0;
    try (Referee referee = new Referee()) {
      Optimizer optimizer = load(referee);
      BareExpressions expressions =
          new BareExpressions(new Random(Long.getLong("shardplan.seed", 1)));
      for (int i = 0; i < EXPRESSIONS; i++) {
        String sql = "SELECT a, b, " + expressions.next() + " AS value FROM t";
        Outcome theirs = Outcome.theirs(sql, referee.database());
        Outcome ours = Outcome.ours(sql, optimizer);
        valid += theirs.fails() ? 0 : 1;
        // We may spare a row its error, and cast where PostgreSQL finds no operator.
        if ((!theirs.fails() || theirs.isSyntaxError()) && !ours.agreesWith(theirs)) {
          differences.add(sql + " gives " + ours + ", not " + theirs);
        }
      }
    }
    assertThat(differences).isEmpty();
    assertThat(valid).isGreaterThan(EXPRESSIONS / 2);
  }
}
