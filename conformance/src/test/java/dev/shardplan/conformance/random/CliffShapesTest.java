package dev.shardplan.conformance.random;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cost.CostModel;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.PlanChecker;
import dev.shardplan.optimizer.search.Trace;
import dev.shardplan.sql.Sql;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * The shapes that the rules against cliffs look for, on tables that are said to be large, beside
 * PostgreSQL. Each rule must be in some plan that wins.
 */
class CliffShapesTest {
  private static final int BATCHES = Integer.getInteger("shardplan.shapes.batches", 12);
  private static final List<Value> COLUMNS =
      List.of(new Value("c0", Kind.WHOLE), new Value("c1", Kind.WHOLE));
  private static final Pattern CHOICE = Pattern.compile("\\{([^{}]*)}");

  /** Braces hold choices. */
  private static final List<String> SHAPES =
      List.of(
          "SELECT x.k, y.a FROM $ x {|LEFT} JOIN $ y ON {x.a = y.a OR (x.a IS NULL AND y.a IS NULL)|coalesce(x.a = y.a, x.a IS NULL AND y.a IS NULL)|x.a = y.a OR x.a IS NULL OR y.a IS NULL|CASE WHEN x.a IS NULL THEN y.a IS NULL ELSE NOT x.a <> y.a END}",
          "SELECT k, a FROM $ x WHERE {|NOT|k = 1 OR} EXISTS (SELECT 1 FROM $ y WHERE (y.k = x.a OR y.a = x.{k|a} {||OR x.a IS NULL|OR y.a = 2}) {|AND y.k <> x.k})",
          "SELECT k, (a {|NOT} IN (SELECT y.a FROM $ y WHERE x.k IN (y.k, y.a)))::int FROM $ x",
          "SELECT x.k, y.a FROM {$|(SELECT DISTINCT k, a FROM $)} x LEFT JOIN $ y ON (y.k = x.a OR y.a = x.k {|OR x.a IS NULL}) {|AND y.a <> x.a}",
          "SELECT x.k, y.a FROM $ x FULL JOIN $ y ON "
              + Referee.fullJoinCondition(
                  "y.k = x.a OR y.a = x.k",
                  new Value("x.k", Kind.WHOLE),
                  new Value("y.k", Kind.WHOLE)),
          "SELECT count(*), count(*) FROM $ x JOIN $ y ON {x.a = y.k OR x.a IS NULL|x.k > 0}",
          "SELECT k, a FROM $ x WHERE a NOT IN (SELECT {a|a + 1|nullif(k, 0)} FROM $ {|WHERE k > 1|WHERE k > 99})",
          "SELECT k, (a IN (SELECT {a|max(a)} FROM $ {|WHERE k > 1|WHERE k > 99} GROUP BY k, a))::int FROM $ x",
          "SELECT x.k, y.k FROM $ x FULL JOIN $ y ON x.a = y.{a|k} {|AND x.k = y.k|AND x.k > 0}",
          "SELECT {max|sum}(x.k + y.k), count(*) FROM $ x FULL JOIN $ y ON x.a = y.a",
          "SELECT k, count(*) FROM $ x FULL JOIN $ y USING (k) FULL JOIN $ z USING (k) GROUP BY k",
          "SELECT count(DISTINCT k) {|FILTER (WHERE a > 0)} + {0|count(a)}, sum(DISTINCT a) FROM $ {|WHERE k > 99} {|GROUP BY a % 2|GROUP BY k}",
          "SELECT k, {sum(k)|count(*)|max(a)|count(k) FILTER (WHERE k > 1)} OVER ({|PARTITION BY a} {|ORDER BY k RANGE BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING}) {|+ rank() OVER (ORDER BY k)} FROM $",
          "SELECT {min|max}({k|a}), {min|max}({k|a}) FROM $ {|WHERE k > 1}",
          "SELECT {k, k|a, a|a, k} FROM $ {|WHERE k > 0|WHERE a <> 1} ORDER BY 1 {|DESC} {|NULLS FIRST}, 2 LIMIT {1|3}",
          "SELECT k, n FROM (SELECT k, {row_number|rank|dense_rank}() OVER ({|PARTITION BY a} ORDER BY k {|DESC}) n FROM $) t WHERE n {= 1|<= 2|< 3|BETWEEN 2 AND 3|IN (1, 3)|< 1}",
          "SELECT x.k, y.k FROM $ x, LATERAL (SELECT k FROM $ WHERE a = x.a ORDER BY k LIMIT 2 OFFSET {0|1}) y",
          "SELECT x.k, x.a FROM $ x {|LEFT} JOIN $ y ON y.k = x.a {|AND y.a > 0} ORDER BY {x.k|-x.k}, x.a LIMIT 3 OFFSET {0|1}",
          "SELECT k, rank() OVER (ORDER BY k) FROM $ ORDER BY k {|DESC} LIMIT 3",
          "SELECT k, count(*) OVER () FROM $ ORDER BY k LIMIT 2",
          "SELECT rank() OVER (PARTITION BY k ORDER BY a {|DESC}), count(*) OVER (PARTITION BY {k|k, a|a, k} {|ORDER BY a|ORDER BY a DESC}) FROM $",
          "SELECT k, rank() OVER ({|PARTITION BY k} ORDER BY {a|k}) FROM $ ORDER BY k {|DESC}, 2 LIMIT {2|99}",
          "SELECT k, sum(n) FROM (SELECT k, a, rank() OVER (PARTITION BY {k|k, a} ORDER BY a DESC) n FROM $) t GROUP BY {k|a, k} ORDER BY k {|DESC}",
          "SELECT x.k, n + count(*) OVER (PARTITION BY x.k) FROM (SELECT k, a, rank() OVER (PARTITION BY k ORDER BY a) n FROM $) x {|LEFT} JOIN (SELECT k, a, rank() OVER (PARTITION BY k {|, a} ORDER BY a) m FROM $) y ON x.k = y.k {|AND x.a = y.a} WHERE coalesce(m, 0) < 9 {|ORDER BY 1 DESC}",
          "SELECT {max|sum}(x + y), count(*) FROM (SELECT k::bigint x, a::bigint y FROM $ UNION ALL SELECT a::bigint, NULL::bigint FROM $) t",
          "SELECT k, {sum(a)|count(a)|min(a)|rank()|count(*) FILTER (WHERE a > 0)|(avg(a) OVER w * 60)::int + count(*)} OVER w FROM $ WINDOW w AS ({|PARTITION BY a > 0} ORDER BY k {|DESC} {|NULLS FIRST} {|, a})",
          "SELECT x.k, y.k FROM $ x {|LEFT} JOIN $ y ON x.a {BETWEEN y.k AND y.a|BETWEEN y.k - 1 AND y.k + 1|> y.a AND x.a < y.k|<= y.k AND y.a <= x.k}",
          "SELECT k, a FROM $ x WHERE {|NOT} EXISTS (SELECT 1 FROM $ y WHERE x.a BETWEEN y.a AND y.k)",
          "SELECT x.k, y.k FROM $ x {|LEFT} JOIN $ y ON {abs(x.a - y.k) <= 0|abs(y.a - x.k + 2) < 1.5|x.a - y.a BETWEEN -1 AND 1|x.k - y.a BETWEEN 1 AND 2|y.k BETWEEN x.a + 1 AND x.a + 2|abs(x.a::real - y.k) <= 1}",
          "SELECT k, a FROM $ x WHERE {|NOT|k = 1 OR} EXISTS (SELECT 1 FROM $ y WHERE {abs(x.k - y.a) < 2|y.a BETWEEN x.a AND x.k|y.a <= x.k AND x.a <= y.k|y.k > x.a AND y.k < x.k AND y.a IS DISTINCT FROM x.a})",
          "SELECT x.k, y.k FROM $ x LEFT JOIN $ y ON y.a BETWEEN x.a AND x.k {|AND (x.a IS NULL OR y.k > 0)}",
          "SELECT k, (a {>|<=|<>|=} {ALL|ANY} (SELECT a FROM $ y {|WHERE y.k = x.k|WHERE k > 99|WHERE a > 0}))::int FROM $ x",
          "SELECT k, a FROM $ x WHERE {|NOT|k = 1 OR} EXISTS (SELECT 1 FROM $ y WHERE y.a {>|<>} {x.a|1})");

