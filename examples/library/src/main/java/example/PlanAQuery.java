package example;

import static dev.shardplan.algebra.builder.Terms.column;
import static dev.shardplan.algebra.builder.Terms.count;

import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.Fragment;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.Optimizer;
import java.util.List;

/**
 * mvn compile dependency:copy-dependencies; java -cp 'target/classes:target/dependency/*'
 * example.PlanAQuery
 */
public class PlanAQuery {
  public static void main(String[] arguments) {
    Cluster cluster = Cluster.spec("tpch-8");
    PlanBuilder tables = PlanBuilder.over(cluster);
    LogicalPlan query =
        tables
            .scan("orders")
            .join(tables.scan("customer"), column("o_custkey").eq(column("c_custkey")))
            .groupBy(List.of(column("c_mktsegment")), count().as("orders"))
            .build();
    Plan plan = Optimizer.forCluster(cluster).optimize(query);
    System.out.println(plan.estimate().seconds() + " seconds");
    for (Fragment fragment : plan.fragments()) {
      System.out.println("Fragment " + fragment.id() + " runs on " + fragment.machines());
    }
  }
}
