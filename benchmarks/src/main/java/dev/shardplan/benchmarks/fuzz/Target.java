package dev.shardplan.benchmarks.fuzz;

import static com.google.common.base.Preconditions.checkState;
import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import dev.shardplan.algebra.EvaluationException;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.InvalidPlanException;
import dev.shardplan.algebra.ShardplanException;
import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.builder.Term;
import dev.shardplan.algebra.builder.Terms;
import dev.shardplan.algebra.json.AlgebraJson;
import dev.shardplan.algebra.json.Json;
import dev.shardplan.algebra.json.PlanJson;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cluster.ClusterTable;
import dev.shardplan.cluster.TableColumn;
import dev.shardplan.cluster.adapter.Adapters;
import dev.shardplan.cost.rows.Feedback;
import dev.shardplan.cost.rows.RowEstimator;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.PlanChecker;
import dev.shardplan.query.json.QueryJson;
import dev.shardplan.sql.Sql;
import java.util.List;

/** What can be fuzzed. Each target ends in a plan, or throws. */
enum Target {
  /** SQL text, through to a plan. */
  SQL {
    @Override
    void read(String text) {
      plan(Sql.parse(text, Seeds.CLUSTER), Seeds.OPTIMIZER);
    }

    @Override
    Splicer splicer() {
      return new Splicer(Seeds.sql(), Seeds.CLUSTER.functions().names());
    }
  },

  /**
   * A cluster state, and a query on its first tables. Only inline sources are known, so no input
   * names anything that could be opened.
   */
  CLUSTER {
    @Override
    void read(String text) {
      Cluster cluster = Cluster.parse(text, Adapters.builtIn());
      Optimizer optimizer = Optimizer.forCluster(cluster);
      PlanBuilder builder = PlanBuilder.over(cluster);
      for (ClusterTable table : Iterables.limit(cluster.tables(), 2)) {
        for (TableColumn column : Iterables.limit(table.columns(), 4)) {
          Term own = Terms.column("a", column.name());
          Object least = column.statistics().min();
          plan(
              builder
                  .scan(table, "a")
                  .join(
                      builder.scan(cluster.tables().get(0), "b"),
                      table == cluster.tables().get(0)
                          ? own.eq(Terms.column("b", column.name()))
                          : Terms.of(true))
                  .where(least == null ? own.isNotNull() : own.gte(least))
                  .groupBy(List.of(own), Terms.count())
                  .build(),
              optimizer);
        }
      }
      cluster.views().forEach(view -> plan(builder.scan(view.name()).build(), optimizer));
    }

    @Override
    Splicer splicer() {
      return new Splicer(Seeds.clusters(), List.of());
    }
  },

  /** Algebra JSON, query JSON, a physical plan or feedback. */
  JSON {
    @Override
    void read(String text) {
      JsonNode json = Json.parseObjectLiteral(text, InvalidInputException::new);
      if (json.has("fragments")) {
        Plan plan = PlanJson.read(text, Seeds.CLUSTER);
        PlanChecker.check(plan, Seeds.CLUSTER);
        Json.print(PlanJson.write(plan));
      } else if (json.has("counts")) {
        plan(
            Sql.parse(Seeds.COUNTED_QUERY, Seeds.CLUSTER),
            Seeds.OPTIMIZER.withEstimator(
                Feedback.parse(text).correcting(RowEstimator.standard(Seeds.CLUSTER))));
      } else {
        plan(
            QueryJson.isQuery(json)
                ? QueryJson.read(text, Seeds.CLUSTER)
                : AlgebraJson.read(json, Seeds.CLUSTER),
            Seeds.OPTIMIZER);
      }
    }

    @Override
    Splicer splicer() {
      return new Splicer(
          Seeds.json(), mapAll(Seeds.CLUSTER.functions().names(), name -> "\"" + name + "\""));
    }
  };

  abstract void read(String text);

  abstract Splicer splicer();

  /** Returns if the text gives a plan or a typed error. */
  void check(String text) {
    try {
      read(text);
    } catch (ShardplanException refusal) {
      // That kind belongs to a run, so while planning it has escaped.
      if (refusal instanceof EvaluationException) {
        throw refusal;
      }
    }
  }

  private static void plan(LogicalPlan query, Optimizer optimizer) {
    Plan plan = optimizer.optimize(query);
    checkState(!Double.isNaN(plan.estimate().seconds()), "the plan has no price");
    try {
      PlanChecker.check(plan, optimizer.cluster());
    } catch (InvalidPlanException e) {
      throw new IllegalStateException("the optimizer's own plan is invalid", e);
    }
  }
}
