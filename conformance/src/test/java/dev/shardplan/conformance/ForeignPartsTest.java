package dev.shardplan.conformance;

import static dev.shardplan.algebra.expression.ForeignTrait.DETERMINISTIC;
import static dev.shardplan.algebra.expression.ForeignTrait.NEVER_FAILS;
import static dev.shardplan.algebra.expression.ForeignTrait.NULL_STRICT;
import static dev.shardplan.algebra.internal.Immutables.keepIf;
import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.conformance.Shop.CLUSTER;
import static dev.shardplan.conformance.Shop.all;
import static dev.shardplan.conformance.Shop.below;
import static dev.shardplan.conformance.Shop.column;
import static dev.shardplan.conformance.Shop.scan;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import dev.shardplan.algebra.expression.AggregateFunction;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Call;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.ForeignTrait;
import dev.shardplan.algebra.expression.FunctionDefinition;
import dev.shardplan.algebra.expression.Junction;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.ScalarFunction;
import dev.shardplan.algebra.expression.Signature;
import dev.shardplan.algebra.expression.Signature.Parameter;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.Foreign;
import dev.shardplan.algebra.logical.ForeignOperator;
import dev.shardplan.algebra.logical.ForeignOperator.Scope;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.physical.CallOperator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Origins;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.text.PlanText;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.PlanChecker;
import dev.shardplan.sql.Sql;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** An engine's own functions, aggregates, types and operators move as far as their traits allow. */
class ForeignPartsTest {
  private static final Object HANDLE = new Object();

  private static Plan plan(String sql, FunctionDefinition... functions) {
    Cluster cluster = CLUSTER.withFunctions(List.of(functions));
    Plan plan = Optimizer.forCluster(cluster).optimize(Sql.parse(sql, cluster));
    PlanChecker.check(plan, cluster);
    return plan;
  }

  private static Plan plan(LogicalNode root, Column... outputs) {
    Optimizer optimizer = Optimizer.forCluster(CLUSTER);
    Plan plan =
        optimizer.optimize(
            new LogicalPlan(
                root,
                mapAll(List.of(outputs), output -> new LogicalPlan.Output(output.name(), output))));
    assertThat(optimizer.price(plan).estimate()).isEqualTo(plan.estimate());
    return plan;
  }

  private static ScalarFunction test(ForeignTrait... traits) {
    return ScalarFunction.foreign(
        "holds", HANDLE, Signature.of(Type.BOOLEAN, Parameter.ANY), traits);
  }

  private static Expression is(Column column, long value) {
    return Typing.compare(Comparison.Comparator.EQ, column, new Literal(value, Type.INTEGER));
  }

  private static Expression equal(Column left, Column right) {
    return Typing.compare(Comparison.Comparator.EQ, left, right);
  }

  private static Expression filterOf(Plan plan, String table) {
    return Iterables.find(all(plan, Operator.Scan.class), scan -> scan.table().name().equals(table))
        .filter();
  }

  @Test
  void aFunctionThatNeverFailsIsPushedToItsTable() {
    String sql = "SELECT total FROM orders JOIN customers c ON c.id = customer WHERE holds(name)";
    assertThat(filterOf(plan(sql, test(DETERMINISTIC, NEVER_FAILS)), "customers"))
        .isInstanceOfSatisfying(
            Call.class, call -> assertThat(call.function().handle()).containsSame(HANDLE));
    assertThat(filterOf(plan(sql, test(DETERMINISTIC)), "customers")).isEqualTo(Literal.TRUE);
    assertThat(filterOf(plan(sql, test(NEVER_FAILS)), "customers")).isEqualTo(Literal.TRUE);
  }

  @Test
  void onlyAStrictFunctionMakesAnOuterJoinInner() {
    String sql =
        "SELECT total FROM orders LEFT JOIN customers c ON c.id = customer WHERE holds(name)";
    assertThat(all(plan(sql, test(DETERMINISTIC, NEVER_FAILS, NULL_STRICT)), Operator.Join.class))
        .isNotEmpty()
        .noneMatch(join -> join.kind() == JoinKind.LEFT);
    assertThat(all(plan(sql, test(DETERMINISTIC, NEVER_FAILS)), Operator.Join.class))
        .anyMatch(join -> join.kind() == JoinKind.LEFT);
  }

