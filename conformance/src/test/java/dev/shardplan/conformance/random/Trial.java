package dev.shardplan.conformance.random;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.ParameterValues;
import dev.shardplan.algebra.json.AlgebraJson;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.conformance.Rows;
import dev.shardplan.cost.CostModel;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.PlanChecker;
import dev.shardplan.optimizer.search.Hint;
import dev.shardplan.sql.Sql;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * One random query on one random cluster, with the optimizer that is to plan it.
 *
 * @param sql what the referee runs
 * @param query the same for Shardplan: that text, or builder calls for what SQL lacks
 * @param columns those of the result
 */
record Trial(
    Cluster cluster,
    Optimizer optimizer,
    String sql,
    Supplier<LogicalPlan> query,
    List<Value> columns,
    boolean isOrdered) {
  static final String UTC = "UTC";

  private static final int QUERIES_PER_SEED = 20;
  private static final int MOST_TRIPS = 5;
  private static final int ALTERNATIVES = 5;
  private static final Pattern CONSTANT =
      Pattern.compile(
          "(?<=[=<>] |LIKE |LIMIT |OFFSET |FIRST )(?:(\\d{1,3})|'([^']*)')(?= [A-Z]|\\)|$)");

  /** Tables, and the trials that share them. */
  record Batch(List<RandomTable> tables, String timeZone, List<Trial> trials) {
    String script() {
      return tables.stream()
          .map(RandomTable::script)
          .collect(joining("", "SET TIME ZONE '" + timeZone + "';\n", ""));
    }
  }

  static Batch batch(long seed) {
    return batch(seed, Kind.FEATURED);
  }

  /**
   * Seeds take the given kinds in turn, and add another. One seed in five has the common kinds
   * alone.
   */
  static Batch batch(long seed, List<Kind> kinds) {
    Dice dice = new Dice(seed);
    Set<Kind> chosen = EnumSet.noneOf(Kind.class);
    if (!kinds.isEmpty() && !dice.oneIn(5)) {
      chosen.add(kinds.get(Math.floorMod(seed, kinds.size())));
      chosen.add(dice.pick(kinds));
      if (chosen.contains(Kind.TIMESTAMP) && kinds.contains(Kind.TIMESTAMPTZ)) {
        chosen.add(Kind.TIMESTAMPTZ);
      }
    }
    List<Kind> featured = List.copyOf(chosen);
    String timeZone = dice.oneOf(UTC, "Europe/Berlin", "Europe/Berlin", "America/Havana");
    List<RandomTable> tables =
        IntStream.range(0, 4).mapToObj(i -> RandomTable.draw("t" + i, featured, dice)).toList();
    return new Batch(
        tables,
        timeZone,
        dice.repeat(
            QUERIES_PER_SEED,
            QUERIES_PER_SEED,
            () -> draw(tables, featured, timeZone, new Dice(dice.seed()))));
  }

  private static Trial draw(
      List<RandomTable> tables, List<Kind> featured, String timeZone, Dice dice) {
    Cluster cluster = RandomCluster.draw(tables, timeZone, dice);
    Optimizer optimizer =
        Optimizer.forCluster(cluster)
            .withCostModel(
                new PerturbedCosts(
                    CostModel.standard(cluster.engine()), dice.seed(), dice.oneOf(0, 1, 3, 6)));
    if (dice.oneIn(5)) {
      optimizer = optimizer.withSearchBudget(0);
    }
    if (dice.oneIn(50)) {
      return division(cluster, optimizer, dice);
    }
    RandomQueries.Query query = new RandomQueries(tables, featured, dice).query();
    if (dice.oneIn(30)) {
      // An average is inexact, so nothing may be computed from it.
      String sql =
          "SELECT avg(c0), avg(DISTINCT c0), var_pop(c0) FROM (%s) AS q%s"
              .formatted(query.sql(), dice.maybe(2, " GROUP BY c0 % 2"));
      return new Trial(
          cluster,
          optimizer,
          sql,
          () -> Sql.parse(sql, cluster),
          Collections.nCopies(3, new Value("avg", Kind.NUMERIC).anyOfEquals()),
          false);
    }
    return new Trial(
        cluster,
        optimizer,
        query.sql(),
        () -> Sql.parse(query.sql(), cluster),
        query.columns(),
        query.isOrdered());
  }

  private static Trial division(Cluster cluster, Optimizer optimizer, Dice dice) {
    String dividend = "SELECT k, a FROM t" + dice.below(4);
    String divisor = "SELECT a FROM t%d WHERE k = %d".formatted(dice.below(4), dice.below(4));
    String sql =
        """
        WITH r AS (%s), s AS (%s) SELECT DISTINCT k FROM r WHERE NOT EXISTS (SELECT 1 FROM s WHERE NOT EXISTS \
        (SELECT 1 FROM r AS o WHERE o.k IS NOT DISTINCT FROM r.k AND o.a IS NOT DISTINCT FROM s.a))"""
            .formatted(dividend, divisor);
    PlanBuilder builder = PlanBuilder.over(cluster);
    return new Trial(
        cluster,
        optimizer,
        sql,
        () -> Sql.relation(dividend, builder).divide(Sql.relation(divisor, builder)).build(),
        List.of(new Value("k", Kind.WHOLE)),
        false);
  }

  boolean agree(List<List<Object>> expected, List<List<Object>> actual) {
    return isOrdered
        ? Rows.sameInOrder(keys(expected), keys(actual))
        : Rows.sameBag(keys(expected), keys(actual));
  }

  String difference(List<List<Object>> expected, List<List<Object>> actual) {
    return Rows.difference(keys(expected), keys(actual));
  }

  private List<List<Object>> keys(List<List<Object>> rows) {
    return mapAll(
        rows, row -> IntStream.range(0, row.size()).mapToObj(i -> key(i, row.get(i))).toList());
  }

  /** Any of several equal values is right, unless the query decides which it is. */
  private Object key(int position, Object value) {
    Value column = columns.get(position);
    Type type = column.kind().type;
    if (value != null && column.isExact()) {
      return type.toText(value);
    }
    return value == null || type.isNumber() ? value : type.keyText(value);
  }

  List<List<Object>> run(Plan plan) {
    return EmbeddedExecutor.forCluster(cluster).run(plan).rows();
  }

  /**
   * The query's rows, which must be the same by way of both JSON forms, and from every other
   * search.
   */
  List<List<Object>> runEveryWay() {
    LogicalPlan logical = query.get();
    Plan plan = optimizer.optimize(logical);
    PlanChecker.check(plan, cluster);
    List<List<Object>> rows = run(plan);
    verify("algebra JSON", optimizer.optimize(throughJson(logical)), rows);

    String json = Json.print(PlanJson.write(plan));
    Plan restored = PlanJson.read(json, cluster);
    assertThat(Json.print(PlanJson.write(restored))).as("plan JSON, read back").isEqualTo(json);
    assertThat(integerTypes(restored)).as("types, read back").isEqualTo(integerTypes(plan));
    verify("plan JSON", restored, rows);

    optimizer
        .alternatives(logical, ALTERNATIVES)
        .forEach(other -> verify("an alternative", other, rows));
    verifyLimitedSearch(logical, rows);
    verifyWithParameters(rows);
    return rows;
  }

  /** Each constant that is compared with something, or that counts rows, becomes a parameter. */
  private void verifyWithParameters(List<List<Object>> rows) {
    Map<String, Object> values = new HashMap<>();
    String generic =
        CONSTANT
            .matcher(sql)
            .replaceAll(
                constant -> {
                  String name = "p" + constant.start();
                  values.put(
                      name,
                      constant.group(1) == null
                          ? constant.group(2)
                          : (Object) Long.valueOf(constant.group(1)));
                  return ":" + name;
                });
    if (!values.isEmpty()) {
      LogicalPlan logical = throughJson(Sql.parse(generic, cluster));
      Plan plan = PlanJson.read(PlanJson.write(optimizer.optimize(logical)), cluster);
      PlanChecker.check(plan, cluster);
      verify("the generic plan of " + generic, plan.bind(ParameterValues.of(values)), rows);
      verify(
          "the bound query " + generic,
          optimizer.optimize(logical.bind(ParameterValues.of(values))),
          rows);
    }
  }

  /** The tables' values are too small to overflow, so the rows would not show a narrower type. */
  private static List<Type> integerTypes(Plan plan) {
    return plan.fragments().stream()
        .flatMap(fragment -> fragment.nodes().stream())
        .<Expression>flatMap(node -> node.operator().expressions().stream())
        .flatMap(
            whole ->
                Streams.stream(Traverser.forTree(Expression::operands).depthFirstPreOrder(whole)))
        .filter(part -> part instanceof Call)
        .map(Expression::type)
        .filter(Type::isInteger)
        .toList();
  }

  /**
   * Reading merges nested joins and drops copies of columns, so the JSON may need a few trips to
   * settle.
   */
  private LogicalPlan throughJson(LogicalPlan logical) {
    String json = Json.print(AlgebraJson.write(logical));
    for (int trip = 0; trip < MOST_TRIPS; trip++) {
      LogicalPlan read = AlgebraJson.read(json, cluster);
      String again = Json.print(AlgebraJson.write(read));
      if (again.equals(json)) {
        return read;
      }
      json = again;
    }
    throw new AssertionError("the algebra JSON changes each time it is read");
  }

  /**
   * Each way to cut the search short has a fallback of its own. The text picks one, so a seed
   * repeats it.
   */
  private void verifyLimitedSearch(LogicalPlan logical, List<List<Object>> rows) {
    Dice dice = new Dice(sql.hashCode());
    int steps = 1 << dice.below(7);
    switch (dice.below(4)) {
      case 0 ->
          verify(
              "the written order", optimizer.withHint(Hint.writtenOrder()).optimize(logical), rows);
      case 1 -> {
        AtomicInteger asked = new AtomicInteger();
        verify(
            "a search cancelled at question " + steps,
            optimizer.optimize(logical, () -> asked.incrementAndGet() >= steps),
            rows);
      }
      default ->
          verify("a budget of " + steps, optimizer.withSearchBudget(steps).optimize(logical), rows);
    }
  }

  private void verify(String form, Plan plan, List<List<Object>> expected) {
    PlanChecker.check(plan, cluster);
    List<List<Object>> actual = run(plan);
    if (!agree(expected, actual)) {
      throw new AssertionError("the plan from " + form + " gives " + difference(expected, actual));
    }
  }
}