  @Test
  void noRuleChangesAnAnswer() throws SQLException {
    Multiset<String> taken = TreeMultiset.create();
    try (Referee referee = new Referee()) {
      for (int seed = 0; seed < BATCHES; seed++) {
        Dice dice = new Dice(seed);
        List<RandomTable> tables =
            IntStream.range(0, 3).mapToObj(i -> RandomTable.draw("t" + i, dice)).toList();
        Trial.Batch batch =
            new Trial.Batch(
                tables,
                Trial.UTC,
                mapAll(concat(SHAPES, SHAPES), shape -> trial(fill(shape, dice), tables, dice)));
        referee.load(batch);
        for (Trial trial : batch.trials()) {
          Supplier<String> shown =
              () ->
                  String.join(
                      "\n", trial.sql(), batch.script(), Json.print(trial.cluster().toJson()));
          List<List<Object>> expected = referee.answer(trial);
          assertThatCode(
                  () -> {
                    Trace trace = trial.optimizer().trace(trial.query().get());
                    keepIf(trace.variants(), Trace.Variant::isKept)
                        .forEach(variant -> taken.add(variant.name()));
                    PlanChecker.check(trace.plan(), trial.cluster());
                    keepIf(trace.plan().nodes(), node -> !node.operator().sortedBy().isEmpty())
                        .forEach(
                            node ->
                                taken.add("sorted " + node.operator().getClass().getSimpleName()));
                    Plan stored = PlanJson.read(PlanJson.write(trace.plan()), trial.cluster());
                    assertThat(trial.optimizer().price(stored).estimate().seconds())
                        .isCloseTo(trace.plan().estimate().seconds(), withinPercentage(1e-6));
                    List<List<Object>> actual = trial.run(stored);
                    assertThat(trial.agree(expected, actual))
                        .as(() -> trial.difference(expected, actual))
                        .isTrue();
                  })
              .as(shown)
              .doesNotThrowAnyException();
        }
      }
    }
    System.out.println("Rules taken: " + taken);
    assertThat(taken.elementSet())
        .contains(
            "split subquery disjunctions",
            "split outer disjunctions",
            "count product",
            "flag nulls apart",
            "bypass null keys",
            "aggregate padded branches",
            "separate distinct aggregates",
            "answer by grouping",
            "find extreme in shards",
            "limit groups",
            "push down limit",
            "split running totals",
            "bucket range join",
            "bucket band join",
            "pair outer ranges",
            "summarize quantifier",
            "sorted Window",
            "sorted Aggregate",
            "sorted Join");
  }

