package dev.shardplan.conformance;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.conformance.Shop.CLUSTER;
import static dev.shardplan.conformance.Shop.column;
import static dev.shardplan.conformance.Shop.scan;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.algebra.expression.Assignment;
import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.expression.Typing;
import dev.shardplan.algebra.logical.CteReference;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.InnerJoin;
import dev.shardplan.algebra.logical.Join;
import dev.shardplan.algebra.logical.JoinKind;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.logical.Project;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.type.Type;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.PlanChecker;
import dev.shardplan.optimizer.rule.Rule;
import dev.shardplan.optimizer.rule.RuleContext;
import dev.shardplan.optimizer.search.Trace;
import dev.shardplan.sql.Sql;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** A rule from outside the optimizer is tried, priced and checked as its own are. */
class OwnRulesTest {
  /** The report is a stored join, which may as well be computed. */
  private static final Rule COMPUTE_REPORT =
      Rule.priced(
          "compute the report",
          (node, context) ->
              node instanceof Scan report && report.table().name().equals("report")
                  ? computed(report)
                  : node);

  private static LogicalNode computed(Scan report) {
    Scan orders = scan("orders");
    Scan customers = scan("customers");
    LogicalNode join =
        new InnerJoin(
            List.of(orders, customers),
            Typing.compare(
                Comparison.Comparator.EQ, column(orders, "customer"), column(customers, "id")));
    return new Project(
        join,
        mapAll(report.columns(), column -> new Assignment(column, column(join, column.name()))));
  }

  private static Trace trace(Rule rule, String sql) {
    Trace trace = Optimizer.forCluster(CLUSTER).withRule(rule).trace(Sql.parse(sql, CLUSTER));
    PlanChecker.check(trace.plan(), CLUSTER);
    return trace;
  }

  @Test
  void whatAPricedRuleMakesIsReorderedAndTakesFilters() {
    Trace trace =
        trace(
            COMPUTE_REPORT,
            "SELECT max(name), sum(total) FROM report JOIN countries ON country = code WHERE title = 'Chad' AND name > 'M'");
    assertThat(trace.variants())
        .anyMatch(variant -> variant.name().equals("compute the report") && variant.isKept());
    assertThat(Shop.joinTree(trace.plan())).isEqualTo("((countries customers) orders)");
    assertThat(Shop.all(trace.plan(), Operator.Scan.class))
        .anyMatch(
            scan ->
                scan.table().name().equals("customers")
                    && scan.filter().toString().contains("'M'"));
  }

  @Test
  void aPricedRuleThatDoesNotPayIsLeftOut() {
    Trace trace = trace(COMPUTE_REPORT, "SELECT country, sum(total) FROM report GROUP BY country");
    assertThat(trace.variants())
        .anyMatch(variant -> variant.name().equals("compute the report") && !variant.isKept());
    assertThat(Shop.joinTree(trace.plan())).isEqualTo("report");
  }

  @Test
  void aTraceNamesANormalizingRuleOnlyIfItFired() {
    Rule always = Rule.normalizing("compute the report", COMPUTE_REPORT::apply);
    assertThat(trace(always, "SELECT total FROM report").rewrites()).contains("compute the report");
    assertThat(trace(always, "SELECT total FROM orders").rewrites())
        .doesNotContain("compute the report");
  }

  @Test
  void aRuleThatBreaksThePlanIsNamed() {
    assertRefused(node -> null, "gave null");
    assertRefused(node -> scan("orders"), "lost the columns");
    assertRefused(node -> new Filter(node, new Column("stray", Type.BOOLEAN)), "reads the columns");
    assertRefused(node -> new Filter(node, column(node, "total")), "no truth value");
    assertRefused(node -> new InnerJoin(List.of(node, node), Literal.TRUE), "the same columns");
  }

  private static void assertRefused(UnaryOperator<LogicalNode> change, String fault) {
    Rule.Body body = (node, context) -> node instanceof Scan ? change.apply(node) : node;
    for (Rule rule : List.of(Rule.priced("broken", body), Rule.normalizing("broken", body))) {
      assertThatThrownBy(() -> trace(rule, "SELECT total FROM orders"))
          .isInstanceOf(ShardplanException.class)
          .hasMessageContainingAll("the rule broken", fault);
    }
  }

  /** Reads the report, or a join, a second time to ask whether it has rows. */
  private static LogicalNode shared(LogicalNode node, RuleContext context) {
    if (!(node instanceof InnerJoin
        || (node instanceof Scan scan && scan.table().name().equals("report")))) {
      return node;
    }
    List<Column> columns = node.columns().asList();
    return new Join(
        JoinKind.SEMI,
        new CteReference(node, "all", columns, columns),
        CteReference.fresh(node, "any", List.of()),
        Literal.TRUE);
  }

  @Test
  void aRuleMayShareASubplanThatReadsATemp() {
    Plan plan =
        trace(
                Rule.normalizing("share", OwnRulesTest::shared),
                "WITH w AS (SELECT id, random() AS r FROM customers) SELECT a.r, b.r FROM w a JOIN w b ON a.id = b.id")
            .plan();

    assertThat(Shop.all(plan, Operator.Scan.class)).hasSize(1);
    assertThat(Shop.all(plan, Operator.Temp.class)).hasSize(2);
  }

  @Test
  void whatARuleSharesIsCopiedOnAnEngineWithoutTemps() {
    Cluster cluster =
        Cluster.parse(Shop.JSON.replaceFirst("\\{", "{\"engine\": {\"temps\": false},"));
    for (Rule rule :
        List.of(
            Rule.normalizing("share", OwnRulesTest::shared),
            Rule.priced("share", OwnRulesTest::shared))) {
      Plan plan =
          Optimizer.forCluster(cluster)
              .withRule(rule)
              .optimize(Sql.parse("SELECT name FROM report", cluster));

      PlanChecker.check(plan, cluster);
      assertThat(Shop.all(plan, Operator.Temp.class)).isEmpty();
    }
  }

  @Test
  void aReferenceMayShowOneColumnTwice() {
    Scan orders = scan("orders");
    Column total = column(orders, "total");
    CteReference twice = CteReference.fresh(orders, "twice", List.of(total, total));
    Plan plan =
        Optimizer.forCluster(CLUSTER)
            .optimize(
                new LogicalPlan(
                    twice,
                    mapAll(twice.outputs(), output -> new LogicalPlan.Output("total", output))));

    PlanChecker.check(plan, CLUSTER);
    assertThat(plan.result().root().columns()).containsAll(twice.outputs());
  }

  @Test
  void theTablesThatAPricedRuleAddsAreThoseOfTheOptimizersCluster() {
    Cluster smaller = Cluster.parse(Shop.JSON.replace("\"count\": 4", "\"count\": 2"));
    Plan plan =
        Optimizer.forCluster(smaller)
            .withRule(COMPUTE_REPORT)
            .optimize(
                Sql.parse("SELECT max(name), sum(total) FROM report WHERE country = 7", smaller));

    assertThat(Shop.joinTree(plan)).isEqualTo("(customers orders)");
    assertThat(Shop.all(plan, Operator.Scan.class))
        .allMatch(scan -> scan.table() == smaller.table(scan.table().name()).orElseThrow());
  }
}
