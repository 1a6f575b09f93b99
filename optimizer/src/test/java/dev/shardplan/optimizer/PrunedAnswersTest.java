package dev.shardplan.optimizer;

import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.common.base.Splitter;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.EmbeddedExecutor;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever the bounds of its shards, a table gives the rows that it gives in one piece. */
class PrunedAnswersTest {
  private static final int TRIALS = Integer.getInteger("shardplan.trials", 8);

  /** Each type's values ascend. Those after a tilde are only bounds, at which something fails. */
  private static final Map<String, String> VALUES =
      Map.of(
          "bigint",
              "~-9223372036854775807,-70000,-11,-10,-9,-1,0,1,2,9,10,11,19,20,16777216,16777217,~4294967296,~9223372036854775807",
          "decimal",
              "-2.5,-1.50,-0.5,0,0.49,0.5,1,1.5,2,2.0000000000000000000000001,2.000000000000000000000001,2.5,10,~1e30",
          "decimal(6,2)", "-2.50,-0.51,-0.50,-0.01,0,0.49,0.50,0.99,1,1.01,2.49,2.50,100",
          "double", "-Infinity,-1e308,-2.5,-1.5,-1e-320,-0,0.5,1,1.5,2.5,1e308,Infinity,NaN",
          "date",
              "2023-01-01,2023-01-27,2023-01-28,2023-01-31,2023-02-01,2023-03-26,2023-12-31,2024-01-01,2024-02-29,2024-03-01,2024-12-30",
          "timestamp",
              "2023-01-27 23:00,2023-01-28 23:00,2023-01-29 01:00,2023-01-30 23:00,2023-01-31 01:00,2023-02-01 00:00,2023-03-12 00:30,2023-03-12 01:00,2023-03-12 01:15,2023-03-26 02:30,2023-03-26 03:00,2023-03-26 03:15,2023-12-31 23:59:59.999999,2024-01-01 00:00,2024-06-01 12:00",
          "timestamptz",
              "2010-06-01 00:00Z,2010-11-06 02:30Z,2010-11-07 02:29Z,2010-11-07 02:30:30Z,2010-11-07 02:31Z,2010-11-07 03:00Z,2010-11-07 03:30Z,2023-01-30 22:00Z,2023-01-31 06:00Z,2023-10-28 00:30Z,2023-10-28 01:15Z,2023-10-29 00:30Z,2023-10-29 00:59Z,2023-10-29 01:00Z,2023-10-29 01:15Z,2023-11-05 04:30Z,2023-11-05 05:00Z,2023-11-05 05:15Z,2024-06-01 00:00Z");

  /** St. John's set its clocks back across midnight, and Havana sets them at midnight. */
  private static final List<String> ZONES =
      List.of("UTC", "Europe/Berlin", "America/Havana", "America/St_Johns");

  private final Random random = new Random(1);

  static Stream<Arguments> expressions() {
    String ofNumbers =
        "#;# + 3;3 - #;-#;# * 2;# * -2;# / 3;# / -10;floor(#);ceil(# / 2);round(#);trunc(-#);#::real::double precision * 2";
    String ofDays =
        "#;#::date;date(#);date_trunc('month', #);date_trunc('day', #);date_trunc('week', #);extract(year FROM #);extract(epoch FROM #);"
            + "extract(month FROM #);date_part('day', #);extract(week FROM #);extract(isoyear FROM #);# + interval '1 month';# - interval '1 day';(# + interval '90 minutes')::date";
    String ofTimes =
        ofDays + ";date_trunc('hour', #);extract(hour FROM #);# AT TIME ZONE 'Europe/Berlin'";
    return Stream.of(
            List.of("bigint", ofNumbers + ";#::int;#::decimal(12,1);# / 7.0;to_timestamp(#)"),
            List.of("decimal", ofNumbers + ";#::int;round(#, 1);div(#, -2)"),
            List.of("decimal(6,2)", ofNumbers + ";#::smallint"),
            List.of("double", ofNumbers.substring(0, ofNumbers.lastIndexOf(';'))),
            List.of("date", ofDays + ";# + 3;date '2024-01-01' - #;#::timestamptz"),
            List.of("timestamp", ofTimes + ";#::timestamptz;# - timestamp '2023-02-01'"),
            List.of("timestamptz", ofTimes + ";#::timestamp"))
        .flatMap(
            type ->
                Splitter.on(';')
                    .splitToStream(type.get(1))
                    .map(expression -> Arguments.of(type.get(0), expression)));
  }

  @ParameterizedTest
  @MethodSource("expressions")
  void anExpressionThatKeepsOrderPrunes(String type, String expression) {
    assertThat(prunedOf(type, expression, true)).isPositive();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      value = {
        "bigint;abs(#)",
        "bigint;# % 10",
        "bigint;#::text",
        "bigint;# * #",
        "double;sign(#)",
        "double;# * 0",
        "double;# + '-Infinity'::float8",
        "date;to_char(#, 'DD')",
        "date;extract(dow FROM #)",
        "timestamp;#::time"
      })
  void anyOtherDoesNot(String type, String expression) {
    assertThat(prunedOf(type, expression, false)).isZero();
  }

