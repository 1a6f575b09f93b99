import dev.shardplan.algebra.expression.Column;
import dev.shardplan.algebra.expression.Comparison;
import dev.shardplan.algebra.expression.Literal;
import dev.shardplan.algebra.logical.Filter;
import dev.shardplan.algebra.logical.InlineRows;
import dev.shardplan.algebra.logical.LogicalNode;
import dev.shardplan.algebra.logical.LogicalPlan;
import dev.shardplan.algebra.logical.Scan;
import dev.shardplan.algebra.physical.Operator;
import dev.shardplan.algebra.physical.Plan;
import dev.shardplan.algebra.type.Values;
import dev.shardplan.cluster.Cluster;
import dev.shardplan.optimizer.Optimizer;
import dev.shardplan.optimizer.RewriteRule;
import dev.shardplan.sql.Sql;
import java.nio.file.Path;

/**
 * A rewrite that rests on a promise which the cluster state cannot make: no total is negative.
 *
 * <p>java -cp 'cli/target/lib/*' examples/OwnRule.java examples/shop.json
 */
public class OwnRule implements RewriteRule {
  @Override
  public LogicalNode apply(LogicalNode node) {
    boolean wantsNegativeTotals =
        node instanceof Filter filter
            && filter.input() instanceof Scan scan
            && scan.table().name().equals("orders")
            && filter.condition() instanceof Comparison test
            && test.comparator() == Comparison.Comparator.LT
            && test.left() instanceof Column column
            && column.name().equals("total")
            && test.right() instanceof Literal bound
            && !bound.isNull()
            && Values.compare(bound.value(), 0L) <= 0;
    return wantsNegativeTotals ? InlineRows.empty(node.columns()) : node;
  }

  public static void main(String[] arguments) {
    Cluster cluster = Cluster.load(Path.of(arguments[0]));
    LogicalPlan query =
        Sql.parse(
            "SELECT name FROM customers c JOIN orders o ON o.customer_id = c.id WHERE total < 0",
            cluster);
    Optimizer optimizer = Optimizer.forCluster(cluster);
    System.out.println(scans(optimizer.optimize(query)));
    // prints 2
    System.out.println(scans(optimizer.withRule(new OwnRule()).optimize(query)));
    // prints 0
  }

  private static long scans(Plan plan) {
    return plan.fragments().stream()
        .flatMap(fragment -> fragment.nodes().stream())
        .filter(node -> node.operator() instanceof Operator.Scan)
        .count();
  }
}
