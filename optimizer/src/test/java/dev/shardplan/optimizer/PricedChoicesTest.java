package dev.shardplan.optimizer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.sql.Sql;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Each priced choice where it pays and where it must not be taken. The statistics claim large
 * tables, and the few real rows, with NULLs and duplicates, show that the choice changes no answer.
 */
class PricedChoicesTest {
  private static final String TABLES =
      """
      'tables': [
        {'name': 'sales', 'rows': 1e10, 'foreignKeys': [{'columns': ['item'], 'references': {'table': 'items'}}],
         'columns': [{'name': 'basket', 'type': 'bigint', 'distinct': 5e8}, {'name': 'item', 'type': 'bigint', 'distinct': 2e8}, {'name': 'amount', 'type': 'int', 'distinct': 1000, 'min': 0, 'max': 1000}],
         'source': {'type': 'inline', 'rows': [[1, 1, 10], [1, 2, 20], [1, 2, 20], [2, 1, 30], [2, null, 40], [3, 3, null], [3, 3, 5], [null, 2, 7], [4, 4, 8]]}},
        {'name': 'items', 'rows': 2e8, 'primaryKey': ['id'], 'placement': {'type': 'hash', 'columns': ['id']},
         'columns': [{'name': 'id', 'type': 'bigint'}, {'name': 'kind', 'type': 'int', 'distinct': 1000, 'min': 0, 'max': 1000}, {'name': 'name', 'type': 'text', 'distinct': 2e8, 'avgWidth': 300}],
         'source': {'type': 'inline', 'rows': [[1, 1, 'a'], [2, 1, 'b'], [3, 2, 'c'], [4, null, 'd'], [5, 1, 'e']]}},
        {'name': 'baskets', 'rows': 5e8, 'primaryKey': ['id'], 'placement': {'type': 'hash', 'columns': ['id']},
         'columns': [{'name': 'id', 'type': 'bigint'}, {'name': 'shop', 'type': 'int', 'distinct': 1000, 'min': 0, 'max': 1000}],
         'source': {'type': 'inline', 'rows': [[1, 1], [2, 1], [3, 2], [4, null], [5, 1]]}}]""";

  private static Cluster cluster(String engine) {
    return Cluster.parse(
        ("{'engine': {"
                + engine
                + "}, 'machines': [{'name': 'm', 'count': 3, 'cores': 16, 'ram': '256 GiB', 'disk': {'read': '2 GB/s', 'write': '2 GB/s'}}], "
                + TABLES
                + "}")
            .replace('\'', '"'));
  }

  /** The operators of the plan, once it has given the rows that the plain plan gives. */
  private static List<Operator> operators(String engine, String sql) {
    Cluster cluster = cluster(engine);
    Plan plan = Optimizer.forCluster(cluster).optimize(Sql.parse(sql, cluster));
    Plan plain =
        Optimizer.forCluster(cluster).withoutPricedRewrites().optimize(Sql.parse(sql, cluster));
    PlanChecker.check(plan, cluster);
    assertThat(plan.estimate().seconds()).isLessThanOrEqualTo(plain.estimate().seconds());
    EmbeddedExecutor executor = EmbeddedExecutor.forCluster(cluster);
    assertThat(executor.run(PlanJson.read(Json.print(PlanJson.write(plan)), cluster)).rows())
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(executor.run(plain).rows());
    return plan.fragments().stream()
        .flatMap(fragment -> fragment.nodes().stream())
        .map(PhysicalNode::operator)
        .toList();
  }

  private static <T extends Operator> List<T> all(Class<T> kind, String sql) {
    return operators("", sql).stream().filter(kind::isInstance).map(kind::cast).toList();
  }

  private static long scansOfSales(String sql) {
    return all(Operator.Scan.class, sql).stream()
        .filter(scan -> scan.table().name().equals("sales"))
        .count();
  }

  private static List<String> reductions(String engine, String sql) {
    return operators(engine, sql).stream()
        .flatMap(
            operator ->
                operator instanceof Operator.Join join && join.kind() == JoinKind.SEMI
                    ? Stream.of(join.keys().isEmpty() ? "bloom" : "exact")
                    : Stream.empty())
        .toList();
  }

  @Test
  void rowsThatCannotMatchAreDroppedBeforeTheSend() {
    String sql = "SELECT name, amount FROM sales JOIN items ON item = id WHERE kind < %d";
    assertThat(reductions("'rates': {'hash-probe': '100 ns'}", sql.formatted(200)))
        .containsExactly("bloom");
    assertThat(
            reductions(
                "'rates': {'hash-probe': '100 ns'}, 'bloomFilters': false", sql.formatted(200)))
        .containsExactly("exact");
    assertThat(reductions("", sql.formatted(1000))).isEmpty();
  }

  @Test
  void aReductionMustPayForItsFragments() {
    String sql =
        "SELECT name, total FROM items JOIN (SELECT item, sum(amount) total FROM sales GROUP BY item) t ON item = id WHERE kind = 1";
    assertThat(reductions("'rates': {'start-fragment': '5 s'}", sql)).hasSize(1);
    assertThat(reductions("'rates': {'start-fragment': '500 s'}", sql)).isEmpty();
  }