  /** Runs random tests of the expression, and tells how many of their plans left out a shard. */
  private int prunedOf(String type, String expression, boolean mustPrune) {
    List<String> bounds = Splitter.on(',').splitToList(requireNonNull(VALUES.get(type)));
    List<String> stored = keepIf(bounds, value -> !value.startsWith("~"));
    int pruned = 0;
    for (int trial = 0;
        trial < TRIALS || (mustPrune && pruned == 0 && trial < 10 * TRIALS);
        trial++) {
      Supplier<String> constant =
          () -> expression.replace("#", "CAST('" + pick(stored) + "' AS " + type + ")");
      String own = expression.replace("#", "x");
      Supplier<String> test =
          () ->
              random.nextInt(4) == 0
                  ? own + " IN (" + constant.get() + ", " + constant.get() + ")"
                  : own
                      + pick(
                          List.of(
                              " = ", " = ", " < ", " <= ", " > ", " >= ", " IS NOT DISTINCT FROM "))
                      + constant.get();
      String condition =
          test.get()
              + pick(List.of("", "", " OR " + test.get(), " AND " + test.get(), " OR x IS NULL"));
      Cluster cluster =
          cluster(
              type,
              stored,
              keepIf(bounds, unused -> random.nextBoolean()),
              keepIf(stored, unused -> random.nextInt(6) == 0));
      Planned plan = assertSameRows(cluster, "SELECT id FROM $ WHERE " + condition);
      pruned +=
          plan.all(Operator.Scan.class).stream()
                  .anyMatch(scan -> scan.shards().size() < scan.table().shardCount())
              ? 1
              : 0;
      assertSameRows(
          cluster,
          pick(List.of(
                  "SELECT id FROM $ JOIN few ON # = @",
                  "SELECT id FROM $ WHERE # IN (SELECT @ FROM few)",
                  "SELECT id FROM few LEFT JOIN $ ON # = @",
                  "SELECT id FROM $ WHERE # >= (SELECT max(@) FROM few)",
                  "SELECT id FROM $ WHERE # < (SELECT min(@) FROM few) AND x > (SELECT min(y) FROM few)",
                  "SELECT id FROM $ JOIN (VALUES ("
                      + constant.get()
                      + "), ("
                      + constant.get()
                      + "), (NULL)) v(z) ON # = z"))
              .replace("#", own)
              .replace("@", expression.replace("#", "y")));
    }
    return pruned;
  }

  @CanIgnoreReturnValue
  private static Planned assertSameRows(Cluster cluster, String query) {
    Planned sharded = Planned.of(cluster, query.replace("$", "sharded"));
    EmbeddedExecutor executor = EmbeddedExecutor.forCluster(cluster);
    assertThat(executor.run(sharded.plan()).rows())
        .as(() -> query + " on " + cluster.toJson())
        .containsExactlyInAnyOrderElementsOf(
            executor.run(Planned.plainly(cluster, query.replace("$", "whole")).plan()).rows());
    assertThat(Optimizer.forCluster(cluster).price(sharded.plan()).estimate().seconds())
        .as(query)
        .isCloseTo(sharded.plan().estimate().seconds(), withinPercentage(1e-6));
    return sharded;
  }

  private String pick(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** The statistics invite runtime filters. */
  private Cluster cluster(String type, List<String> values, List<String> bounds, List<String> few) {
    String rows =
        IntStream.range(0, values.size())
            .mapToObj(i -> "[%d, '%s'], ".formatted(i, values.get(i)))
            .collect(joining());
    String table =
        "'rows': 1e9, 'columns': [{'name': 'id', 'type': 'int'}, {'name': 'x', 'type': '%s', 'distinct': 1000}], 'source': {'type': 'inline', 'rows': [%s[-1, null]]}"
            .formatted(type, rows);
    return Planned.cluster(
        """
        {'timeZone': '%s', 'machines': [{'name': 'm', 'count': 2}], 'tables': [
          {'name': 'whole', %s, 'placement': {'type': 'single'}},
          {'name': 'sharded', %s, 'placement': {'type': 'range', 'columns': ['x'], 'bounds': [%s]}},
          {'name': 'few', 'rows': 2, 'columns': [{'name': 'y', 'type': '%s', 'distinct': 2}],
           'placement': {'type': '%s'}, 'source': {'type': 'inline', 'rows': [%s[null]]}}]}"""
            .formatted(
                pick(ZONES),
                table,
                table,
                bounds.stream()
                    .map(bound -> "'" + bound.replace("~", "") + "'")
                    .collect(joining(", ")),
                type,
                pick(List.of("replicated", "random")),
                few.stream().map(value -> "['" + value + "'], ").collect(joining())));
  }
}
