package dev.shardplan.conformance.random;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static org.assertj.core.api.Assertions.assertThat;

import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.conformance.Rows;
import dev.shardplan.cost.CostModel;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.PlanChecker;
import dev.shardplan.optimizer.search.Hint;
import dev.shardplan.sql.Sql;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.statistics.Statistics;

/**
 * Joins of every kind, too many for one block or for the exact search, give the right rows. Every
 * join looks up a key, so the test works those out itself; DuckDB takes minutes to bind such a
 * query.
 */
class LargeJoinsTest {
  private static final int KEYS = 7;
  private static final List<String> COLUMNS = List.of("k", "a", "b");

  /** A query that grows by one relation at a time, and the rows that it has so far. */
  private static final class Query {
    final StringBuilder from = new StringBuilder("t0 AS r0");
    final List<String> conditions = new ArrayList<>(List.of("TRUE"));
    final List<String> selected = new ArrayList<>(List.of("r0.k"));
    final List<String> inner = new ArrayList<>(List.of("r0"));
    final List<String> joined = new ArrayList<>(inner);

    /** Each row's values, by the text that gives them. */
    final List<Map<String, Object>> rows = new ArrayList<>();

    Query(RandomTable first) {
      first.rows().forEach(row -> rows.add(with(new HashMap<>(), "r0", row)));
    }

    static Map<String, Object> with(Map<String, Object> row, String name, List<Object> values) {
      COLUMNS.forEach(column -> row.put(name + "." + column, values.get(COLUMNS.indexOf(column))));
      return row;
    }

    static List<Object> find(RandomTable table, Object key) {
      return key == null
          ? Arrays.asList(null, null, null)
          : table.rows().get(((Long) key).intValue());
    }

    void select(String text, Function<Map<String, Object>, Object> value) {
      selected.add(text);
      rows.forEach(row -> row.put(text, value.apply(row)));
    }

    void add(String name, RandomTable table, Dice dice) {
      String source = table.name() + " AS " + name;
      String nullable = dice.pick(joined) + ".b";
      String present = dice.pick(inner) + dice.oneOf(".a", ".k");
      switch (dice.below(20)) {
        case 0 ->
            select(
                "(SELECT a FROM %s WHERE k = %s)".formatted(source, nullable),
                row -> find(table, row.get(nullable)).get(1));
        case 1 ->
            select(
                "%s IN (SELECT a FROM %s)".formatted(nullable, source),
                row ->
                    row.get(nullable) == null
                        ? null
                        : table.rows().stream()
                            .anyMatch(other -> other.get(1).equals(row.get(nullable))));
        case 2 -> {
          conditions.add(
              "NOT EXISTS (SELECT 1 FROM %s WHERE k = %s AND a = 1)".formatted(source, nullable));
          rows.removeIf(row -> Long.valueOf(1).equals(find(table, row.get(nullable)).get(1)));
        }
        case 3 ->
            conditions.add("EXISTS (SELECT 1 FROM %s WHERE k = %s)".formatted(source, present));
        case 4, 5, 6, 7, 8 -> {
          boolean fillsNulls = dice.oneIn(4);
          boolean compares = dice.oneIn(3);
          from.append(
              " LEFT JOIN %s ON %s.k = %s"
                  .formatted(
                      source, name, fillsNulls ? "coalesce(" + nullable + ", 0)" : nullable));
          from.append(compares ? " AND %s.a <> %s".formatted(name, present) : "");
          for (Map<String, Object> row : rows) {
            List<Object> match =
                find(
                    table,
                    fillsNulls
                        ? Objects.requireNonNullElse(row.get(nullable), 0L)
                        : row.get(nullable));
            with(
                row,
                name,
                compares && row.get(present).equals(match.get(1)) ? find(table, null) : match);
          }
          joined.add(name);
          selected.add(name + ".a");
        }
        default -> {
          boolean isProduct = dice.oneIn(15);
          from.append(" JOIN %s ON %s.k = %s".formatted(source, name, isProduct ? "3" : present));
          rows.forEach(row -> with(row, name, find(table, isProduct ? 3L : row.get(present))));
          inner.add(name);
          joined.add(name);
          selected.add(name + ".b");
        }
      }
    }

    void filterOnThreeRelations(Dice dice) {
      String padded = dice.pick(joined) + ".a";
      String one = dice.pick(inner) + ".a";
      String other = dice.pick(inner) + ".k";
      conditions.add("coalesce(%s, %s) <> %s".formatted(padded, one, other));
      rows.removeIf(
          row -> Objects.requireNonNullElse(row.get(padded), row.get(one)).equals(row.get(other)));
    }

    String sql() {
      return "SELECT %s FROM %s WHERE %s"
          .formatted(String.join(", ", selected), from, String.join(" AND ", conditions));
    }

    List<List<Object>> result() {
      return mapAll(rows, row -> selected.stream().map(row::get).toList());
    }
  }

  /** Every key once, so that no join on it adds rows, and an inner one drops none. */
  private static RandomTable table(String name, Dice dice) {
    return new RandomTable(
        name,
        mapAll(
            COLUMNS,
            column -> new RandomTable.Attribute(column, Kind.WHOLE, "integer", column.equals("b"))),
        dice.oneIn(2) ? List.of("k") : List.of(),
        LongStream.range(0, KEYS)
            .mapToObj(
                key ->
                    Arrays.<Object>asList(
                        key,
                        (long) dice.below(KEYS),
                        dice.oneIn(4) ? null : (Object) (long) dice.below(KEYS)))
            .toList());
  }

  @Property(tries = 40, seed = "2018", shrinking = ShrinkingMode.OFF)
  void noFallbackChangesAnAnswer(@ForAll long seed) {
    Dice dice = new Dice(seed);
    List<RandomTable> tables = mapAll(List.of("t0", "t1", "t2", "t3"), name -> table(name, dice));
    Cluster cluster = RandomCluster.draw(tables, dice);
    Query query = new Query(tables.get(0));
    IntStream.range(1, dice.oneOf(30, 60, 80, 150))
        .forEach(i -> query.add("r" + i, dice.pick(tables), dice));
    query.filterOnThreeRelations(dice);
    Optimizer optimizer =
        Optimizer.forCluster(cluster)
            .withSearchBudget(dice.oneOf(0, 500, 50_000))
            .withCostModel(
                new PerturbedCosts(
                    CostModel.standard(cluster.engine()), dice.seed(), dice.oneOf(0, 3)));
    Plan plan =
        (dice.oneIn(4) ? optimizer.withHint(Hint.writtenOrder()) : optimizer)
            .optimize(Sql.parse(query.sql(), cluster));
    PlanChecker.check(plan, cluster);
    List<List<Object>> rows = EmbeddedExecutor.forCluster(cluster).run(plan).rows();
    assertThat(Rows.sameBag(query.result(), rows))
        .withFailMessage(() -> query.sql() + "\n" + Rows.difference(query.result(), rows))
        .isTrue();
    Statistics.collect(!rows.isEmpty());
    Statistics.coverage(cases -> cases.check(true).percentage(share -> share > 50));
  }
}
