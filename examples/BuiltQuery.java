import static dev.shardplan.algebra.builder.Terms.column;
import static dev.shardplan.algebra.builder.Terms.count;

import dev.shardplan.algebra.builder.PlanBuilder;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.embedded.EmbeddedExecutor;
import dev.shardplan.optimizer.Optimizer;
import java.nio.file.Path;
import java.util.List;

/** java -cp 'cli/target/lib/*' examples/BuiltQuery.java examples/shop.json */
public class BuiltQuery {
  public static void main(String[] arguments) {
    Cluster cluster = Cluster.load(Path.of(arguments[0]));
    LogicalPlan query =
        PlanBuilder.over(cluster)
            .scan("orders")
            .where(column("total").gt(5))
            .groupBy(List.of(column("customer_id")), count().as("orders"))
            .orderBy(column("customer_id").ascending())
            .build();
    Plan plan = Optimizer.forCluster(cluster).optimize(query);
    System.out.println(EmbeddedExecutor.forCluster(cluster).run(plan).rows());
    // prints [[1, 2], [2, 2]]
  }
}
