package dev.shardplan.conformance.random;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.conformance.Reference;
import dev.shardplan.conformance.Rows;
import dev.shardplan.cost.CostModel;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.PlanChecker;
import dev.shardplan.sql.Sql;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Free-form random queries seldom have the shapes that priced choices look for. This draws those
 * shapes, with random holes that often make the choice illegal, and checks that each is also taken.
 */
class PricedShapesTest {
  private static final int BATCHES = Integer.getInteger("shardplan.shapes.batches", 40);

  /**
   * T and U are tables, F a filter on a and k, C a comparator, G an aggregate, J a join and N a
   * NOT.
   */
  static final List<String> SHAPES =
      List.of(
          "SELECT x.k, y.a FROM $T x, $U y WHERE x.k = y.k OR (x.a = y.a AND x.k $C y.a)",
          "SELECT x.k, x.a FROM (SELECT * FROM $T WHERE $F) x, $U y WHERE x.k = y.k AND x.a $C (SELECT $G FROM $T WHERE $F AND k = y.k)",
          "SELECT x.k, x.a FROM $U x WHERE $N EXISTS (SELECT 1 FROM $T WHERE k = x.k AND a $C x.a AND $F) AND $N EXISTS (SELECT 1 FROM $T WHERE k = x.k AND a $C x.a AND $F)",
          "SELECT y.g, $G, $G FROM (SELECT k AS id, a AS g FROM $U) y $J $T ON k = id GROUP BY y.g",
          "SELECT y.g, $G FROM $T JOIN (SELECT k AS other FROM $T WHERE $F) z ON a = other JOIN (SELECT k AS id, a AS g FROM $U) y ON k = id GROUP BY y.g",
          "SELECT id, g, $G FROM (SELECT k AS id, a AS g FROM $U) y $J $T ON k = id WHERE id $N IN (SELECT k FROM $T WHERE $F GROUP BY k HAVING $G > 1) GROUP BY id, g",
          "SELECT (SELECT $G FROM $T WHERE $F), (SELECT $G FROM $T WHERE $F), (SELECT $G FROM $T WHERE $F)",
          "SELECT x.k, x.v, y.k, y.v FROM (SELECT k, $G AS v FROM $T WHERE $F GROUP BY k) x $J (SELECT k, $G AS v FROM $T WHERE $F GROUP BY k) y ON x.v = y.k",
          "SELECT x.a, y.v, z.a FROM (SELECT * FROM $U WHERE $F) x $J (SELECT k, $G AS v FROM $T GROUP BY k) y ON x.k = y.k $J $T z ON y.k = z.a",
          "SELECT x.a, y.k FROM $T x $J $U y ON x.a = y.k",
          "SELECT g, k, $G, $G FROM (SELECT k AS id, a AS g FROM $U) y $J (SELECT * FROM $T WHERE $F) x ON k = id GROUP BY ROLLUP (g, k)",
          "SELECT k, $G, $G FROM (SELECT y.a AS k, x.a FROM $T x $J $U y ON x.k = y.k UNION ALL SELECT k, k FROM $U WHERE $F) u GROUP BY k",
          "WITH s AS (SELECT k, $G AS a FROM $T GROUP BY k) SELECT x.k, x.a, y.k, y.a FROM (SELECT * FROM s WHERE $F AND $F) x $J (SELECT * FROM s WHERE $F AND k $C 1) y ON x.k $C y.k");

  static String fill(String shape, Dice dice) {
    String first = "t" + dice.below(2);
    String second = "t" + dice.below(3);
    return Pattern.compile("\\$(.)")
        .matcher(shape)
        .replaceAll(
            hole ->
                switch (hole.group(1)) {
                  case "T" -> first;
                  case "U" -> second;
                  case "F" ->
                      dice.oneOf("TRUE", "TRUE", "TRUE", "a > 0", "a = 1", "k <> 2", "a IS NULL");
                  case "C" -> dice.oneOf("<", ">=", "<>", "<>", "=");
                  case "G" ->
                      dice.oneOf(
                          "sum(a)",
                          "count(a)",
                          "count(*)",
                          "min(a)",
                          "count(DISTINCT a)",
                          "sum(coalesce(a, 1))",
                          "max(k) FILTER (WHERE a > 0)");
                  case "J" ->
                      dice.oneOf("JOIN", "JOIN", "JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN");
                  default -> dice.oneOf("", "NOT");
                });
  }