  @Test
  void aPreservedSideIsNeverReduced() {
    assertThat(
            reductions(
                "", "SELECT name, amount FROM sales LEFT JOIN items ON item = id AND kind < 200"))
        .isEmpty();
  }

  @Test
  void aReductionReachesIntoAGroupingButNotBelowALimit() {
    String sql =
        "SELECT name, total FROM items JOIN (SELECT item, sum(amount) total FROM sales GROUP BY item %s) t ON item = id WHERE kind = 1";
    assertThat(reductions("", sql.formatted(""))).hasSize(1);
    List<Operator> limited = operators("", sql.formatted("ORDER BY 2 DESC, 1 LIMIT 1"));
    assertThat(limited.subList(0, Iterables.indexOf(limited, Operator.Limit.class::isInstance)))
        .noneMatch(Operator.Join.class::isInstance);
  }

  @Test
  void aReductionIsPassedOnThroughSeveralTables() {
    assertThat(
            reductions(
                "",
                "SELECT name, t.n, u.n FROM items JOIN (SELECT item, count(*) n FROM sales GROUP BY item) t ON t.item = id LEFT JOIN (SELECT item, count(DISTINCT basket) n FROM sales GROUP BY item) u ON u.item = t.item WHERE kind < 20"))
        .hasSizeGreaterThan(1);
  }

