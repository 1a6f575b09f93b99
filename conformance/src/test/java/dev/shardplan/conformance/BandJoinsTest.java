package dev.shardplan.conformance;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.text.PlanText;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.function.LongFunction;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

/** Buckets lose no pair of a band, whatever the type, the statistics and the clocks. */
class BandJoinsTest {
  private record Line(
      String type, String min, String max, LongFunction<String> value, List<String> bands) {}

  private static final List<String> OF_NUMBERS =
      List.of(
          "abs(a.x - b.x) <= 2",
          "a.x - b.x BETWEEN 3 AND 4",
          "b.x BETWEEN a.x - 0.5 AND a.x + 1",
          "abs(a.x + 7 - b.x) < 1");

  private static final List<Line> LINES =
      List.of(
          new Line("bigint", "-20", "30", step -> "" + step, OF_NUMBERS),
          new Line(
              "bigint",
              "9007199000000000",
              "9007200000000000",
              step -> "" + (9007199254740992L + step),
              OF_NUMBERS),
          new Line(
              "decimal(9,2)",
              "-5",
              "50",
              step -> BigDecimal.valueOf(step * 25, 2).toString(),
              OF_NUMBERS),
          new Line(
              "double",
              "-5",
              "1000",
              step -> step == 9 ? "NaN" : step == 8 ? "-Infinity" : "" + step / 10.0,
              OF_NUMBERS),
          new Line("real", "16770000", "16790000", step -> "" + (16777216 + step), OF_NUMBERS),
          new Line(
              "date",
              "2024-01-01",
              "2024-03-01",
              step -> LocalDate.of(2024, 2, 1).plusDays(step).toString(),
              List.of("abs(a.x - b.x) < 3", "a.x - b.x BETWEEN 5 AND 5")),
          new Line(
              "timestamp",
              "2024-01-01",
              "2024-01-01 00:05",
              step -> LocalDateTime.of(2024, 1, 1, 0, 0).plusNanos(step * 300_000_000).toString(),
              List.of("a.x > b.x AND a.x - b.x <= interval '0.6 s'")),
          new Line(
              "timestamptz",
              "2024-01-01",
              "2024-12-31",
              step -> Instant.parse("2024-03-31T01:00:00Z").plusSeconds(step * 3600).toString(),
              List.of("b.x BETWEEN a.x + interval '1 day' AND a.x + interval '1 day 1 hour'")));

  @Test
  void aNaNThatPassesWithANumberIsInNoBand() {
    Cluster cluster =
        Cluster.parse(
            """
      {"machines": [{"name": "m", "count": 3}], "tables": [{"name": "t", "rows": 1e7,
       "columns": [{"name": "x", "type": "double", "min": 0, "max": 1000, "distinct": 1e7}],
       "source": {"type": "inline", "rows": [[1], [500], ["NaN"]]}}]}""");
    Plan plan =
        Optimizer.forCluster(cluster)
            .optimize(
                Sql.parse(
                    "SELECT count(*) FROM t a, t b WHERE a.x - b.x > -5 AND a.x < b.x + 5",
                    cluster));

    assertThat(EmbeddedExecutor.forCluster(cluster).run(plan).rows()).containsExactly(List.of(4L));
  }

  @Property(seed = "16", tries = 20)
  void theyGiveTheRowsOfANestedLoop(
      @ForAll @Size(40) List<@LongRange(min = -40, max = 40) Long> steps) {
    for (Line line : LINES) {
      Cluster cluster =
          Cluster.parse(
              """
          {"timeZone": "Europe/Berlin", "machines": [{"name": "m", "count": 3}], "tables": [{"name": "t", "rows": 1e7,
           "columns": [{"name": "x", "type": "%s", "min": "%s", "max": "%s", "distinct": 1e7}],
           "source": {"type": "inline", "rows": [[null], %s]}}]}"""
                  .formatted(
                      line.type,
                      line.min,
                      line.max,
                      steps.stream()
                          .map(step -> "[\"" + line.value.apply(step) + "\"]")
                          .collect(joining(","))));
      Optimizer optimizer = Optimizer.forCluster(cluster);
      for (String band : line.bands) {
        LogicalPlan query = Sql.parse("SELECT a.x, b.x FROM t a LEFT JOIN t b ON " + band, cluster);
        Plan plan = optimizer.optimize(query);
        EmbeddedExecutor executor = EmbeddedExecutor.forCluster(cluster);

        assertThat(PlanText.of(plan)).as("%s of %s", band, line.type).contains("range_buckets");
        assertThat(executor.run(plan).rows())
            .as("%s of %s", band, line.type)
            .containsExactlyInAnyOrderElementsOf(
                executor.run(optimizer.withoutPricedRewrites().optimize(query)).rows());
      }
    }
  }
}
