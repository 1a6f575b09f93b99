import dev.shardplan.algebra.expression.Like;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.cost.rows.JoinBlock;
import dev.shardplan.cost.rows.JoinEstimates;
import dev.shardplan.cost.rows.RelationEstimate;
import dev.shardplan.cost.rows.RowEstimator;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.sql.Sql;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/**
 * An estimator that knows what no statistic says: this shop's patterns match nearly every row.
 *
 * <p>java -cp 'cli/target/lib/*' examples/OwnEstimator.java examples/shop.json
 */
public class OwnEstimator implements RowEstimator {
  private final RowEstimator standard;

  OwnEstimator(Cluster cluster) {
    standard = RowEstimator.standard(cluster);
  }

  @Override
  public RelationEstimate estimate(
      LogicalNode node, List<RelationEstimate> inputs, Consumer<String> assumptions) {
    RelationEstimate usual = standard.estimate(node, inputs, assumptions);
    return node instanceof Filter filter && filter.condition() instanceof Like
        ? usual.withRows(inputs.get(0).rows())
        : usual;
  }

  @Override
  public JoinEstimates estimate(JoinBlock block, Consumer<String> assumptions) {
    return standard.estimate(block, assumptions);
  }

  public static void main(String[] arguments) {
    Cluster cluster = Cluster.load(Path.of(arguments[0]));
    LogicalPlan query = Sql.parse("SELECT id FROM customers WHERE name LIKE '%o%'", cluster);
    Optimizer optimizer = Optimizer.forCluster(cluster);
    System.out.println(optimizer.optimize(query).estimate().rows());
    // prints 1.0
    System.out.println(
        optimizer.withEstimator(new OwnEstimator(cluster)).optimize(query).estimate().rows());
    // prints 3.0
  }
}
