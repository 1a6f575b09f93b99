package dev.shardplan.jdbc;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.text.PlanText;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Aggregates that are split into states, on three machines and from the plan's JSON. */
class SplitAggregatesTest {
  private static final String STATISTICS =
      "var_pop(y), var_samp(x), variance(y::real), stddev_pop(x), stddev_samp(y), stddev(x), covar_pop(y, x),"
          + " covar_samp(y, x), corr(y, x), regr_slope(y, x), regr_intercept(y, x), regr_r2(y, x)";

  /**
   * Rows of a group, y and x. A million are promised and each is dear to send, so splitting pays.
   */
  private static Cluster cluster(List<Object[]> rows) {
    String values =
        IntStream.range(0, rows.size())
            .mapToObj(id -> "[" + id + ", " + cells(rows.get(id), "\"") + "]")
            .collect(joining(","));
    return Cluster.parse(
        """
        {"machines": [{"name": "m", "count": 3}], "engine": {"rates": {"pack-row": "1 ms"}}, "tables": [{"name": "t", "rows": 1e6,
         "columns": [{"name": "id", "type": "integer"}, {"name": "g", "type": "varchar", "distinct": 5},
           {"name": "y", "type": "double"}, {"name": "x", "type": "double"}],
         "placement": {"type": "hash", "columns": ["id"]}, "source": {"type": "inline", "rows": [%s]}}]}"""
            .formatted(values));
  }

  private static String cells(Object[] row, String quote) {
    return Arrays.stream(row)
        .map(cell -> cell == null ? "null" : quote + cell + quote)
        .collect(joining(", "));
  }

  private static List<List<Object>> split(String sql, List<Object[]> rows) {
    Cluster cluster = cluster(rows);
    Plan plan = Optimizer.forCluster(cluster).optimize(Sql.parse(sql, cluster));
    assertThat(PlanText.of(plan)).contains("Partial aggregate");
    return EmbeddedExecutor.forCluster(cluster)
        .run(PlanJson.read(Json.print(PlanJson.write(plan)), cluster))
        .rows();
  }

  private static List<Object[]> rows(int count, IntFunction<Object[]> row) {
    return IntStream.range(0, count).mapToObj(row).toList();
  }