  @Test
  void aFunctionOfConstantsIsLeftForTheEngine() {
    Plan plan = plan("SELECT holds(1)", test(DETERMINISTIC, NEVER_FAILS, NULL_STRICT));
    assertThat(PlanText.of(plan)).contains("holds(1)");
    assertThatThrownBy(() -> EmbeddedExecutor.forCluster(CLUSTER).run(plan))
        .hasMessageContainingAll("only the engine", "holds");
  }

  @Test
  void aFunctionOfAForeignTypeIsAJoinsKeyInAnyOrder() {
    Type cell = Type.foreign("cell", new Type.Foreign(HANDLE, true, false, true, 8));
    ScalarFunction cellOf =
        ScalarFunction.foreign(
            "cell_of",
            HANDLE,
            Signature.of(cell, Parameter.ANY),
            DETERMINISTIC,
            NEVER_FAILS,
            NULL_STRICT);
    String sql =
        "SELECT count(*) FROM orders o, customers c, countries n WHERE cell_of(o.customer) = cell_of(c.id) AND c.country = n.code AND n.title = 'Chad'";
    Plan plan = plan(sql, cellOf);
    assertThat(Shop.joinTree(plan)).isEqualTo("((countries customers) orders)");
    assertThat(all(plan, Operator.Join.class))
        .noneMatch(join -> join.algorithm() == Operator.JoinAlgorithm.NESTED_LOOP);
    assertThatThrownBy(() -> plan("SELECT id FROM orders ORDER BY cell_of(id)", cellOf))
        .hasMessageContaining("cell");
  }

  @Test
  void anAggregateIsSplitOnlyAsItStates() {
    AggregateFunction sketch =
        AggregateFunction.foreign(
            "sketch",
            HANDLE,
            Signature.likeFirst(Parameter.ANY),
            new Literal(null, Type.BIGINT),
            DETERMINISTIC,
            NEVER_FAILS,
            NULL_STRICT);
    String sql = "SELECT country, sketch(id) FROM customers GROUP BY country";
    assertThat(all(plan(sql, sketch), Operator.Aggregate.class)).hasSize(1);
    assertThat(
            mapAll(
                all(plan(sql, sketch.mergedByItself()), Operator.Aggregate.class),
                Operator.Aggregate::phase))
        .containsExactly(Operator.Phase.PARTIAL, Operator.Phase.FINAL);
  }

  private static Foreign words(Scan customers, ForeignTrait... traits) {
    return new Foreign(
        new ForeignOperator("words", HANDLE, Scope.ROW, traits).expecting(3, 20),
        List.of(customers),
        List.of(),
        List.of(column(customers, "name")),
        List.of(new Column("word", Type.INTEGER)));
  }

  @Test
  void aFilterOfTheInputPassesAnOperatorOnRowsThatIsDeterministic() {
    Scan customers = scan("customers");
    Expression inChad = is(column(customers, "country"), 7);
    Foreign words = words(customers, DETERMINISTIC);
    Column word = words.results().get(0);
    Plan plan = plan(Filter.of(words, List.of(inChad, is(word, 1))), word);
    assertThat(filterOf(plan, "customers")).isEqualTo(inChad);
    assertThat(plan.nodes().get(0).columns()).containsExactly(column(customers, "name"));
    assertThat(mapAll(all(plan, Operator.Filter.class), Operator.Filter::condition))
        .containsExactly(is(word, 1));
    assertThat(all(plan, CallOperator.Foreign.class).get(0).operator().handle()).isSameAs(HANDLE);

    Foreign sample = words(customers);
    assertThat(filterOf(plan(new Filter(sample, inChad), sample.results().get(0)), "customers"))
        .isEqualTo(Literal.TRUE);
  }

