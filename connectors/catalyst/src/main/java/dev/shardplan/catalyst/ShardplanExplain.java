package dev.shardplan.catalyst;

import static dev.shardplan.algebra.internal.Immutables.mapAll;
import static dev.shardplan.catalyst.trees.Scala.list;
import static dev.shardplan.catalyst.trees.Scala.optional;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.ExtendedExplainGenerator;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import scala.runtime.BoxedUnit;

/**
 * Says what the extension changed in a query's plan, and why. Call {@link #of}, or name this class
 * in {@code spark.sql.extendedExplainProviders} to have {@code EXPLAIN} show the same.
 */
public final class ShardplanExplain implements ExtendedExplainGenerator {
  public static String of(Dataset<?> query) {
    return of(query.queryExecution().optimizedPlan());
  }

  private static String of(LogicalPlan optimized) {
    Set<String> verdicts = new LinkedHashSet<>();
    optimized.foreachWithSubqueries(
        node -> {
          Stream.of(Verdict.TAG, Verdict.ON_SUMS)
              .flatMap(tag -> optional(node.getTagValue(tag)).stream())
              .forEach(
                  verdict ->
                      verdicts.add((verdict.summary() + "\n" + verdict.detail()).strip() + "\n"));
          return BoxedUnit.UNIT;
        });
    return verdicts.isEmpty()
        ? "Left as Spark planned it: it has no joins to optimize, or Shardplan is off.\n"
        : String.join("\n", verdicts);
  }

  @Override
  public String title() {
    return "Shardplan";
  }

  @Override
  public String generateExtendedInfo(SparkPlan plan) {
    return plan instanceof AdaptiveSparkPlanExec adaptive
        ? generateExtendedInfo(adaptive.inputPlan())
        : optional(plan.logicalLink())
            .map(ShardplanExplain::of)
            .orElseGet(
                () -> String.join("\n", mapAll(list(plan.children()), this::generateExtendedInfo)));
  }
}
