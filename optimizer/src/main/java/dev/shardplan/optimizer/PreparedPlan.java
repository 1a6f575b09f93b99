package dev.shardplan.optimizer;

import dev.shardplan.algebra.expression.Expression;
import dev.shardplan.algebra.expression.ParameterValues;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.logical.Slice;
import dev.shardplan.algebra.logical.Statement;
import dev.shardplan.algebra.physical.LimitOperator;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.PhysicalNode;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.physical.PlanRoutes;
import dev.shardplan.cluster.InvalidClusterException;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.cost.rows.RowEstimator;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A statement that is planned once, and routed to its shards for each set of values. Thread-safe.
 *
 * <pre>{@code
 * PreparedPlan orders = optimizer.prepare(Sql.parse("SELECT * FROM orders WHERE user_id = ?", cluster));
 * ParameterValues values = ParameterValues.inOrder(42);
 * Plan plan = orders.gainsByReplanning(values) ? orders.replan(values) : orders.bind(values);
 * }</pre>
 */
public final class PreparedPlan {
  /** Estimates that are off by less seldom change a plan. */
  private static final double UNUSUAL = 10;

  /** A plan that takes less leaves too little to win back the planning. */
  private static final double LEAST_SECONDS = 0.01;

  /** A filter with parameters, and the rows that it was planned for. */
  private record Assumed(Scan scan, RelationEstimate stored, Expression filter, double rows) {}

  private final Optimizer optimizer;
  private final RowEstimator estimator;
  private final Statement statement;

  /** Null if some shard has no copy up. Each set of values is then planned by itself. */
  private final @Nullable PlanRoutes routes;

  private final List<Assumed> filters = new ArrayList<>();
  private final List<Slice> limits = new ArrayList<>();

  PreparedPlan(Optimizer optimizer, RowEstimator estimator, Statement statement) {
    this.optimizer = optimizer;
    this.estimator = estimator;
    this.statement = statement;
    this.routes = routesOf(optimizer, statement);
    for (PhysicalNode node : routes == null ? List.<PhysicalNode>of() : routes.generic().nodes()) {
      if (node.operator() instanceof Operator.Scan read && read.filter().hasParameters()) {
        Scan scan = new Scan(read.table(), read.alias(), read.positions());
        RelationEstimate stored = estimator.estimate(scan, List.of(), assumption -> {});
        filters.add(
            new Assumed(scan, stored, read.filter(), rowsPassing(read.filter(), scan, stored)));
      } else if (node.operator() instanceof LimitOperator.GenericLimit limit) {
        limits.add(limit.slice());
      }
    }
  }

  private static @Nullable PlanRoutes routesOf(Optimizer optimizer, Statement statement) {
    try {
      return new PlanRoutes(optimizer.generic(statement));
    } catch (InvalidClusterException unreachable) {
      if (optimizer.cluster().down().isEmpty()) {
        throw unreachable;
      }
      return null;
    }
  }

  /**
   * The plan for all values, which holds the parameters and the clock as expressions.
   *
   * @throws InvalidClusterException if it would need a shard that has no copy up
   */
  public Plan generic() {
    return routes == null ? optimizer.generic(statement) : routes.generic();
  }

  /**
   * See {@link Plan#bind}.
   *
   * @throws InvalidClusterException if the values need a shard that has no copy up
   */
  public Plan bind(ParameterValues values) {
    return routes == null ? replan(values) : routes.bind(values);
  }

  /**
   * Whether {@link #replan} is likely to pay. That is so if the values make a filter keep ten times
   * as many or as few rows as was assumed, or a limit ten times as many, and the plan is then no
   * longer a quick one.
   */
  public boolean gainsByReplanning(ParameterValues values) {
    for (Assumed assumed : filters) {
      double ratio =
          rowsPassing(values.bind(assumed.filter), assumed.scan, assumed.stored) / assumed.rows;
      if ((ratio >= UNUSUAL || ratio <= 1 / UNUSUAL) && isSlow(ratio)) {
        return true;
      }
    }
    for (Slice limit : limits) {
      double ratio = end(limit.bind(values)) / Math.max(1, end(limit));
      if (ratio >= UNUSUAL && isSlow(ratio)) {
        return true;
      }
    }
    return false;
  }

  /** The plan for just these values. */
  public Plan replan(ParameterValues values) {
    return optimizer.optimize(statement.bind(values));
  }

  private boolean isSlow(double ratio) {
    return generic().estimate().seconds() * Math.max(1, ratio) >= LEAST_SECONDS;
  }

  private static double end(Slice slice) {
    return (double) slice.assumedOffset() + (double) slice.assumedLimit();
  }

  private double rowsPassing(Expression filter, Scan scan, RelationEstimate stored) {
    return Math.max(
        1, estimator.estimate(new Filter(scan, filter), List.of(stored), assumption -> {}).rows());
  }
}