  @Test
  void anOperatorIsReorderedWithTheTablesThatItIsJoinedTo() {
    Scan orders = scan("orders");
    Scan countries = scan("countries");
    Foreign words = words(scan("customers"), DETERMINISTIC, NEVER_FAILS);
    LogicalNode first =
        new InnerJoin(
            List.of(orders, words), equal(column(orders, "customer"), column(words, "id")));
    LogicalNode both =
        new InnerJoin(
            List.of(first, countries),
            Junction.and(
                equal(column(words, "word"), column(countries, "code")),
                Typing.compare(
                    Comparison.Comparator.EQ,
                    column(countries, "title"),
                    new Literal("Chad", Type.VARCHAR))));
    assertThat(Shop.joinTree(plan(both, column(orders, "total"))))
        .isEqualTo("((countries customers) orders)");
  }

  @Test
  void aRuntimeFilterPassesOnlyAnOperatorThatIsDeterministic() {
    Scan orders = scan("orders");
    Scan customers = scan("customers");
    LogicalNode few = new Filter(customers, is(column(customers, "country"), 7));
    Function<ForeignOperator, Operator> inputOf =
        operator -> {
          Foreign scored =
              new Foreign(
                  operator.expecting(1, 1000),
                  List.of(orders),
                  List.of(),
                  List.of(column(orders, "total")),
                  List.of(new Column("score", Type.DOUBLE)));
          return below(
              plan(
                  new InnerJoin(
                      List.of(scored, few),
                      equal(column(orders, "customer"), column(customers, "id"))),
                  scored.results().get(0)),
              CallOperator.Foreign.class);
        };
    assertThat(inputOf.apply(new ForeignOperator("score", HANDLE, Scope.ROW, DETERMINISTIC)))
        .isInstanceOf(Operator.Join.class);
    assertThat(inputOf.apply(new ForeignOperator("score", HANDLE, Scope.ROW)))
        .isInstanceOf(Operator.Scan.class);
  }

  @Test
  void anOperatorKeepsNoKeyOfItsInput() {
    Scan customers = scan("customers");
    Column id = column(customers, "id");
    Scan orders = scan("orders");
    Function<LogicalNode, String> joinedTo =
        right ->
            Shop.joinTree(
                plan(
                    new Join(JoinKind.LEFT, orders, right, equal(column(orders, "customer"), id)),
                    column(orders, "total")));
    assertThat(joinedTo.apply(customers)).isEqualTo("orders");
    assertThat(joinedTo.apply(words(customers, DETERMINISTIC, NEVER_FAILS)))
        .isEqualTo("(customers orders)");
  }

  @Test
  void anOperatorGetsTheRowsThatItMustSeeTogether() {
    Scan orders = scan("orders");
    Column result = new Column("score", Type.DOUBLE);
    Function<String, Plan> byGroup =
        key ->
            plan(
                new Foreign(
                    new ForeignOperator("model", HANDLE, Scope.GROUP, DETERMINISTIC)
                        .expecting(0.001, 10),
                    List.of(orders),
                    List.of(column(orders, key)),
                    List.of(column(orders, "total")),
                    List.of(result)),
                result);
    assertThat(below(byGroup.apply("id"), CallOperator.Foreign.class))
        .isInstanceOf(Operator.Scan.class);
    assertThat(below(byGroup.apply("customer"), CallOperator.Foreign.class))
        .isInstanceOf(Operator.Receive.class);

    Plan whole =
        plan(
            new Foreign(
                new ForeignOperator("model", HANDLE, Scope.ALL),
                List.of(orders),
                List.of(),
                List.of(column(orders, "total")),
                List.of(result)),
            result);
    assertThat(keepIf(whole.nodes(), node -> node.operator() instanceof CallOperator.Foreign))
        .singleElement()
        .satisfies(node -> assertThat(node.machines()).hasSize(1));
    assertThatThrownBy(() -> PlanJson.write(whole))
        .hasMessageContaining("the foreign operator model");
    assertThatThrownBy(() -> EmbeddedExecutor.forCluster(CLUSTER).run(whole))
        .hasMessageContaining("the foreign operator model");
  }

  private static AggregateFunction only(ForeignTrait... traits) {
    return AggregateFunction.foreign(
        "only_one",
        HANDLE,
        Signature.likeFirst(Parameter.ANY),
        new Literal(null, Type.BIGINT),
        traits);
  }

  private static boolean isBelow(Plan plan, PhysicalNode node, Predicate<Operator> test) {
    return Iterables.any(
        plan.sourcesOf(node), input -> test.test(input.operator()) || isBelow(plan, input, test));
  }

