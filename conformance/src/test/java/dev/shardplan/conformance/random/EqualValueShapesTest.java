package dev.shardplan.conformance.random;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardplan.algebra.json.Json;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cost.CostModel;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * The shapes that priced rewrites look for, on keys whose equal values are not the same. Most have
 * a trap: a cast to text that shows whether one such value has stood in for another.
 */
class EqualValueShapesTest {
  static final int BATCHES = Integer.getInteger("shardplan.shapes.batches", 18);

  /**
   * V is the column with equal values, and L one of its texts. The rest is {@link
   * PricedShapesTest}'s.
   */
  private static final List<String> SHAPES =
      List.of(
          "SELECT $V::text, $G FROM $T $J (SELECT $V AS w FROM $U) y ON $V = w GROUP BY 1",
          "SELECT w::text, $G FROM (SELECT $V AS w FROM $U) y $J $T ON $V = w GROUP BY 1",
          "SELECT g::text, $G FROM (SELECT $V AS w, a AS g FROM $U) y $J $T ON $V = w AND $V::text $C w::text GROUP BY g",
          "SELECT $V::text, $G FROM (SELECT x.* FROM $T x $J $U y ON x.$V = y.$V UNION ALL SELECT * FROM $T WHERE $F) u GROUP BY 1",
          "SELECT y.$V::text, count(*) FROM $T x JOIN $U y ON x.$V = y.$V GROUP BY 1, x.$V",
          "SELECT y.$V::text, x.a FROM $T x JOIN $U y ON x.$V = y.$V",
          "SELECT x.$V::text, x.a FROM $T x WHERE x.a $C (SELECT $G FROM $T WHERE $V = x.$V)",
          "SELECT count(DISTINCT y.$V::text)::text, sum(g) FROM $T x JOIN (SELECT $V, $G AS g FROM $T GROUP BY $V) y ON x.$V = y.$V",
          "SELECT x.$V::text, x.a FROM $U x WHERE $N EXISTS (SELECT 1 FROM $T WHERE $V = x.$V AND $V::text $C x.$V::text)",
          "SELECT (SELECT max(x.$V::text || a::text) FROM $U WHERE $V = x.$V), x.a FROM $T x",
          "SELECT count(DISTINCT y.$V::text)::text, count(*) FROM (SELECT $V, min(k) AS k FROM $T GROUP BY $V) y, $U x WHERE x.k = y.k OR x.a = y.k",
          "SELECT $V::text, $G FROM $T WHERE $V::text = $L GROUP BY $V UNION ALL SELECT $V::text, $G FROM $T WHERE $V::text = $L GROUP BY $V",
          "WITH s AS (SELECT $V, $G AS g FROM $T GROUP BY $V) SELECT x.g::text, y.g FROM s x $J s y ON x.$V::text = y.$V::text",
          "SELECT $V::text, g FROM ("
              + Referee.fenced("SELECT $V, sum(a) OVER (PARTITION BY $V) AS g FROM $T")
              + ") x WHERE $V::text $C $L");

  private static final List<Value> COLUMNS =
      List.of(new Value("c0", Kind.TEXT), new Value("c1", Kind.WHOLE));

  @Test
  void noPricedChoiceMergesEqualValues() throws SQLException {

    try (Referee referee = new Referee()) {
      for (int seed = 0; seed < BATCHES; seed++) {
        Trial.Batch batch = batch(seed);
        referee.load(batch);
        for (Trial trial : batch.trials()) {
          if (trial.sql().startsWith("WITH") && !trial.cluster().engine().temps()) {
            // Each reader's copy could pick another key, so the query is refused.
            continue;
          }
          List<List<Object>> expected = referee.answer(trial);
          List<List<Object>> actual = trial.run(trial.optimizer().optimize(trial.query().get()));
          assertThat(trial.agree(expected, actual))
              .as(
                  () ->
                      String.join(
                          "\n",
                          trial.difference(expected, actual),
                          trial.sql(),
                          Json.print(trial.cluster().toJson())))
              .isTrue();
        }
      }
    }
  }

  static Trial.Batch batch(long seed) {
    List<Kind> kinds = keepIf(List.of(Kind.values()), Kind::hasTwins);
    Kind kind = kinds.get(Math.floorMod(seed, kinds.size()));
    Dice dice = new Dice(seed);
    List<RandomTable> tables =
        IntStream.range(0, 3)
            .mapToObj(i -> RandomTable.draw("t" + i, List.of(kind), dice))
            .toList();
    return new Trial.Batch(
        tables,
        Trial.UTC,
        mapAll(concat(SHAPES, SHAPES), shape -> trial(fill(shape, kind, dice), tables, dice)));
  }

  private static String fill(String shape, Kind kind, Dice dice) {
    Supplier<String> text =
        () -> Kind.quoted(kind.type.toText(kind.type.fromText(dice.pick(kind.values))));
    return PricedShapesTest.fill(
        Pattern.compile("\\$L")
            .matcher(shape.replace("$V", kind.column))
            .replaceAll(hole -> Matcher.quoteReplacement(text.get())),
        dice);
  }

  private static Trial trial(String sql, List<RandomTable> tables, Dice dice) {
    Cluster cluster = PricedShapesTest.inviting(tables, dice);
    Optimizer optimizer =
        Optimizer.forCluster(cluster)
            .withCostModel(
                new PerturbedCosts(CostModel.standard(), dice.seed(), dice.oneOf(0, 1, 3)));
    return new Trial(cluster, optimizer, sql, () -> Sql.parse(sql, cluster), COLUMNS, false);
  }
}
