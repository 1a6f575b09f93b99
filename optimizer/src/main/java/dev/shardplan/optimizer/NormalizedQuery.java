package dev.shardplan.optimizer;

import static dev.shardplan.algebra.internal.Immutables.keepIf;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.normalize.Normalizer;
import dev.shardplan.optimizer.planner.ScanBinding;
import dev.shardplan.optimizer.rule.Rule;
import java.util.List;
import java.util.Map;

/**
 * A query after the rules that always pay. Those rest on the schema alone, so any optimizer whose
 * cluster has the same {@linkplain TableDefinition tables} can plan it, whatever its statistics,
 * placement and machines. Immutable.
 *
 * <pre>{@code
 * NormalizedQuery query = today.normalize(Sql.parse(sql, today.cluster()));
 * Plan proposed = Optimizer.forCluster(resharded).optimize(query);
 * }</pre>
 */
public final class NormalizedQuery {
  private final LogicalPlan query;
  private final List<Rule> usersRules;
  private final boolean hasTemps;
  private final Normalizer.Result result;

  NormalizedQuery(LogicalPlan query, Cluster cluster, List<Rule> usersRules) {
    this.query = onTablesOf(cluster, query);
    this.usersRules = keepIf(usersRules, rule -> !rule.isPriced());
    this.hasTemps = cluster.engine().temps();
    this.result = Normalizer.normalize(this.query, this.usersRules, hasTemps);
  }

  /** This query or, for an optimizer that would have normalized it otherwise, one made anew. */
  NormalizedQuery fitting(Cluster cluster, List<Rule> rules) {
    // Normalizing may have removed a table for what its definition promises.
    LogicalPlan bound = onTablesOf(cluster, query);
    return hasTemps == cluster.engine().temps()
            && usersRules.equals(keepIf(rules, rule -> !rule.isPriced()))
        ? this
        : new NormalizedQuery(bound, cluster, rules);
  }

  Map<String, LogicalPlan> formsOn(Cluster cluster) {
    return Maps.transformValues(result.forms(), form -> onTablesOf(cluster, form));
  }

  ImmutableList<LogicalPlan.Output> outputs() {
    return query.outputs();
  }

  List<String> fired() {
    return result.fired();
  }

  private static LogicalPlan onTablesOf(Cluster cluster, LogicalPlan plan) {
    LogicalNode root = ScanBinding.to(cluster, plan.root());
    return root == plan.root() ? plan : new LogicalPlan(root, plan.outputs());
  }
}