  private static List<PhysicalNode> foreignGroupings(Plan plan) {
    return keepIf(
        plan.nodes(),
        node ->
            node.operator() instanceof Operator.Aggregate grouping
                && Iterables.any(grouping.calls(), call -> call.function().handle().isPresent()));
  }

  @Test
  void anAggregateThatCanFailGetsOnlyTheQuerysGroups() {
    for (String sql :
        List.of(
            "SELECT (SELECT only_one(total) FROM orders WHERE customer = c.id) FROM customers c",
            "SELECT name, only_one(total) FROM orders JOIN customers c ON c.id = customer GROUP BY name")) {
      Plan plan = plan(sql, only(DETERMINISTIC).mergedByItself());

      assertThat(foreignGroupings(plan))
          .as(sql)
          .isNotEmpty()
          .allMatch(
              node ->
                  isBelow(
                      plan,
                      node,
                      operator -> operator instanceof Operator.Join join && !join.isReduction()));
    }
  }

  @Test
  void anAggregateThatNeverFailsMayGroupBeforeAJoin() {
    String sql =
        "SELECT name, only_one(total) FROM orders JOIN customers c ON c.id = customer GROUP BY name";
    Plan plan = plan(sql, only(DETERMINISTIC, NEVER_FAILS).mergedByItself());

    assertThat(foreignGroupings(plan))
        .anyMatch(node -> !isBelow(plan, node, Operator.Join.class::isInstance));
  }

  @Test
  void anAggregateThatIsNotDeterministicIsComputedForEachRowOfTheOuterQuery() {
    for (String subquery :
        List.of(
            "only_one(total) FROM orders WHERE customer = c.country",
            "only_one(total) OVER () FROM orders WHERE id = c.country")) {
      String sql = "SELECT (SELECT " + subquery + ") FROM customers c";

      assertThat(PlanText.of(plan(sql, only(NEVER_FAILS)))).contains("row_number");
      assertThat(PlanText.of(plan(sql, only(DETERMINISTIC, NEVER_FAILS))))
          .doesNotContain("row_number");
    }
  }

  @Test
  void onlyADeterministicAggregateIsSharedByTwoSubqueries() {
    String sql =
        "SELECT (SELECT only_one(total) FROM orders), (SELECT only_one(total) FROM orders)";

    assertThat(foreignGroupings(plan(sql, only(DETERMINISTIC)))).hasSize(1);
    assertThat(foreignGroupings(plan(sql, only()))).hasSize(2);
  }

  @Test
  void anOperatorsColumnsAreEachMadeOnce() {
    Scan orders = scan("orders");
    List<Column> total = List.of(column(orders, "total"));

    assertThatThrownBy(
            () ->
                new Foreign(
                    new ForeignOperator("mask", HANDLE, Scope.ROW),
                    List.of(orders),
                    List.of(),
                    total,
                    total))
        .hasMessage("each result of mask must be a new column");
    assertThatThrownBy(
            () ->
                new Foreign(
                    new ForeignOperator("zip", HANDLE, Scope.ALL),
                    List.of(orders, orders),
                    List.of(),
                    total,
                    List.of()))
        .hasMessageContaining("two inputs of zip have the same columns");
  }

  @Test
  void noInputOfAnOperatorThatCanFailHasRowsUntilItsSubqueryIsReached() {
    Scan countries = scan("countries");
    Assignment reached = Assignment.of("reached", is(column(countries, "code"), 7));
    Foreign zip =
        new Foreign(
            new ForeignOperator("zip", HANDLE, Scope.ALL, DETERMINISTIC),
            List.of(scan("orders"), scan("customers")),
            List.of(),
            List.of(),
            List.of(new Column("score", Type.DOUBLE)));
    Plan plan =
        plan(
            new Join(
                JoinKind.SINGLE, new Project(countries, List.of(reached)), zip, reached.column()),
            zip.results().get(0));

    assertThat(
            Iterables.find(plan.nodes(), node -> node.operator() instanceof CallOperator.Foreign)
                .inputs())
        .hasSize(2)
        .allMatch(
            input ->
                Origins.of(plan).unsent(input).operator() instanceof Operator.Join gate
                    && gate.kind() == JoinKind.SEMI);
  }
}
