package dev.shardplan.benchmarks;

import static dev.shardplan.algebra.internal.Immutables.keepIf;

import dev.shardplan.cluster.Cluster;
import java.util.List;
import org.apache.calcite.adapter.enumerable.EnumerableConvention;
import org.apache.calcite.adapter.enumerable.EnumerableRules;
import org.apache.calcite.avatica.util.Casing;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.hep.HepMatchOrder;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.RelFactories;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.validate.SqlConformanceEnum;
import org.apache.calcite.sql2rel.RelDecorrelator;
import org.apache.calcite.sql2rel.RelFieldTrimmer;
import org.apache.calcite.tools.FrameworkConfig;
import org.apache.calcite.tools.Frameworks;
import org.apache.calcite.tools.Planner;
import org.apache.calcite.tools.RelBuilder;

/**
 * Calcite in its fastest usual set-up: subquery removal, decorrelation, heuristic push-down, the
 * Lopt join order, field trimming, and Volcano with only the rules that implement operators.
 */
final class CalciteContender implements Contender {
  private static final HepProgram SUBQUERIES =
      HepProgram.builder()
          .addRuleCollection(
              List.of(
                  CoreRules.FILTER_SUB_QUERY_TO_CORRELATE,
                  CoreRules.PROJECT_SUB_QUERY_TO_CORRELATE,
                  CoreRules.JOIN_SUB_QUERY_TO_CORRELATE))
          .build();
  private static final HepProgram JOINS =
      HepProgram.builder()
          .addRuleCollection(
              List.of(
                  CoreRules.FILTER_INTO_JOIN,
                  CoreRules.JOIN_CONDITION_PUSH,
                  CoreRules.FILTER_PROJECT_TRANSPOSE,
                  CoreRules.FILTER_MERGE,
                  CoreRules.PROJECT_MERGE))
          .addMatchOrder(HepMatchOrder.BOTTOM_UP)
          .addRuleInstance(CoreRules.JOIN_TO_MULTI_JOIN)
          .addRuleInstance(CoreRules.MULTI_JOIN_OPTIMIZE)
          .build();
  private static final List<RelOptRule> IMPLEMENTATIONS =
      keepIf(EnumerableRules.rules(), rule -> rule != EnumerableRules.ENUMERABLE_MERGE_JOIN_RULE);

  private final FrameworkConfig config;

  CalciteContender(Cluster cluster) {
    SchemaPlus schema = Frameworks.createRootSchema(true);
    cluster.tables().forEach(table -> schema.add(table.name(), new CalciteTable(table)));
    config =
        Frameworks.newConfigBuilder()
            .defaultSchema(schema)
            .parserConfig(
                SqlParser.config()
                    .withUnquotedCasing(Casing.TO_LOWER)
                    .withCaseSensitive(false)
                    .withConformance(SqlConformanceEnum.LENIENT))
            .build();
  }

  private RelNode bind(String sql) throws Exception {
    Planner planner = Frameworks.getPlanner(config);
    return planner.rel(planner.validate(planner.parse(sql))).project();
  }

  private static RelNode optimize(RelNode query) {
    RelBuilder builder = RelFactories.LOGICAL_BUILDER.create(query.getCluster(), null);
    RelNode ordered =
        rewrite(JOINS, RelDecorrelator.decorrelateQuery(rewrite(SUBQUERIES, query), builder));
    RelNode trimmed = new RelFieldTrimmer(null, builder).trim(ordered);
    RelOptPlanner volcano = query.getCluster().getPlanner();
    volcano.clear();
    IMPLEMENTATIONS.forEach(volcano::addRule);
    volcano.addRule(CoreRules.AGGREGATE_REDUCE_FUNCTIONS);
    volcano.addRule(CoreRules.AGGREGATE_EXPAND_DISTINCT_AGGREGATES);
    volcano.setRoot(
        volcano.changeTraits(
            trimmed, trimmed.getTraitSet().replace(EnumerableConvention.INSTANCE).simplify()));
    return volcano.findBestExp();
  }

  private static RelNode rewrite(HepProgram program, RelNode query) {
    HepPlanner planner = new HepPlanner(program);
    planner.setRoot(query);
    return planner.findBestExp();
  }

  private static String quoteReserved(String sql) {
    return Workload.forPeers(sql)
        .replaceAll("\\b(value|character|uncredited_voiced_character)\\b", "\"$1\"");
  }

  @Override
  public Trial optimizing(String sql) {
    String text = quoteReserved(sql);
    return () -> {
      RelNode query = bind(text);
      return Contender.time(() -> optimize(query));
    };
  }

  @Override
  public Trial preparing(String sql) {
    String text = quoteReserved(sql);
    return () -> Contender.time(() -> optimize(bind(text)));
  }
}
