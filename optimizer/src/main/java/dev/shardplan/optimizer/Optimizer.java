package dev.shardplan.optimizer;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.shardplan.algebra.Immutables.concat;
import static dev.shardplan.algebra.Immutables.mapAll;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Sets;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.rows.RowEstimator;
import dev.shardplan.optimizer.distribution.Topology;
import dev.shardplan.optimizer.planner.PhysicalPlanner;
import dev.shardplan.optimizer.pricing.PlanPricer;
import dev.shardplan.optimizer.rewrite.Rewriter;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Finds the cheapest distributed plan for a query on one cluster. Immutable and thread-safe; no
 * plan is cached, and the same query always gets the same plan.
 *
 * <pre>{@code
 * Optimizer optimizer = Optimizer.forCluster(Cluster.load(Path.of("cluster.json")));
 * Plan plan = optimizer.optimize(logicalPlan);
 * for (Fragment fragment : plan.fragments()) { ... }
 * }</pre>
 */
public final class Optimizer {
  /** Enough for a star of 15 tables, or a chain of 64. */
  private static final int DEFAULT_BUDGET = 20_000;

  private final Topology topology;
  private final RowEstimator estimator;
  private final CostModel model;
  private final ImmutableList<RewriteRule> rules;
  private final int budget;
  private final boolean triesPricedRewrites;
  private final Rewriter rewriter;
  private final PhysicalPlanner planner;

  private Optimizer(
      Topology topology,
      RowEstimator estimator,
      CostModel model,
      ImmutableList<RewriteRule> rules,
      int budget,
      boolean triesPricedRewrites) {
    this.triesPricedRewrites = triesPricedRewrites;
    this.topology = topology;
    this.estimator = estimator;
    this.model = model;
    this.rules = rules;
    this.budget = budget;
    this.rewriter = new Rewriter(mapAll(rules, Optimizer::checked));
    this.planner = new PhysicalPlanner(topology, estimator, model, budget, triesPricedRewrites);
  }

  public static Optimizer forCluster(Cluster cluster) {
    return new Optimizer(
        new Topology(cluster),
        RowEstimator.standard(cluster),
        CostModel.standard(cluster.engine()),
        ImmutableList.of(),
        DEFAULT_BUDGET,
        true);
  }

  public Optimizer withEstimator(RowEstimator other) {
    return new Optimizer(topology, other, model, rules, budget, triesPricedRewrites);
  }

  public Optimizer withCostModel(CostModel other) {
    return new Optimizer(topology, estimator, other, rules, budget, triesPricedRewrites);
  }

  /** This optimizer with one more rule, which runs after those added before. */
  public Optimizer withRule(RewriteRule rule) {
    return new Optimizer(
        topology, estimator, model, concat(rules, List.of(rule)), budget, triesPricedRewrites);
  }

  /**
   * This optimizer with another limit on exact search. A block of joins with more connected
   * sub-joins than this is ordered greedily, and its plan is marked as not exact.
   */
  public Optimizer withSearchBudget(int subJoins) {
    checkArgument(subJoins >= 0, "the budget cannot be negative");
    return new Optimizer(topology, estimator, model, rules, subJoins, triesPricedRewrites);
  }

  /**
   * This optimizer without the rewrites that only a price can justify, such as early aggregation
   * and Bloom filters. Its plans have just the joins and groupings of the query.
   */
  public Optimizer withoutPricedRewrites() {
    return new Optimizer(topology, estimator, model, rules, budget, false);
  }

  public Cluster cluster() {
    return topology.cluster();
  }

  /** The cheapest plan for a query that was built over this optimizer's cluster. */
  public Plan optimize(LogicalPlan query) {
    long start = System.nanoTime();
    List<Plan> plans = mapAll(rewriter.variants(query, cluster().engine()), planner::plan);
    Plan best =
        Collections.min(plans, Comparator.comparingDouble(plan -> plan.estimate().seconds()));
    boolean exact = plans.stream().allMatch(plan -> plan.planning().exact());
    return new Plan(
        best.fragments(),
        best.outputs(),
        best.estimate(),
        new Plan.Planning((System.nanoTime() - start) / 1e6, exact),
        best.assumptions());
  }

  /**
   * Any physical plan with this optimizer's estimates and prices in place of those that it has. It
   * may have been edited by hand, or made for another cluster whose machines and tables have the
   * same names.
   *
   * @throws InvalidPlanException naming the operator that cannot run on this cluster, and the rule
   *     that it breaks
   */
  public Plan price(Plan plan) {
    return new PlanPricer(topology, estimator, model).price(plan);
  }

  private static UnaryOperator<LogicalNode> checked(RewriteRule rule) {
    return node -> {
      LogicalNode rewritten = rule.apply(node);
      if (!rewritten.columns().containsAll(node.columns())) {
        throw new ShardplanException(
            "the rule "
                + rule
                + " lost the columns "
                + Sets.difference(node.columns(), rewritten.columns()));
      }
      return rewritten;
    };
  }
}