  @Test
  void statisticsArePostgresOnesWithNullsAndValuesThatAreNotFinite() throws SQLException {
    Random random = new Random(1);
    List<Object[]> rows = new ArrayList<>();
    Double[] odd = {null, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, 2.0};
    for (int group = 0; group < 300; group++) {
      for (int row = random.nextInt(7); row >= 0; row--) {
        Object[] cells = {
          group, random.nextGaussian(), group % 5 == 0 ? 2.0 : random.nextGaussian()
        };
        if (random.nextInt(6) == 0) {
          cells[1 + random.nextInt(2)] = odd[random.nextInt(odd.length)];
        }
        rows.add(cells);
      }
    }
    String sql = "SELECT " + STATISTICS + " FROM t GROUP BY g ORDER BY g::integer";
    String table =
        rows.stream()
            .map(row -> "(" + cells(row, "'") + ")")
            .collect(
                joining(
                    ",",
                    "WITH t AS (SELECT g, y::float8, x::float8 FROM (VALUES ",
                    ") v(g, y, x)) "));
    try (Connection postgres = Servers.connect(Servers.postgresUrl("postgres"));
        Statement statement = postgres.createStatement();
        ResultSet theirs = statement.executeQuery(table + sql)) {
      for (List<Object> ours : split(sql, rows)) {
        assertThat(theirs.next()).isTrue();
        for (int i = 0; i < ours.size(); i++) {
          if (theirs.getObject(i + 1) instanceof Double expected && Double.isFinite(expected)) {
            assertThat((Double) ours.get(i))
                .isCloseTo(expected, within(1e-10 * (1 + Math.abs(expected))));
          } else {
            assertThat(ours.get(i)).as("item %s of %s", i, ours).isEqualTo(theirs.getObject(i + 1));
          }
        }
      }
      assertThat(theirs.next()).isFalse();
    }
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 1e9, -1e12})
  void valuesThatLieCloseTogetherKeepTheirDigits(double base) {
    Random random = new Random(2);
    List<Object[]> rows =
        rows(
            2000,
            i ->
                new Object[] {
                  0, base + random.nextDouble() + i / 1000, base + random.nextDouble() + i / 500
                });
    List<Object> ours = split("SELECT var_pop(y), covar_pop(y, x), corr(y, x) FROM t", rows).get(0);

    double covariance = exactCovariance(rows, 1, 2);
    assertThat((Double) ours.get(0))
        .isCloseTo(exactCovariance(rows, 1, 1), withinPercentage(1e-10));
    assertThat((Double) ours.get(1)).isCloseTo(covariance, withinPercentage(1e-10));
    assertThat((Double) ours.get(2))
        .isCloseTo(
            covariance / Math.sqrt(exactCovariance(rows, 1, 1) * exactCovariance(rows, 2, 2)),
            withinPercentage(1e-10));
  }

  private static double exactCovariance(List<Object[]> rows, int first, int second) {
    BigDecimal firsts = BigDecimal.ZERO;
    BigDecimal seconds = BigDecimal.ZERO;
    BigDecimal products = BigDecimal.ZERO;
    for (Object[] row : rows) {
      BigDecimal a = new BigDecimal((Double) row[first]);
      BigDecimal b = new BigDecimal((Double) row[second]);
      firsts = firsts.add(a);
      seconds = seconds.add(b);
      products = products.add(a.multiply(b));
    }
    BigDecimal count = BigDecimal.valueOf(rows.size());
    return products.multiply(count).subtract(firsts.multiply(seconds)).doubleValue()
        / rows.size()
        / rows.size();
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.1, 1e9 + 0.1, -1e300})
  void equalValuesDoNotDeviateInOnePhaseOrTwo(double value) {
    List<Object[]> rows = rows(100, i -> new Object[] {0, (double) i, value});
    String sql =
        "SELECT var_samp(x %1$s), stddev_pop(x %1$s), corr(y, x %1$s), regr_slope(y, x %1$s) FROM t";
    List<Object> expected = Arrays.asList(0.0, 0.0, null, null);

    assertThat(split(sql.formatted(""), rows)).containsExactly(expected);
    assertThat(whole(sql.formatted("ORDER BY id"), rows)).containsExactly(expected);
  }

  private static List<List<Object>> whole(String sql, List<Object[]> rows) {
    Cluster cluster = cluster(rows);
    return EmbeddedExecutor.forCluster(cluster)
        .run(Optimizer.forCluster(cluster).optimize(Sql.parse(sql, cluster)))
        .rows();
  }

  @Test
  void noRowsGiveNull() {
    assertThat(
            split(
                    "SELECT "
                        + STATISTICS
                        + ", string_agg(g, ','), json_agg(g), json_object_agg(g, x) FROM t WHERE id > 9",
                    rows(3, i -> new Object[] {0, 1.0, 2.0}))
                .get(0))
        .hasSize(15)
        .containsOnlyNulls();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "string_agg(g, ', ' %s)",
        "string_agg(g, NULL %s)",
        "string_agg('', g %s)",
        "string_agg(CASE WHEN id > 15 THEN g END, '-' %s)",
        "json_agg(x %s)::text",
        "json_agg(ARRAY[y] %s)::text",
        "json_object_agg(g, x %s)::text"
      })
  void listsOfEqualItemsAreTheSameInTwoPhases(String call) {
    List<Object[]> rows = rows(20, i -> new Object[] {"ab", 1.5, null});

    assertThat(split("SELECT " + call.formatted("") + " FROM t", rows))
        .isEqualTo(whole("SELECT " + call.formatted("ORDER BY id") + " FROM t", rows));
  }

  @Test
  void eachTextButTheFirstKeepsItsOwnDelimiter() {
    String joined =
        (String)
            split(
                    "SELECT string_agg(g, upper(g)) FROM t",
                    rows(20, i -> new Object[] {(char) ('a' + i), 0.0, 0.0}))
                .get(0)
                .get(0);
    String texts = joined.replaceAll("[A-Z]", "");

    assertThat(texts.chars().distinct()).hasSize(20);
    assertThat(joined)
        .isEqualTo(
            texts
                .chars()
                .mapToObj(c -> Character.toString(c - 'a' + 'A') + (char) c)
                .collect(joining())
                .substring(1));
  }

  @Test
  void anArrayThatIsNoStateIsRefused() {
    assertThatThrownBy(
            () ->
                whole(
                    "SELECT corr_of_moments(ARRAY[x]) FROM t",
                    rows(1, i -> new Object[] {0, 1.0, 2.0})))
        .isInstanceOf(EvaluationException.class)
        .hasMessageContaining("not a result of moments_agg");
  }
}
