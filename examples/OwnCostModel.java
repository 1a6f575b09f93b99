import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cost.CostModel;
import dev.shardplan.cost.ForwardingCostModel;
import dev.shardplan.cost.JoinShape;
import dev.shardplan.cost.Meter;
import dev.shardplan.cost.Spread;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.util.List;

/**
 * A cost model for an engine whose hash joins are slow. All other prices stay as they are.
 *
 * <p>java -cp 'cli/target/lib/*' examples/OwnCostModel.java
 */
public class OwnCostModel extends ForwardingCostModel {
  OwnCostModel(CostModel standard) {
    super(standard, OwnCostModel::new);
  }

  @Override
  public double join(
      Spread on,
      JoinShape shape,
      Operator.JoinAlgorithm algorithm,
      Operator.Side build,
      Meter meter) {
    double usual = super.join(on, shape, algorithm, build, meter);
    return algorithm == Operator.JoinAlgorithm.HASH ? 100 * usual : usual;
  }

  public static void main(String[] arguments) {
    Cluster cluster = Cluster.spec("tpch-8");
    LogicalPlan query =
        Sql.parse("SELECT count(*) FROM supplier JOIN customer ON s_phone = c_phone", cluster);
    Optimizer optimizer = Optimizer.forCluster(cluster);
    System.out.println(joins(optimizer.optimize(query)));
    // prints [HASH]
    CostModel own = new OwnCostModel(CostModel.standard(cluster.engine()));
    System.out.println(joins(optimizer.withCostModel(own).optimize(query)));
    // prints [MERGE]
  }

  private static List<Operator.JoinAlgorithm> joins(Plan plan) {
    return plan.fragments().stream()
        .flatMap(fragment -> fragment.nodes().stream())
        .filter(node -> node.operator() instanceof Operator.Join join && !join.keys().isEmpty())
        .map(node -> ((Operator.Join) node.operator()).algorithm())
        .toList();
  }
}