  /** The random tables are too short for an offset that is deep enough to pay. */
  @Test
  void aDeepPageIsFetchedByItsKeys() {
    Cluster cluster =
        Cluster.parse(
"""
{"machines": [{"name": "m", "count": 4, "network": "1 Mbit/s"}],
 "tables": [{"name": "t", "rows": 1e6, "primaryKey": ["id"], "placement": {"type": "hash", "columns": ["id"]},
   "columns": [{"name": "id", "type": "int"}, {"name": "n", "type": "int"}, {"name": "s", "type": "text", "avgWidth": 1000}],
   "source": {"type": "inline", "rows": %s}}]}"""
                .formatted(
                    IntStream.range(0, 300)
                        .mapToObj(id -> List.of(id, 999 - id, "\"s" + id + "\""))
                        .toList()));
    Trace trace =
        Optimizer.forCluster(cluster)
            .trace(Sql.parse("SELECT s FROM t WHERE n > 0 ORDER BY n LIMIT 2 OFFSET 100", cluster));

    assertThat(trace.variants())
        .anyMatch(variant -> variant.isKept() && variant.name().equals("fetch after limit"));
    assertThat(EmbeddedExecutor.forCluster(cluster).run(trace.plan()).rows())
        .containsExactly(List.of("s199"), List.of("s198"));
  }

  private static Object firstValue(String sql) {
    Cluster cluster =
        Cluster.parse(
"""
{"machines": [{"name": "m", "count": 4}],
 "tables": [{"name": "t", "rows": 1e9, "placement": {"type": "hash", "columns": ["k"]},
   "columns": [{"name": "k", "type": "int", "min": 0, "max": 3}, {"name": "g", "type": "int", "distinct": 2}],
   "source": {"type": "inline", "rows": [[0, 0], [1, 1], [2, 0], [3, 1]]}}]}""");
    return EmbeddedExecutor.forCluster(cluster)
        .run(Optimizer.forCluster(cluster).optimize(Sql.parse(sql, cluster)))
        .rows()
        .get(0)
        .get(0);
  }

