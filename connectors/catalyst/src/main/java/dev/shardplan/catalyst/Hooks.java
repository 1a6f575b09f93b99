package dev.shardplan.catalyst;

import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.catalyst.trees.Scala.list;
import static dev.shardplan.catalyst.trees.Scala.seq;

import dev.shardplan.optimizer.Optimizer;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.ExperimentalMethods;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;

/**
 * Puts our rules into a session.
 *
 * <p>The hooks of an extension run too early: there V2 scans have no statistics, and EXISTS and IN
 * are not joins yet. The session's extra optimizations run last. Spark asks for the rules of a hook
 * just before it reads those, for each query, so that is when ours is put among them.
 */
final class Hooks {
  private Hooks() {}

  /** The last argument lets tests change the optimizer of each region. */
  static void addTo(SparkSessionExtensions extensions, UnaryOperator<Optimizer> adjustment) {
    Rule<LogicalPlan> ours = new OptimizeRegions(adjustment);
    extensions.injectPreCBORule(
        session -> {
          ExperimentalMethods methods = session.experimental();
          synchronized (ours) {
            List<Rule<LogicalPlan>> rules = list(methods.extraOptimizations());
            if (!rules.contains(ours)) {
              methods.extraOptimizations_$eq(seq(concat(rules, List.of(ours))));
            }
          }
          return new Nothing();
        });
    extensions.injectRuntimeOptimizerRule(session -> new ChooseHashJoins());
  }

  private static final class Nothing extends Rule<LogicalPlan> {
    @Override
    public LogicalPlan apply(LogicalPlan plan) {
      return plan;
    }
  }
}
