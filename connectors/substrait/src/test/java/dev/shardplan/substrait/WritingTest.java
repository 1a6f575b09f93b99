package dev.shardplan.substrait;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.substrait.Plans.CLUSTER;
import static dev.shardplan.substrait.Plans.rows;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.Message;
import dev.shardplan.algebra.UnsupportedQueryException;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import io.substrait.plan.ProtoPlanConverter;
import io.substrait.proto.ExchangeRel;
import io.substrait.proto.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What is written says what we mean to any consumer, or is refused. */
class WritingTest {
  private static Plan write(String sql) {
    return Substrait.write(Sql.parse(sql, CLUSTER));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "at + INTERVAL '1 year 1 month 2 days 3 hours'",
        "INTERVAL '1 day' + at",
        "at - INTERVAL '13 months'",
        "date(at) - k",
        "k + date(at)",
        "date(at) - DATE '2023-12-25'",
        "extract(dow FROM at), extract(isodow FROM at), extract(week FROM at), extract(doy FROM at), date_part('hour', at), extract(isoyear FROM at), extract(quarter FROM date(at)), extract(minute FROM at)",
        "CAST(k * 0.5 AS integer), CAST(-k * 0.5 AS integer), CAST(CAST(k AS double precision) * 1.5 AS integer)",
        "CAST(k * 0.125 AS decimal(4, 2)) || 'x'",
        "CAST(k * 100 AS varchar(2))",
        "-k % 4, -k / 2, -(k * 1.5), abs(-k * 1.5), (k * 1.5) % 4, sign(-k), power(k, 2), sqrt(k), ln(k), log(k), atan2(k, 2)",
        "round(k * 1.255, 2) = 8.79, trunc(k * 1.25) = 8, floor(-k * 1.5) = -11, ceil(k * 1.5) = 11, round(CAST(k AS double precision) / 2), floor(k)",
        "lpad(k || '', 3, 'ab'), rpad(k || '', 2), left(k || 'ab', 2), right(k || 'ab', 1), repeat(k || '', 2), reverse(k || 'a'), replace(k || 'a', 'a', 'b')",
        "strpos('x' || k, '7'), starts_with(k || 'x', '7'), btrim(' ' || k), ltrim(k || 'x', '7'), octet_length(k || 'é'), substring(k || 'abc', -1, 4), concat(k, NULL, 'x'), k || NULL",
        "least(k, NULL, 3), greatest(k), nullif(k, 7)",
        "stddev_pop(CAST(k AS double precision)), var_samp(CAST(k AS double precision)), corr(k, k), string_agg(k || '', ','), every(k > 1), min(at), any_value(k)",
        "ntile(2) OVER (), percent_rank() OVER (), cume_dist() OVER (), nth_value(k, 1) OVER (), lag(k, 1, 0) OVER (), count(*) FILTER (WHERE k > 7) OVER ()"
      })
  void functionsKeepTheirValues(String items) {
    String sql = "SELECT " + items + " FROM odd";
    Plan written = write(sql);

    assertThat(new ProtoPlanConverter().from(written).getRoots()).hasSize(1);
    assertThat(rows(Substrait.read(written, CLUSTER))).isEqualTo(rows(Sql.parse(sql, CLUSTER)));
  }

  @Test
  void aQuotientHasEighteenPlaces() {
    assertThat(rows(Substrait.read(write("SELECT avg(k), sum(k) / 3.0 FROM l"), CLUSTER)))
        .containsExactly("1.666666666666666667|1.666666666666666667");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      value = {
        "SELECT id FROM odd; the column \"id\" of type opaque",
        "SELECT k FROM odd WHERE n > 1; the column \"n\" of type decimal",
        "SELECT md5(s) FROM l; the function \"md5\" of (char(4))",
        "SELECT random(); the function \"random\"",
        "SELECT sqrt(k * 1.5) FROM l; the function \"sqrt\" of (decimal)",
        "SELECT s LIKE 'a\\%' FROM l; LIKE with a pattern that has an escape",
        "SELECT left(s, k) FROM l; a count that may be negative",
        "SELECT CAST(k / 3.0 AS varchar) FROM l; a cast from decimal to varchar",
        "SELECT at - at FROM odd; the function \"-\" of (timestamp, timestamp)",
        "SELECT k * 1e40 FROM l; more than 38 digits",
        "SELECT sum(k) OVER (ORDER BY k GROUPS 1 PRECEDING) FROM l; a GROUPS frame",
        "SELECT * FROM l, LATERAL (SELECT k FROM r WHERE r.k > l.k LIMIT 1) x; a lateral join"
      })
  void whatSubstraitLacksIsNamed(String sql, String what) {
    assertThatThrownBy(() -> write(sql))
        .isInstanceOf(UnsupportedQueryException.class)
        .hasMessageContaining(what);
  }

  @Test
  void aSharedSubplanIsCopiedOnlyIfItsRowsCannotVary() {
    String twice = "WITH w AS (SELECT k FROM l %s) SELECT * FROM w a, w b";

    assertThat(write(twice.formatted("WHERE k > 1")).getRelationsList()).hasSize(1);
    assertThat(write(twice.formatted("LIMIT 1")).getRelationsList()).hasSize(2);
  }

  @Test
  void copiesOfCopiesDoNotGrowWithoutBound() {
    String sql =
        IntStream.range(1, 40)
            .mapToObj(
                i ->
                    ", w%d AS (SELECT k FROM w%d UNION ALL SELECT k FROM w%2$d)"
                        .formatted(i, i - 1))
            .collect(joining("", "WITH w0 AS (SELECT k FROM r)", " SELECT k FROM w39"));

    assertThat(write(sql).getSerializedSize()).isLessThan(1_000_000);
  }

  @Test
  void eachSendIsAnExchangeWithItsTargets() {
    Cluster cluster = Substrait.restrict(Cluster.spec("tpch-8"));
    dev.shardplan.algebra.physical.Plan plan =
        Optimizer.forCluster(cluster)
            .optimize(
                Sql.parse(
                    "SELECT c_name, sum(o_totalprice) FROM customer JOIN orders ON o_custkey = c_custkey GROUP BY c_custkey, c_name ORDER BY 2 LIMIT 5",
                    cluster));
    List<Operator.Send> sends =
        plan.fragments().stream()
            .map(fragment -> fragment.root().operator())
            .filter(Operator.Send.class::isInstance)
            .map(Operator.Send.class::cast)
            .toList();
    List<ExchangeRel> exchanges = new ArrayList<>();
    collect(Substrait.write(plan), exchanges);

    assertThat(mapAll(sends, Operator.Send::routing))
        .contains(Operator.Routing.HASH, Operator.Routing.ORDERED_GATHER);
    assertThat(exchanges).hasSameSizeAs(sends);
    for (int i = 0; i < sends.size(); i++) {
      String[] machines = new String[exchanges.get(i).getPartitionCount()];
      exchanges
          .get(i)
          .getTargetsList()
          .forEach(
              target ->
                  target
                      .getPartitionIdList()
                      .forEach(bucket -> machines[bucket] = target.getUri()));
      assertThat(machines)
          .containsExactlyElementsOf(
              mapAll(sends.get(i).targets(), machine -> "machine:" + machine));
      assertThat(exchanges.get(i).getScatterByFields().getFieldsList())
          .hasSameSizeAs(sends.get(i).keys());
    }
    assertThat(exchanges.get(0).getCommon().getHint().getStats().getRowCount()).isPositive();
  }

  private static void collect(Object part, List<ExchangeRel> found) {
    if (part instanceof List<?> items) {
      items.forEach(item -> collect(item, found));
    } else if (part instanceof Message message) {
      message.getAllFields().values().forEach(value -> collect(value, found));
      if (message instanceof ExchangeRel exchange) {
        found.add(exchange);
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
    array_append(NULL, k) | "array_append"
    to_jsonb(k) | "to_jsonb"
    array_agg(k) | "array_agg"
    bit_or(k) | "bit_or"
    timezone('+02', at) | "timezone"
    length(CASE WHEN k = 1 THEN CAST('ab' AS bytea) END) | "length"
    """)
  void aFunctionThatSubstraitLacksIsRefusedByName(String call, String name) {
    assertThatThrownBy(
            () ->
                write(
                    "SELECT " + call + " FROM (SELECT 1 AS k, TIMESTAMP '2024-01-01' AS at) AS v"))
        .isInstanceOf(UnsupportedQueryException.class)
        .hasMessageContaining(name);
  }
}
