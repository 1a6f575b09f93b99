package dev.shardplan.optimizer;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.shardplan.algebra.internal.Immutables.concat;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.Limits;
import dev.shardplan.algebra.Names;
import dev.shardplan.algebra.logical.CreateTable;
import dev.shardplan.algebra.logical.Destination;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.logical.Statement;
import dev.shardplan.algebra.logical.Write;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.physical.ShardRouting;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.rows.RowEstimator;
import dev.shardplan.optimizer.access.InvertedIndex;
import dev.shardplan.optimizer.context.Progress;
import dev.shardplan.optimizer.context.Settings;
import dev.shardplan.optimizer.distribution.Topology;
import dev.shardplan.optimizer.physical.Alternatives;
import dev.shardplan.optimizer.planner.Delivery;
import dev.shardplan.optimizer.planner.DestinationDelivery;
import dev.shardplan.optimizer.planner.PhysicalPlanner;
import dev.shardplan.optimizer.planner.PlanningResult;
import dev.shardplan.optimizer.planner.WriteChanges;
import dev.shardplan.optimizer.planner.WriteDelivery;
import dev.shardplan.optimizer.priced.PricedRules;
import dev.shardplan.optimizer.pricing.PlanPricer;
import dev.shardplan.optimizer.rule.Rule;
import dev.shardplan.optimizer.search.AccessMethod;
import dev.shardplan.optimizer.search.Hint;
import dev.shardplan.optimizer.search.Trace;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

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
  /** Enough for a star of 15 tables, a clique of 11 or a chain of 64. */
  private static final int DEFAULT_BUDGET = 250_000;

  private static final int MOST_ALTERNATIVES = 100;
  private static final long NO_DEADLINE = Long.MAX_VALUE;

  private final Topology topology;
  private final Settings settings;
  private final long deadlineNanos;

  private final boolean hasOwnEstimator;
  private final boolean hasOwnModel;

  private Optimizer(
      Topology topology,
      Settings settings,
      long deadlineNanos,
      boolean hasOwnEstimator,
      boolean hasOwnModel) {
    this.hasOwnEstimator = hasOwnEstimator;
    this.hasOwnModel = hasOwnModel;
    this.topology = topology;
    this.settings = settings;
    this.deadlineNanos = deadlineNanos;
  }

  /** An optimizer with the built-in estimator, cost model and rules. */
  public static Optimizer forCluster(Cluster cluster) {
    return new Optimizer(
        new Topology(cluster),
        new Settings(
            RowEstimator.standard(cluster),
            CostModel.standard(cluster.engine()),
            DEFAULT_BUDGET,
            true,
            ImmutableList.of(),
            ImmutableList.of(),
            ImmutableSet.of(),
            ImmutableList.of(new InvertedIndex())),
        NO_DEADLINE,
        false,
        false);
  }

  /**
   * This optimizer for another state of its cluster, such as one with newer statistics or a machine
   * that is down. It keeps its rules and hints, and an estimator or a cost model that it was given.
   */
  public Optimizer withCluster(Cluster other) {
    Settings kept =
        hasOwnEstimator ? settings : settings.withEstimator(RowEstimator.standard(other));
    return new Optimizer(
        new Topology(other),
        hasOwnModel ? kept : kept.withModel(CostModel.standard(other.engine())),
        deadlineNanos,
        hasOwnEstimator,
        hasOwnModel);
  }

  private Optimizer with(Settings other) {
    return new Optimizer(topology, other, deadlineNanos, hasOwnEstimator, hasOwnModel);
  }

  /** This optimizer with other row estimates. */
  public Optimizer withEstimator(RowEstimator other) {
    return new Optimizer(topology, settings.withEstimator(other), deadlineNanos, true, hasOwnModel);
  }

  /** This optimizer with other prices. */
  public Optimizer withCostModel(CostModel other) {
    return new Optimizer(topology, settings.withModel(other), deadlineNanos, hasOwnEstimator, true);
  }

  /** This optimizer with one more kind of index, or with another meaning for one. */
  public Optimizer withAccessMethod(AccessMethod method) {
    return with(settings.withAccessMethod(method));
  }

  /**
   * This optimizer with one more rule, which runs after those of its kind that were added before.
   */
  public Optimizer withRule(Rule rule) {
    return with(settings.withRule(rule));
  }

  /** As {@link #withRule(Rule)}, for a lambda. */
  public Optimizer withRule(RewriteRule rule) {
    return withRule((Rule) rule);
  }

  /**
   * This optimizer without one priced rule, by its name in a trace: one whose variants the engine
   * runs badly.
   */
  public Optimizer withoutRule(String name) {
    List<String> names = mapAll(PricedRules.with(settings.rules()), Rule::name);
    if (!names.contains(name)) {
      throw new InvalidInputException(Names.unknown("priced rule", name, names));
    }
    return with(settings.withoutRule(name));
  }

  /** This optimizer with one more choice forced. It refuses a query that the hint does not fit. */
  public Optimizer withHint(Hint hint) {
    return with(settings.withHint(hint));
  }

  /**
   * This optimizer with another limit on the search of one block of joins, in sub-joins and pairs
   * of them. A block whose exact search has more is searched in part, and its plan is marked as not
   * exact.
   */
  public Optimizer withSearchBudget(int steps) {
    checkArgument(steps >= 0, "the budget cannot be negative");
    return with(settings.withBudget(steps));
  }

  /**
   * This optimizer with a limit on the time that one call searches. It then finishes the best plan
   * so far greedily, and marks it as not exact. Such a plan depends on the clock.
   */
  public Optimizer withDeadline(Duration limit) {
    checkArgument(!limit.isNegative(), "the deadline cannot be negative");
    return new Optimizer(
        topology, settings, TimeUnit.NANOSECONDS.convert(limit), hasOwnEstimator, hasOwnModel);
  }

  /**
   * This optimizer without the rewrites that only a price can justify, such as early aggregation
   * and Bloom filters. Its plans have just the joins and groupings of the query.
   */
  public Optimizer withoutPricedRewrites() {
    return with(settings.withoutPricedRewrites());
  }

  /** The cluster that this optimizer plans for. */
  public Cluster cluster() {
    return topology.cluster();
  }

  /**
   * The query after the rules that always pay, to be planned under several statistics or
   * placements.
   */
  public NormalizedQuery normalize(LogicalPlan query) {
    return Limits.withinStack(() -> normalized(query.started()));
  }

  private NormalizedQuery normalized(LogicalPlan query) {
    return new NormalizedQuery(query, cluster(), settings.rules());
  }

  /** The cheapest plan for a query that this or another optimizer has normalized. */
  public Plan optimize(NormalizedQuery query) {
    return plans(() -> query.fitting(cluster(), settings.rules()), progress(() -> false, null))
        .get(0);
  }

  /**
   * The cheapest plan for a query that was built over this cluster, or one with the same schema.
   */
  public Plan optimize(LogicalPlan query) {
    return optimize(query, () -> false);
  }

  /**
   * The cheapest plan for a query or a write. That of a write ends in a {@link Sink}, and has
   * brought each row to the copies where it belongs.
   */
  public Plan optimize(Statement statement) {
    return plans(statement, this::normalize, progress(() -> false, null)).get(0);
  }

  /** The plan for all values, and for any time. */
  Plan generic(Statement statement) {
    return plans(statement, this::normalized, progress(() -> false, null)).get(0);
  }

  /**
   * The cheapest plan that leaves a query's rows at the destination. It ends in a {@link
   * Sink.Store}.
   */
  public Plan optimize(LogicalPlan query, Destination destination) {
    return plans(
            () -> normalize(query),
            new DestinationDelivery(query, destination, null, cluster()),
            progress(() -> false, null))
        .get(0);
  }

  /** A statement with parameters, planned once for all their values. */
  public PreparedPlan prepare(Statement statement) {
    return new PreparedPlan(this, settings.estimator(), statement);
  }

  /**
   * The cheapest plan or, once the supplier says that the search is cancelled, the best so far, as
   * at a {@linkplain #withDeadline deadline}. It is asked often, on the calling thread.
   */
  public Plan optimize(LogicalPlan query, BooleanSupplier isCancelled) {
    return plans(() -> normalize(query), progress(isCancelled, null)).get(0);
  }

  /**
   * The cheapest plans that really differ, in rising cost; the first is that of {@link #optimize}.
   * Plans differ in the order of their joins, in where their rows are read or sent, or in a priced
   * rewrite. A small query, or one whose search is not exact, may have fewer than are asked for.
   *
   * @param count from 1 to 100
   */
  public List<Plan> alternatives(LogicalPlan query, int count) {
    return alternatives((Statement) query, count);
  }

  /** As {@link #alternatives(LogicalPlan, int)}, for a write too. */
  public List<Plan> alternatives(Statement statement, int count) {
    if (count < 1 || count > MOST_ALTERNATIVES) {
      throw new InvalidInputException(
          "ask for 1 to " + MOST_ALTERNATIVES + " alternatives, not " + count);
    }
    return plans(statement, this::normalize, progress(() -> false, new Alternatives(count)));
  }

  /** The plan of {@link #optimize}, with the rewrites that fired and the size of each search. */
  public Trace trace(LogicalPlan query) {
    Progress progress = progress(() -> false, null);
    Supplier<NormalizedQuery> normalized = Suppliers.memoize(() -> normalize(query));
    return progress.trace(plans(normalized, progress).get(0), normalized.get().fired());
  }

  private Progress progress(BooleanSupplier isCancelled, @Nullable Alternatives alternatives) {
    long start = System.nanoTime();
    return new Progress(
        deadlineNanos == NO_DEADLINE
            ? isCancelled
            : () -> System.nanoTime() - start >= deadlineNanos || isCancelled.getAsBoolean(),
        alternatives);
  }

  private List<Plan> plans(
      Statement statement, Function<LogicalPlan, NormalizedQuery> normalizer, Progress progress) {
    if (statement instanceof Write write) {
      WriteChanges changes = WriteChanges.of(write, cluster());
      List<Plan> toAllShards =
          plans(
              () -> normalizer.apply(changes.query()),
              new WriteDelivery(changes.write(), cluster()),
              progress);
      return mapAll(toAllShards, plan -> price(ShardRouting.of(plan, operator -> operator)));
    }
    if (statement instanceof CreateTable create) {
      return plans(
          () -> normalizer.apply(create.query()),
          new DestinationDelivery(create.query(), create.destination(), create.name(), cluster()),
          progress);
    }
    return plans(() -> normalizer.apply((LogicalPlan) statement), progress);
  }

  private List<Plan> plans(Supplier<NormalizedQuery> normalizing, Progress progress) {
    return plans(normalizing, Delivery.GATHER, progress);
  }

  private List<Plan> plans(
      Supplier<NormalizedQuery> normalizing, Delivery delivery, Progress progress) {
    long start = System.nanoTime();
    return Limits.withinStack(
        () -> {
          NormalizedQuery query = normalizing.get();
          PlanningResult result =
              new PhysicalPlanner(topology, settings, delivery, progress)
                  .plan(query.formsOn(cluster()));
          List<Plan> plans = result.plans(delivery.shown(query.outputs()), start);

          // A plan that was found with less memory for each operator may well fit with more.
          return result.model() == settings.model()
              ? plans
              : concat(List.of(price(plans.get(0))), plans.subList(1, plans.size()));
        });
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
    return Limits.withinStack(
        () -> new PlanPricer(topology, settings).price(plan, PlanChecker::check));
  }
}
