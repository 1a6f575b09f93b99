package dev.shardplan.catalyst;

import dev.shardplan.algebra.InvalidQueryException;
import dev.shardplan.catalyst.statistics.Profiles;
import dev.shardplan.catalyst.translation.Shapes;
import dev.shardplan.catalyst.trees.Declined;
import dev.shardplan.catalyst.trees.Trees;
import dev.shardplan.optimizer.Optimizer;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.BloomFilterMightContain;
import org.apache.spark.sql.catalyst.expressions.DynamicPruning;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Subquery;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.classic.SparkSession;

/** Walks a query's plan and its subqueries, and gives each region to a {@link RegionPlanner}. */
final class OptimizeRegions extends Rule<LogicalPlan> {

  private final Profiles profiles = new Profiles();
  private final UnaryOperator<Optimizer> adjustment;

  OptimizeRegions(UnaryOperator<Optimizer> adjustment) {
    this.adjustment = adjustment;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    // A subquery is optimized on its own first, and may yet become a join of the query around it.
    if (plan instanceof Subquery
        || plan.isStreaming()
        || plan.getTagValue(Verdict.TAG).isDefined()) {
      return plan;
    }
    Options options = new Options(conf());
    return Fallback.around(
        plan,
        options,
        () ->
            options.isEnabled()
                ? withFasterSums(
                    new Walk(
                            new RegionPlanner(SparkSession.active(), options, profiles, adjustment))
                        .optimize(plan),
                    options.leastBytes())
                : plan);
  }

  /** In all copies of a subplan alike, so that Spark still runs them once. */
  private static LogicalPlan withFasterSums(LogicalPlan plan, long leastBytes) {
    LogicalPlan node =
        plan.mapChildren(input -> withFasterSums(input, leastBytes))
            .mapExpressions(
                expression ->
                    !SubqueryExpression.hasSubquery(expression)
                        ? expression
                        : Trees.replace(
                            expression,
                            part ->
                                part instanceof SubqueryExpression subquery
                                    ? subquery.withNewPlan(
                                        withFasterSums(subquery.plan(), leastBytes))
                                    : null));
    if (node.getTagValue(Verdict.ON_SUMS).isDefined()
        || !(node instanceof Aggregate)
        || Shapes.bytesRead(node) < leastBytes) {
      return node;
    }
    LogicalPlan faster = SumDecimalsAsLongs.apply(node);
    if (faster != node) {
      faster.setTagValue(
          Verdict.ON_SUMS, new Verdict("Changed: decimals are added up as longs.", ""));
    }
    return faster;
  }

  private record Walk(RegionPlanner planner) {
    LogicalPlan optimize(LogicalPlan node) {
      if (node.getTagValue(Verdict.TAG).isDefined()) {
        return node;
      }
      if (dependsOnPartitions(node)) {
        return leaveJoins(
            node,
            "the rows of a seeded or non-deterministic expression above it depend on how Spark runs it");
      }
      if (node instanceof LocalLimit && streams(node.children().head())) {
        return leaveJoins(node, "a limit above it may stop it early");
      }
      if (!Shapes.startsRegion(node) || !node.deterministic()) {
        return withSubqueries(node.mapChildren(this::optimize));
      }
      LogicalPlan region = withInputs(node);
      try {
        LogicalPlan planned = planner.plan(region);
        Fallback.LOG.info("{}", planned.getTagValue(Verdict.TAG).get().summary());
        return planned;
      } catch (Declined | InvalidQueryException refusal) {
        // A part of it may do without what was refused.
        return Verdict.left(String.valueOf(refusal.getMessage())).on(belowJoin(region));
      } catch (ExecutionException | InterruptedException | TimeoutException e) {
        throw new Fallback.Failure(e);
      }
    }

    private static LogicalPlan leaveJoins(LogicalPlan node, String reason) {
      return node.exists(Join.class::isInstance) ? Verdict.left(reason).on(node) : node;
    }

    private static boolean dependsOnPartitions(LogicalPlan node) {
      return node instanceof org.apache.spark.sql.catalyst.plans.logical.Sample
          || node.expressions().exists(expression -> !expression.deterministic());
    }

    /** Whether joins give their first rows before they have read all. */
    private static boolean streams(LogicalPlan node) {
      LogicalPlan core = Shapes.core(node);
      return core instanceof Join
          || (core instanceof Union && core.children().exists(Walk::streams));
    }

    /** The region with the insides of its inputs optimized, and its subqueries. */
    private LogicalPlan withInputs(LogicalPlan node) {
      return Shapes.isInside(node)
          ? withSubqueries(node.mapChildren(this::withInputs))
          : optimize(node);
    }

    private LogicalPlan belowJoin(LogicalPlan node) {
      return node.mapChildren(
          node instanceof Join || node instanceof Union ? this::optimize : this::belowJoin);
    }

    private LogicalPlan withSubqueries(LogicalPlan node) {
      return node.mapExpressions(
          expression ->
              !SubqueryExpression.hasSubquery(expression)
                  ? expression
                  : Trees.replace(
                      expression,
                      part ->
                          part instanceof BloomFilterMightContain || part instanceof DynamicPruning
                              ? part
                              : part instanceof ScalarSubquery subquery && !subquery.isCorrelated()
                                  ? subquery.withNewPlan(optimize(subquery.plan()))
                                  : null));
    }
  }
}