  /**
   * A random cluster whose statistics invite the choices, with the foreign keys that its rows bear
   * out.
   */
  static Cluster inviting(List<RandomTable> tables, Dice dice) {
    ObjectNode state = RandomCluster.draw(tables, dice).toJson();
    state
        .putObject("engine")
        .put("bloomFilters", dice.oneIn(2))
        .put("temps", !dice.oneIn(5))
        .put("storedPartitioning", !dice.oneIn(5));
    state
        .get("machines")
        .forEach(machine -> ((ObjectNode) machine).put("ram", dice.oneOf("64 MiB", "1 TiB")));
    for (int i = 0; i < tables.size(); i++) {
      ObjectNode json =
          ((ObjectNode) state.get("tables").get(i)).put("rows", dice.oneOf(1e5, 1e8, 1e9));
      json.get("columns")
          .forEach(
              column ->
                  ((ObjectNode) column)
                      .put("distinct", dice.oneOf(100, 10_000, 1_000_000))
                      .put("nullFraction", dice.oneOf(0.0, 0.0, 0.0, 0.5)));
      for (RandomTable parent : tables) {
        List<Object> keys = parent.rows().stream().map(row -> row.get(0)).toList();
        if (parent.primaryKey().equals(List.of("k"))
            && tables.get(i).rows().stream()
                .allMatch(row -> row.get(1) == null || keys.contains(row.get(1)))) {
          ObjectNode key = json.withArray("foreignKeys").addObject();
          key.putArray("columns").add("a");
          key.putObject("references").put("table", parent.name());
        }
      }
    }
    return Cluster.parse(Json.print(state));
  }

  private static List<Operator> operators(Plan plan) {
    return plan.fragments().stream()
        .flatMap(fragment -> fragment.nodes().stream())
        .map(PhysicalNode::operator)
        .toList();
  }

  private static Set<String> choicesIn(Plan plan, Plan plain) {
    Set<String> choices = new HashSet<>();
    Function<Plan, Long> scans =
        of -> operators(of).stream().filter(Operator.Scan.class::isInstance).count();
    if (scans.apply(plan) < scans.apply(plain)) {
      choices.add("one pass");
    }
    for (Operator operator : operators(plan)) {
      if (operator instanceof Operator.Window || operator instanceof Operator.Union) {
        choices.add(operator.getClass().getSimpleName());
      }
      if (operator instanceof Operator.Temp temp) {
        choices.add("temp " + temp.name());
      }
      if (operator instanceof Operator.Send send && send.heavy() != null) {
        choices.add("heavy keys");
      }
      if (operator instanceof Operator.Aggregate aggregate) {
        aggregate.calls().forEach(call -> choices.add(call.function().name()));
      }
    }
    return choices;
  }

  @Test
  void noPricedChoiceChangesAnAnswer() throws SQLException {
    Map<String, Integer> taken = new TreeMap<>();
    try (Reference duckDb = Reference.duckDb()) {
      for (int seed = 0; seed < BATCHES; seed++) {
        Dice dice = new Dice(seed);
        List<RandomTable> tables =
            IntStream.range(0, 3).mapToObj(i -> RandomTable.draw("t" + i, dice)).toList();
        for (RandomTable table : tables) {
          duckDb.execute(table.script().replace("CREATE ", "CREATE OR REPLACE "));
        }
        for (String shape : concat(SHAPES, SHAPES)) {
          String sql = fill(shape, dice);
          Cluster cluster = inviting(tables, dice);
          Optimizer optimizer =
              Optimizer.forCluster(cluster)
                  .withCostModel(
                      new PerturbedCosts(CostModel.standard(), dice.seed(), dice.oneOf(0, 1, 3)));
          Plan plan = optimizer.optimize(Sql.parse(sql, cluster));
          PlanChecker.check(plan, cluster);
          assertThat(
                  Rows.sameBag(
                      duckDb.query(sql), EmbeddedExecutor.forCluster(cluster).run(plan).rows()))
              .as(() -> sql + "\n" + Json.print(cluster.toJson()))
              .isTrue();
          choicesIn(plan, optimizer.withoutPricedRewrites().optimize(Sql.parse(sql, cluster)))
              .forEach(choice -> taken.merge(choice, 1, Integer::sum));
        }
      }
    }
    System.out.println("Choices taken: " + taken);
    assertThat(taken)
        .containsKeys(
            "one pass",
            "Window",
            "Union",
            "temp keys",
            "temp shared",
            "heavy keys",
            "bloom_filter",
            "any_value",
            "sum_counts");
  }
}
