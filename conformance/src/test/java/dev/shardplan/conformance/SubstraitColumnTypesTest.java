package dev.shardplan.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.algebra.type.Values;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import dev.shardplan.substrait.Substrait;
import java.time.ZoneId;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each type keeps its values, its equality and its order through Substrait. */
class SubstraitColumnTypesTest {
  /** Around both of Berlin's changes of the clocks. */
  private static final String INSTANTS =
      "[\"2024-03-30 01:30Z\"], [\"2024-10-26 22:30Z\"], [\"2024-10-27 00:30Z\"], [\"2024-10-27 01:30Z\"]";

  private static Cluster cluster(String type, String rows) {
    return Substrait.restrict(
        Cluster.parse(
            """
            {"timeZone": "Europe/Berlin", "machines": [{"name": "m", "count": 3}],
             "tables": [{"name": "t", "columns": [{"name": "v", "type": "%s"}],
                         "source": {"type": "inline", "rows": [%s, [null]]}}]}
            """
                .formatted(type, rows)));
  }

  private static List<List<String>> texts(List<List<Object>> rows) {
    return rows.stream()
        .map(row -> row.stream().map(v -> v == null ? "NULL" : Values.toText(v)).toList())
        .toList();
  }

  private static void check(Cluster cluster, String sql) {
    Optimizer optimizer = Optimizer.forCluster(cluster);
    LogicalPlan query = Sql.parse(sql, cluster);
    List<List<String>> expected = texts(ThroughSubstrait.run(query, optimizer));
    assertThat(expected).as(sql).isNotEmpty();
    Substrait.write(query);
    assertThat(new ThroughSubstrait().answers(query, optimizer))
        .as(sql)
        .map(SubstraitColumnTypesTest::texts)
        .containsExactly(expected, expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      real | 0.1 | NaN
      time | 09:00:00.000001 | 23:59:59
      timestamptz | 2024-10-27 02:30:00+02 | 2024-10-27 02:30:00+01
      uuid | 10000000-0000-0000-0000-0000000000ff | f0000000-0000-0000-8000-000000000000
      bytea | \\x7f00 | \\x80
      inet | 9.0.0.1 | 10.0.0.0/8
      citext | a | B
      enum size('small','large') | small | large
      jsonb | [9] | [10]
      integer[] | {} | {10,NULL}
      decimal(5,2)[] | {1.50} | {10.25,NULL}
      enum('z','a')[] | {z} | {a,z}
      struct(a integer, b struct(c char(2), d date[])) | (1,"(x,{})") | (1,)
      struct(at timestamptz)[] | {(2024-01-01)} | {NULL}
      map(text, inet) | {} | {a=::1,b=NULL}
      """)
  void valuesComparisonsSortsAndGroups(String type, String less, String more) {
    Cluster cluster = cluster(type, "[%2$s], [%1$s], [%2$s]".formatted(quoted(less), quoted(more)));
    for (String sql :
        List.of(
            "SELECT v FROM t ORDER BY v",
            "SELECT v, count(*) FROM t GROUP BY v ORDER BY v DESC",
            "SELECT v = '%1$s', v < '%2$s', v IN ('%1$s', '%2$s'), coalesce(v, '%1$s') FROM t ORDER BY v",
            "SELECT count(*) FROM t a JOIN t b ON a.v = b.v",
            "SELECT v FROM t UNION SELECT coalesce(v, '%1$s') FROM t UNION SELECT NULL ORDER BY 1",
            "SELECT count(*) FROM t WHERE v = (SELECT v FROM t ORDER BY v LIMIT 1)",
            "SELECT min(v), max(v), count(DISTINCT v) FROM t")) {
      check(cluster, sql.formatted(less, more));
    }
    LogicalPlan all = Sql.parse("SELECT v FROM t", cluster);
    assertThat(Substrait.read(Substrait.write(all), cluster).outputs().get(0).column().type())
        .isEqualTo(Type.parse(type).inZone(cluster.timeZone()));
  }

  private static String quoted(String text) {
    return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CAST(v AS date)",
        "CAST(v AS time)",
        "CAST(CAST(v AS timestamp) AS timestamptz)",
        "CAST(CAST(v AS date) AS timestamptz)",
        "extract(hour FROM v)",
        "extract(day FROM v)",
        "extract(hour FROM CAST(v AS time))",
        "v + INTERVAL '1 day'",
        "v + INTERVAL '24 hours'",
        "v - INTERVAL '1 month 1 day 1 hour'",
        "local_timestamp(v, 'UTC')",
        "assume_timezone(CAST(v AS date), 'america/new_york')",
        "v >= DATE '2024-10-27'",
        "v = CAST(v AS timestamp)"
      })
  void aPlanKeepsItsZoneUnderAnother(String value) {
    String sql = "SELECT " + value + " FROM t ORDER BY t.v";
    for (String zone : List.of("Europe/Berlin", "UTC", "-03:00")) {
      Cluster cluster = cluster("timestamptz", INSTANTS).withTimeZone(ZoneId.of(zone));
      Cluster reader = cluster.withTimeZone(ZoneId.of("Asia/Tokyo"));
      LogicalPlan query = Sql.parse(sql, cluster);

      check(cluster, sql);
      assertThat(
              ThroughSubstrait.run(
                  Substrait.read(Substrait.write(query), reader), Optimizer.forCluster(reader)))
          .as(zone)
          .isEqualTo(ThroughSubstrait.run(query, Optimizer.forCluster(cluster)));
    }
  }

  @Test
  void realsAreComputedAsReals() {
    check(
        cluster("real", "[0.1], [2.5]"),
        "SELECT v * v, -v, abs(v), v + 1, CAST(v AS integer), CAST(v AS double) FROM t ORDER BY t.v");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "v = 16777217",
        "v IN (16777217)",
        "nullif(v, 16777217)",
        "v IN (SELECT 16777217)",
        "(SELECT count(*) FROM t u JOIN (VALUES (16777217), (1)) w(k) ON u.v = w.k)"
      })
  void anIntegerIsNotRoundedToMeetAReal(String value) {
    check(cluster("real", "[16777216]"), "SELECT " + value + " FROM t ORDER BY t.v");
  }

  @Test
  void aCastThatNoRowReachesDoesNotFail() {
    check(
        cluster("integer", "[1]"),
        "SELECT CASE WHEN v > 1 THEN CAST(lower('B') AS integer) END FROM t");
  }

  @Test
  void aCitextMatchesInAnyCase() {
    check(cluster("citext", "[\"Ab\"]"), "SELECT v || 'C' FROM t WHERE v LIKE 'aB%'");
  }

  @Test
  void anUnreadColumnNeedsNoExtension() {
    Cluster cluster = cluster("inet", "[\"::1\"]");
    assertThat(Substrait.toJson(Substrait.write(Sql.parse("SELECT 1 FROM t", cluster))))
        .doesNotContain("dev.shardplan");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      citext | strpos(v, 'a') | "strpos" of (citext
      bytea | CAST(v AS text) | a cast from bytea to varchar
      text | CAST(v AS bytea) | a cast from varchar to bytea
      text | CAST(v AS timestamptz) | a cast from varchar to timestamptz
      timestamptz | CAST(v AS text) | a cast from timestamptz
      real | sum(v) | "sum" of (real)
      interval[] | v | of type interval[]
      opaque(point) | v | of type opaque(point)
      """)
  void whatWouldChangeItsMeaningIsRefused(String type, String value, String problem) {
    LogicalPlan query = Sql.parse("SELECT " + value + " FROM t", cluster(type, "[null]"));
    assertThatThrownBy(() -> Substrait.write(query))
        .isInstanceOf(UnsupportedQueryException.class)
        .hasMessageContaining(problem);
  }
}