  @Test
  void anAggregateThatShowsItsOrderKeepsThatOfItsWindow() {
    assertThat(
            firstValue(
                "SELECT string_agg(k::text, '') OVER (ORDER BY k DESC ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) FROM t"))
        .isEqualTo("3210");
    assertThat(
            firstValue(
                "SELECT max(s) FROM (SELECT sum((CASE k WHEN 0 THEN 1e16 ELSE 1 END)::float8) OVER (ORDER BY k) s FROM t) z"))
        .isEqualTo(1e16);
  }

  @Test
  void aLimitStillEndsAnEndlessRecursionUnderAnOr() {
    assertThat(
            firstValue(
                "SELECT count(*) FROM (WITH RECURSIVE w(m) AS (SELECT k FROM t UNION ALL SELECT m + 1 FROM w) SELECT m FROM w JOIN t ON k = m OR g = m LIMIT 3) z"))
        .isEqualTo(3L);
  }

  @Test
  void aLimitDoesNotPassAnInputOfWhichNothingIsRead() {
    assertThat(firstValue("SELECT sum(k) FROM (SELECT u.k FROM t, t u ORDER BY 1 DESC LIMIT 5) z"))
        .isEqualTo(14L);
  }

  @Test
  void noAlternativeToAFullJoinBreaksTheGroupsThatRestOnItsKey() {
    Cluster cluster =
        Cluster.parse(
            """
      {"machines": [{"name": "m", "count": 2}],
       "tables": [{"name": "t", "rows": 1e4, "placement": {"type": "hash", "columns": ["a"], "shards": 4},
         "columns": [{"name": "k", "type": "bigint"}, {"name": "a", "type": "int"}],
         "source": {"type": "inline", "rows": [[0, 1], [1, 1], [2, 1], [3, 1], [4, 1], [5, 1]]}}]}""");

    assertThat(
            Optimizer.forCluster(cluster)
                .alternatives(
                    Sql.parse("SELECT DISTINCT a FROM t FULL JOIN t u USING (a, k)", cluster), 10))
        .hasSizeGreaterThan(1)
        .allSatisfy(
            plan ->
                assertThat(EmbeddedExecutor.forCluster(cluster).run(plan).rows())
                    .containsExactly(List.of(1L)));
  }

  @Test
  void aSpellingOfEqualityThatCanFailBecomesNoKey() {
    assertThat(
            firstValue(
                "SELECT count(*) FROM t JOIN t u ON t.k = u.k + 1 AND u.g = 0 AND (2 / t.g = u.k OR (2 / t.g IS NULL AND u.k IS NULL))"))
        .isEqualTo(1L);
  }

  private static String fill(String shape, Dice dice) {
    return Pattern.compile("\\$")
        .matcher(
            CHOICE
                .matcher(shape)
                .replaceAll(
                    choice ->
                        Matcher.quoteReplacement(
                            dice.pick(Splitter.on('|').splitToList(choice.group(1))))))
        .replaceAll(table -> "t" + dice.below(3));
  }

  private static Trial trial(String sql, List<RandomTable> tables, Dice dice) {
    ObjectNode state = PricedShapesTest.inviting(tables, dice).toJson();
    for (JsonNode table : state.get("tables")) {
      for (JsonNode column : table.get("columns")) {
        if (Set.of("k", "a").contains(column.get("name").asText())) {
          ((ObjectNode) column)
              .put("min", dice.oneOf(-9, 0, 1))
              .put("max", dice.oneOf(2, 5, 9_000));
        } else {
          ((ObjectNode) column).put("avgWidth", 500);
        }
      }
    }
    ((ObjectNode) state.get("engine")).put("temps", true);
    Cluster cluster = Cluster.parse(Json.print(state));
    return new Trial(
        cluster,
        Optimizer.forCluster(cluster)
            .withCostModel(
                new PerturbedCosts(CostModel.standard(), dice.seed(), dice.oneOf(0, 1, 3))),
        sql,
        () -> Sql.parse(sql, cluster),
        COLUMNS,
        false);
  }
}