  private static boolean groupsBeforeJoining(String sql) {
    List<Operator> operators = operators("", sql);
    return Iterables.indexOf(operators, Operator.Aggregate.class::isInstance)
        < Iterables.indexOf(operators, Operator.Join.class::isInstance);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      SELECT name, avg(amount), count(*) FROM sales JOIN items ON item = id GROUP BY name | true
      SELECT kind, count(amount) FROM items LEFT JOIN sales ON item = id GROUP BY kind | true
      SELECT kind, count(*) FROM items LEFT JOIN sales ON item = id GROUP BY kind | false
      SELECT name, sum(100 / amount) FROM sales JOIN items ON item = id GROUP BY name | false
      SELECT kind, sum(amount) FROM sales JOIN items ON item = id WHERE kind = 1 GROUP BY kind | false
      SELECT amount, count(*), avg(item) FROM sales GROUP BY ROLLUP (amount) | true
      SELECT amount, count(*), avg(item), max(basket) FROM sales GROUP BY GROUPING SETS (amount, amount) | true
      SELECT item, basket, count(*) FROM sales GROUP BY ROLLUP (item, basket) | false
      """)
  void groupingGoesBeforeAJoinWhereThatIsRightAndCheaper(String sql, boolean early) {
    assertThat(groupsBeforeJoining(sql)).isEqualTo(early);
  }

  @Test
  void keysThatOthersDetermineAreCarried() {
    Function<String, Integer> keys =
        join ->
            all(
                    Operator.Aggregate.class,
                    "SELECT id, name, kind, count(DISTINCT amount), count(DISTINCT basket) FROM "
                        + join
                        + " ON item = id GROUP BY id, name, kind")
                .get(0)
                .keys()
                .size();
    assertThat(keys.apply("items JOIN sales")).isOne();
    assertThat(keys.apply("items FULL JOIN sales")).isEqualTo(3);
  }

  @Test
  void aggregatesOverOneInputAreMergedIntoOnePass() {
    assertThat(
            scansOfSales(
                "SELECT (SELECT sum(amount) FROM sales WHERE amount < 15), (SELECT count(*) FROM sales WHERE amount > 25), (SELECT max(item) FROM sales)"))
        .isOne();
    assertThat(
            scansOfSales(
                "SELECT * FROM (SELECT amount, count(*) FROM sales WHERE item = 1 GROUP BY amount) a FULL JOIN (SELECT amount, sum(item) FROM sales WHERE basket = 1 GROUP BY amount) b USING (amount)"))
        .isOne();
    assertThat(
            scansOfSales(
                "SELECT (SELECT count(*) FROM sales WHERE random() < 2), (SELECT count(*) FROM sales WHERE random() < 2)"))
        .isEqualTo(2);
  }

  @Test
  void aTempHoldsOnlyTheRowsThatItsReadersWant() {
    String sql =
        "WITH t AS (SELECT item, sum(amount) + floor(random()) AS total FROM sales GROUP BY item) SELECT * FROM t a, t b WHERE a.item = 1 AND a.total > 0 AND %s";
    assertThat(all(Operator.Scan.class, sql.formatted("b.item = 2")))
        .singleElement()
        .extracting(scan -> scan.filter().toString())
        .asString()
        .contains("1", "2");
    assertThat(all(Operator.Scan.class, sql.formatted("b.total < 30")))
        .singleElement()
        .extracting(Operator.Scan::filter)
        .isEqualTo(Literal.TRUE);
  }

  @Test
  void aSubqueryOverTheSameRowsBecomesAWindow() {
    String sql =
        "SELECT s.amount FROM items, sales s WHERE s.item = id AND kind = 1 AND s.amount < (SELECT avg(amount) FROM sales WHERE item = id %s)";
    assertThat(all(Operator.Window.class, sql.formatted(""))).hasSize(1);
    assertThat(all(Operator.Window.class, sql.formatted("AND amount > 8"))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"kind = 1 | id | true", "kind < 900 | id | false", "id < 4 | kind | false"})
  void aSmallTableOnTheWindowsKeyIsJoinedFirst(String filter, String key, boolean first) {
    List<Operator> operators =
        operators(
            "",
            "SELECT name, s.amount FROM items, sales s WHERE s.item = %s AND %s AND s.amount * 2 < (SELECT sum(amount) FROM sales WHERE item = %1$s)"
                .formatted(key, filter));
    int window = Iterables.indexOf(operators, Operator.Window.class::isInstance);
    assertThat(
            Iterables.indexOf(
                    operators,
                    operator ->
                        operator instanceof Operator.Join join && join.kind() == JoinKind.INNER)
                < window)
        .isEqualTo(first);
  }

  @Test
  void aSubqueryIsAnsweredByAGroupingAlreadyComputed() {
    String sql =
        "SELECT id, shop, sum(amount) FROM baskets JOIN sales ON basket = id WHERE id IN (SELECT %s FROM sales GROUP BY 1 HAVING sum(amount) > 30) GROUP BY id, shop";
    assertThat(scansOfSales(sql.formatted("basket"))).isOne();
    assertThat(scansOfSales(sql.formatted("item"))).isEqualTo(2);
  }

  @Test
  void twoExistsOverOneTableShareItsExtremes() {
    String sql =
        "SELECT * FROM baskets WHERE EXISTS (SELECT 1 FROM sales WHERE basket = id AND item <> shop) AND NOT EXISTS (SELECT 1 FROM sales WHERE basket = id AND item <> shop AND amount > 15 %s)";
    assertThat(scansOfSales(sql.formatted(""))).isOne();
    assertThat(scansOfSales(sql.formatted("AND amount > shop"))).isEqualTo(2);
  }

  @Test
  void aJoinThatAForeignKeyMakesNeedlessIsRemoved() {
    Cluster cluster = cluster("");
    Plan plan =
        Optimizer.forCluster(cluster)
            .optimize(
                Sql.parse("SELECT count(*), sum(id) FROM sales JOIN items ON item = id", cluster));
    assertThat(EmbeddedExecutor.forCluster(cluster).run(plan).rows())
        .containsExactly(List.of(8L, new BigDecimal(18)));
    assertThat(all(Operator.Join.class, "SELECT id FROM sales JOIN items ON item = id")).isEmpty();
    assertThat(
            all(
                Operator.Join.class,
                "SELECT id FROM sales JOIN items ON item = id WHERE kind IS NULL"))
        .isNotEmpty();
    assertThat(all(Operator.Join.class, "SELECT id FROM sales JOIN baskets ON basket = id"))
        .isNotEmpty();
  }

  @Test
  void anOrAcrossTablesBecomesAUnionOfEquiJoins() {
    assertThat(
            all(Operator.Join.class, "SELECT * FROM sales, baskets WHERE item = id OR basket = id"))
        .hasSize(2)
        .allMatch(join -> !join.keys().isEmpty());
    assertThat(
            all(
                Operator.Union.class,
                "SELECT * FROM sales, baskets WHERE item = id OR basket < id"))
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "sum(amount * 0.5) | true",
        "max(amount * 0.5) | true",
        "sum(item) | true",
        "max(amount * 2) | false"
      })
  void onlyDecimalsPayTheDecimalRate(String call, boolean pays) {
    Function<Cluster, Double> price =
        cluster ->
            Optimizer.forCluster(cluster)
                .optimize(Sql.parse("SELECT " + call + " FROM sales", cluster))
                .estimate()
                .seconds();
    assertThat(
            price.apply(cluster("'rates': {'decimal-operation': '100 ns'}"))
                > price.apply(cluster("")))
        .isEqualTo(pays);
  }

  @Test
  void thePlanStaysWithinWhatTheEngineCanRun() {
    String sql =
        "WITH t AS (SELECT amount, count(*) n FROM sales GROUP BY amount) SELECT * FROM t a JOIN t b ON a.n = b.n JOIN items ON id = a.n";
    assertThat(operators("", sql)).anyMatch(Operator.Temp.class::isInstance);
    assertThat(operators("'temps': false, 'joins': ['merge']", sql))
        .noneMatch(Operator.Temp.class::isInstance)
        .allMatch(
            operator ->
                !(operator instanceof Operator.Join join)
                    || join.algorithm() == Operator.JoinAlgorithm.MERGE);
    String colocated = "SELECT count(*) FROM items a JOIN items b USING (id)";
    assertThat(operators("", colocated)).filteredOn(Operator.Send.class::isInstance).hasSize(1);
    assertThat(operators("'storedPartitioning': false", colocated))
        .filteredOn(Operator.Send.class::isInstance)
        .hasSizeGreaterThan(1);
    assertThatThrownBy(() -> operators("'joins': ['hash']", "SELECT * FROM items a, items b"))
        .hasMessageContaining("lacks a join algorithm");
  }
}
